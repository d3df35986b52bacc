//! An engine that keeps up with another node's journal. It answers what changes nothing, and can
//! take over at any batch.

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::command::{Action, Command, Form, Outcome, Refusal, Target};
use crate::doors::DrawJobs;
use crate::records::{Activation, Batch, BatchReader, FormatError, Record, serial_of_order};
use crate::state::{News, StateError};
use crate::{Engine, resend};

impl Engine {
    /// Like [`Engine::replay`], for a batch that another node has just written.
    pub fn follow<E: From<StateError> + From<FormatError>>(
        &mut self,
        batch: &Batch,
        catalog: impl Fn(&Activation) -> Result<Arc<Catalog>, E>,
    ) -> Result<(), E> {
        self.changed.clear();
        for record in BatchReader::new(&batch.bytes)? {
            if let Record::Order(bytes) = record? {
                let serial = serial_of_order(bytes)?;
                self.changed.extend((serial <= self.state.last_serial).then_some(serial));
            }
        }
        self.replay(batch, catalog)?;
        (self.draws, self.state.news) = (DrawJobs::default(), News::default());
        self.drop_met_deadlines();
        Ok(())
    }

    /// Whether [`Engine::read`] will do for `command`.
    pub fn can_read(&self, command: &Command) -> bool {
        match command {
            Command::Place(form) => self.state.find(Target::Form(form.keys.form)).is_some(),
            Command::OnOrder { action, .. } => *action == Action::Look,
            Command::ChangeCatalog { blob, .. } => blob.is_none(),
            Command::Find { .. } | Command::Travels(_) | Command::CallOffProgress(_) => true,
            _ => false,
        }
    }

    /// Answers from the records as they stand, so a hold shows until the writer has ended it.
    pub fn read(&self, command: &Command) -> Result<Outcome, Refusal> {
        match command {
            Command::Place(form) => self.read_resend(form).unwrap_or(Err(Refusal::TryAgain)),
            Command::OnOrder { target, actor, action: Action::Look } => {
                let order = self.state.find(*target).filter(|order| actor.may_open(order));
                Ok(Outcome::Order(self.state.with_personal(order.ok_or(Refusal::UnknownOrder)?)))
            }
            Command::ChangeCatalog { catalog, replaces_version, blob: None, rebooks } => {
                let (stranded, _) = self.check_catalog(catalog, *replaces_version, *rebooks)?;
                Ok(Outcome::of_catalog(stranded))
            }
            Command::Find { document, buyer } => Ok(self.show(self.opened_with(*document, *buyer))),
            Command::Travels(people) => Ok(Outcome::Travels(self.travels(people))),
            Command::ReadOutbox { destination, after, most } => {
                Ok(self.read_outbox(*destination, *after, *most))
            }
            Command::CallOffProgress(offer) => self.call_off_progress(offer),
            _ => Err(Refusal::TryAgain),
        }
    }

    /// None if its id is new.
    pub fn read_resend(&self, form: &Form) -> Option<Result<Outcome, Refusal>> {
        let order = self.state.find(Target::Form(form.keys.form))?;
        Some(resend(&form.keys, &order).map(|()| Outcome::Order(self.state.with_personal(order))))
    }
}
