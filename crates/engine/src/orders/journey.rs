//! Whether the rides of a journey connect.

use crate::catalog::Catalog;
use crate::command::Refusal;
use crate::records::Ticket;

impl Catalog {
    /// Whether each person among `tickets` can take their rides in order, by today's timetable.
    pub(crate) fn check_connections<'a>(
        &self,
        tickets: impl Iterator<Item = &'a Ticket> + Clone,
    ) -> Result<(), Refusal> {
        for later in tickets.clone().filter(|ticket| ticket.ride() > 0) {
            let own =
                tickets.clone().filter(|t| t.person == later.person && t.ride() < later.ride());
            let Some(earlier) = own.max_by_key(|ticket| ticket.ride()) else { continue };
            let Some(((one, first), (other, next))) = self.locate(earlier).zip(self.locate(later))
            else {
                continue;
            };
            let (from, to) = one.run().zip(other.run()).ok_or(Refusal::NotCombinable)?;
            let least_seconds = from.change_seconds(first.to, to, next.from);
            if to.departs(next) < from.arrives(first).plus(least_seconds) {
                return Err(Refusal::NoConnection { least_seconds });
            }
        }
        Ok(())
    }
}
