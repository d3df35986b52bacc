//! The counter: shifts, and whose tickets a document prints.

use std::collections::BTreeMap;

use onsale_engine::people::{canonical_document, canonical_email, canonical_phone, canonical_qq};
use onsale_engine::records::{Fact, FactKind, Shift};
use onsale_engine::values::Time;
use onsale_engine::{ShiftChange, StaffChange};

use crate::staff::change;
use crate::{Attendee, Contact, Node, NodeError, OpenOrder};

const DAY_SECONDS: u32 = 86_400;

impl Node {
    pub async fn change_shift(&self, seller: &str, what: ShiftChange) -> Result<(), NodeError> {
        change(&*self.named_seller(Some(seller))?, StaffChange::Shift(what)).await
    }

    /// Those that are open, and those that began on some UTC days from `first` on. Newest first.
    pub async fn shifts(
        &self,
        seller: &str,
        first: Time,
        days: u32,
    ) -> Result<Vec<Shift>, NodeError> {
        let handle = self.named_seller(Some(seller))?;
        self.refresh().await?;
        let latest: Vec<_> = handle.view().inventory.facts.shifts().cloned().collect();
        handle.await_tables().await?;
        let shelves = (0..days).map(move |day| Shift::shelf_of(first.plus(day * DAY_SECONDS)));
        let read = move |tables: &dyn onsale_store::Snapshot| {
            shelves
                .map(|shelf| tables.facts_of(FactKind::Shift, &shelf))
                .collect::<Result<Vec<_>, _>>()
        };
        let stored = self.read_tables(&handle, read).await?.into_iter().flatten();
        let stored = stored
            .filter_map(|fact| if let Fact::Shift(shift) = fact { Some(shift) } else { None });
        let open = latest.into_iter().filter(|shift| shift.closed.is_none());
        let by_number: BTreeMap<_, _> =
            open.chain(stored).map(|shift| (shift.number, shift)).collect();
        Ok(by_number.into_values().rev().collect())
    }
}

impl OpenOrder {
    /// Whether `shown` is the document of a ticket's holder or, if they gave none, the contact.
    pub fn is_holder(&self, ticket: usize, shown: &str, calling_code: u16) -> bool {
        let attendee = self.personal.attendees.get(self.order.tickets[ticket].attendee(ticket));
        let Contact { phone, email, qq, .. } = &self.personal.contact;
        match attendee {
            Some(Attendee { document: Some(document), .. }) => {
                is_same(Some(&document.number), shown, |text| {
                    canonical_document(document.kind, text)
                })
            }
            Some(_) => {
                is_same(phone.as_deref(), shown, |text| canonical_phone(text, calling_code))
                    || is_same(email.as_deref(), shown, canonical_email)
                    || is_same(qq.as_deref(), shown, canonical_qq)
            }
            None => false,
        }
    }
}

fn is_same<T: PartialEq, E>(
    known: Option<&str>,
    shown: &str,
    spell: impl Fn(&str) -> Result<T, E>,
) -> bool {
    let known = known.and_then(|known| spell(known.trim()).ok());
    known.is_some() && known == spell(shown.trim()).ok()
}
