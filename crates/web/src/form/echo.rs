//! What the answer to a form repeats of it, so that nothing has to be unsealed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use axum::http::StatusCode;
use compact_str::CompactString;
use onsale_engine::Refusal;
use onsale_engine::catalog::IdentifyBy;
use onsale_engine::records::TicketState;
use onsale_node::{CheckedForm, NodeError, Personal, Placed};
use smallvec::SmallVec;

use crate::order_view::{Notes, OrderView};
use crate::problem::Problem;

pub(crate) struct Echo {
    names: SmallVec<[CompactString; 1]>,
    notes: Option<Box<OwnNotes>>,
    first_without_document: Option<u8>,
    has_own_id: bool,
    is_for_post: bool,
}

struct OwnNotes([Option<String>; 2], Option<BTreeMap<String, String>>);

impl Echo {
    pub fn of(form: &CheckedForm) -> Echo {
        let Personal { attendees, customer_id, reference, metadata, .. } = &form.personal;
        let has_notes = customer_id.is_some() || reference.is_some() || metadata.is_some();
        let texts = || [customer_id, reference].map(|text| text.as_deref().map(str::to_owned));
        Echo {
            has_own_id: matches!(form.form_id, Cow::Borrowed(_)),
            is_for_post: form.wish.class.as_str() == "post" && form.wish.offer.contains('.'),
            names: attendees.iter().map(|attendee| CompactString::from(&*attendee.name)).collect(),
            notes: has_notes.then(|| Box::new(OwnNotes(texts(), metadata.clone()))),
            first_without_document: form
                .documents
                .iter()
                .position(Option::is_none)
                .map(|at| at as u8),
        }
    }

    pub fn view<'a>(
        &'a self,
        Placed { number, order, place, catalog, .. }: &'a Placed,
    ) -> OrderView<'a> {
        let notes =
            self.notes.as_deref().map(|OwnNotes([customer_id, reference], metadata)| Notes {
                customer_id: customer_id.as_deref(),
                reference: reference.as_deref(),
                metadata: metadata.as_ref(),
            });
        let names = self.names.iter().map(|name| name.as_str());
        OrderView::new(*number, order, *place, (names, notes.unwrap_or_default()), catalog)
    }

    /// Whoever sends no id may have meant a new order, and must not take an ended one for it.
    pub fn check_live(&self, Placed { number, order, .. }: &Placed) -> Result<(), Problem> {
        if self.has_own_id || order.status.ticket_state() != TicketState::Released {
            return Ok(());
        }
        let status = order.status.name();
        let detail = format!(
            "This was ordered before, as {number}, which is {status}. To order again, give a new `reference`."
        );
        Err(Problem::new(StatusCode::CONFLICT, "order_ended", detail))
    }

    pub fn problem(&self, error: NodeError) -> Problem {
        match (&error, self.first_without_document) {
            (NodeError::Refused(Refusal::NotIdentified { by, takes }), Some(index))
                if *by > IdentifyBy::Registration && takes.contains(&IdentifyBy::Document) =>
            {
                Problem::invalid(
                    format!("attendees[{index}].document"),
                    "is required for this offer",
                )
            }
            (NodeError::Refused(Refusal::PersonLimit), _) if self.is_for_post => Problem::new(
                StatusCode::CONFLICT,
                "person_limit",
                "This person has already applied in this group of posts. To change posts, give that application's number as `replaces`.",
            ),
            _ => error.into(),
        }
    }
}
