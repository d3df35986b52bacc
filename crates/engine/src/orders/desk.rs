//! Gives a paid application its desk.

use crate::Engine;
use crate::command::{Actor, Refusal};
use crate::records::{Desk, Order, Status};

impl Engine {
    pub(super) fn assign_desk(
        &mut self,
        order: &mut Order,
        desk: &Desk,
        actor: Actor,
    ) -> Result<(), Refusal> {
        let exam = self.exam_of(order)?;
        let room = self.inventory().catalog().exam_room(&exam.id, &desk.room);
        if !matches!(actor, Actor::Staff) {
            return Err(Refusal::StaffOnly);
        } else if order.status != Status::Paid {
            return Err(Refusal::WrongStage);
        } else if order.desk().is_some_and(|(_, own)| own == desk) {
            return Ok(());
        } else if self.inventory().catalog().has_retired(&order.tickets[0].offer, self.state.now) {
            // The desks of those who have left memory would look free.
            return Err(Refusal::LongOver);
        } else if room.is_none_or(|room| !(1..=room.desks).contains(&desk.number)) {
            return Err(Refusal::UnknownDesk);
        } else if self.state.tallies.get(desk.key(&exam.id)) > 0 {
            return Err(Refusal::DeskTaken);
        }
        order.application_mut().desk = Some(desk.clone());
        self.put_order(order);
        Ok(())
    }
}
