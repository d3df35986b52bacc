//! Staff's accounts, API keys and sessions, and the log of what they do. All of it is kept in the
//! first store, outside the engine.

mod log;
mod member;
mod own;
mod passwords;
mod roster;
mod team;
mod totp;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use onsale_engine::records::{decode_versioned, encode_versioned};
use onsale_store::{Seller, StoreError, Tables};
use parking_lot::RwLock;

pub use log::{Access, AccessFilter};
pub use member::{Member, Role, canonical_name};
pub use own::SESSION_SECONDS;
pub use passwords::check_password;
pub use team::{Listed, MemberChange};

use self::roster::{Digest, Roster};
use crate::threads::blocking;
use crate::{Key, Node, NodeError};

const KIND: &str = "staff";
const NAME: &str = "roster";
/// For how long a node of a cluster trusts what it has read.
const FRESH: Duration = Duration::from_millis(500);
/// Made-up tokens cause no more reads than one in this time.
const PAUSE: Duration = Duration::from_millis(20);
/// For a store that has stopped answering.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum AccountError {
    #[error("There is no such member.")]
    UnknownMember,
    #[error("A member or an API key has this name already.")]
    NameTaken,
    #[error("There can be {} members and API keys.", roster::MOST_MEMBERS)]
    TooManyMembers,
    #[error("This is the last administrator of all sellers. Add another one first.")]
    LastAdministrator,
    #[error("This is for a person's account, and not for a key or the token.")]
    NotAPerson,
    #[error("The name or the password is wrong.")]
    WrongPassword,
    #[error("This also needs the code from the authenticator app.")]
    CodeRequired,
    #[error("The code is wrong, or has been used. Wait for the next one.")]
    WrongCode,
    #[error("This link has been used, or is too old. Ask an administrator for another.")]
    DeadLink,
    #[error(transparent)]
    Node(#[from] NodeError),
}

pub struct Accounts {
    node: Arc<Node>,
    known: RwLock<Arc<Known>>,
    /// Held while the roster is read or written, so that an older one never replaces a newer.
    turn: tokio::sync::Mutex<()>,
    log: Arc<log::Queue>,
}

/// The roster as this node last saw it.
#[derive(Default)]
struct Known {
    /// It was current then or later.
    as_of: RwLock<Option<Instant>>,
    sealed: Option<Vec<u8>>,
    roster: Roster,
    passes: HashMap<Digest, (Arc<Member>, i64)>,
}

/// Authenticator apps and people go by the real time, also where the test clock does not.
fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub fn is_api_key(token: &[u8]) -> bool {
    roster::has_shape(token, roster::API_KEY)
}

pub fn is_session(token: &[u8]) -> bool {
    roster::has_shape(token, roster::SESSION)
}

async fn patiently<T, E: From<NodeError>>(
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| Err(NodeError::Busy.into()))
}

impl Accounts {
    pub fn new(node: Arc<Node>) -> Accounts {
        let (known, turn, log) = Default::default();
        Accounts { node, known, turn, log }
    }

    /// Whose API key or session it is, as of the last [`Accounts::catch_up`].
    pub fn member(&self, token: &[u8]) -> Option<Arc<Member>> {
        let known = self.known();
        let (member, until) = known.passes.get(&Digest::of(token))?;
        (now() < *until).then(|| member.clone())
    }

    /// Makes sure that `token` is judged by what holds now: another node may have just made it, or
    /// ended it.
    pub async fn catch_up(&self, token: &[u8]) -> Result<(), NodeError> {
        let is_fresh = self.known().as_of.read().is_some_and(|as_of| {
            !self.node.is_clustered() || as_of.elapsed() < FRESH && self.member(token).is_some()
        });
        if is_fresh { Ok(()) } else { self.latest().await.map(drop) }
    }

    /// What a member sells with at a counter.
    pub fn clerks_key(&self, member: &Member) -> Key {
        let hash = self.node.keys.key_holder(&format!("(staff) {}", member.name));
        let seller = member.seller.clone().map(Seller::new);
        Key { seller, name: member.name.clone(), is_clerk: true, hash }
    }

    fn known(&self) -> Arc<Known> {
        self.known.read().clone()
    }

    fn tables(&self) -> Arc<dyn Tables> {
        self.node.shared.databases[0].store.tables.clone()
    }

    /// All who wait share one read.
    async fn latest(&self) -> Result<Arc<Known>, NodeError> {
        let asked = Instant::now();
        patiently(async {
            let _turn = self.turn.lock().await;
            let as_of = *self.known().as_of.read();
            match as_of {
                Some(as_of) if as_of >= asked || !self.node.is_clustered() => Ok(self.known()),
                _ => {
                    tokio::time::sleep_until(as_of.map_or(asked, |as_of| as_of + PAUSE).into())
                        .await;
                    self.read().await
                }
            }
        })
        .await
    }

    async fn read(&self) -> Result<Arc<Known>, NodeError> {
        let (tables, began) = (self.tables(), Instant::now());
        let sealed = blocking(move || Ok(tables.entry(KIND, NAME)?)).await?;
        if sealed != self.known().sealed {
            let opened = sealed.as_deref().map(|sealed| {
                let roster = self.node.keys.open_entry(sealed);
                let roster = roster.and_then(|bytes| decode_versioned(&bytes).ok());
                roster.ok_or_else(|| StoreError::Damaged("staff's accounts cannot be read".into()))
            });
            let roster = opened.transpose()?.unwrap_or_default();
            self.remember(sealed, roster, began);
        }
        let known = self.known();
        *known.as_of.write() = Some(began);
        Ok(known)
    }

    fn remember(&self, sealed: Option<Vec<u8>>, roster: Roster, as_of: Instant) {
        let passes = roster.accounts.iter().flat_map(|account| {
            let member = Arc::new(account.member.clone());
            account.passes().map(move |pass| (pass.digest, (member.clone(), pass.until)))
        });
        let (passes, as_of) = (passes.collect(), Some(as_of).into());
        *self.known.write() = Arc::new(Known { as_of, sealed, roster, passes });
    }

    /// `edit` runs again if another node was quicker. If it fails, nothing is changed.
    async fn change<T>(
        &self,
        edit: impl Fn(&mut Roster) -> Result<T, AccountError>,
    ) -> Result<T, AccountError> {
        patiently(async {
            let _turn = self.turn.lock().await;
            loop {
                let known = self.read().await?;
                let mut roster = known.roster.clone();
                let result = edit(&mut roster)?;
                let sealed = self.node.keys.seal_entry(&encode_versioned(&roster));
                // A write that fails may still have landed.
                *known.as_of.write() = None;
                let (tables, new, began) = (self.tables(), sealed.clone(), Instant::now());
                let swap = move || {
                    Ok(tables.swap_entry(KIND, NAME, known.sealed.as_deref(), Some(&new))?)
                };
                if blocking(swap).await? {
                    self.remember(Some(sealed), roster, began);
                    return Ok(result);
                }
            }
        })
        .await
    }
}
