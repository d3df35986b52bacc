//! What a follower answers without the writer.

use onsale_engine::values::Time;
use onsale_engine::{Action, Command, Target};

use super::Model;
use crate::journal::History;
use crate::server::Answer;

impl Model {
    /// The name of the case, unless `command` needs the writer.
    pub fn readable(&self, command: &Command) -> Option<&'static str> {
        match command {
            Command::Place(form) => self.index_of_form(form.keys.form).map(|_| "a resend"),
            Command::OnOrder { action: Action::Look, .. } => Some("a look"),
            Command::ChangeCatalog { blob: None, .. } => Some("a dry run"),
            Command::Find { .. } => Some("a search"),
            Command::Travels(_) => Some("travels"),
            _ => None,
        }
    }

    /// A follower whose time is `time` answers as a writer would have then, but recalls nothing.
    pub fn judge_read(&mut self, command: &Command, time: Time, journal: &History, told: &Answer) {
        let mut command = command.clone();
        if let Command::OnOrder { target, .. } = &mut command
            && let Target::Retired(serial) = *target
        {
            *target = Target::Serial(serial);
        }
        let kept = (std::mem::replace(&mut self.now, time), std::mem::take(&mut self.coverage));
        self.apply(&command, journal, Some(told));
        (self.now, self.coverage) = kept;
    }
}
