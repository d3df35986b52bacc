//! A store that no server is using, and that none can start on until this is dropped.

use super::Location;
use super::side::Side;
use crate::{Result, Store};

pub struct Held(Box<dyn Side>);

impl Held {
    pub fn new(location: &Location) -> Result<Held> {
        let side = location.existing()?;
        match side.closure()? {
            Some(closure) => Err(closure.refusal(side.name())),
            None => Ok(Held(side)),
        }
    }

    /// It has no password.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// For reading.
    pub fn store(&self) -> Result<Store> {
        self.0.store()
    }

    /// Returns once it is on disk.
    pub fn replace_setting(&self, name: &str, value: &[u8]) -> Result<()> {
        self.0.replace_setting(name, value)
    }
}
