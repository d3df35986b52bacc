//! What is personal in an order, and what is left of the order without it.
//!
//! Each record is taken apart field by field, so that a new field needs a decision here.

use minicbor::{Decode, Encode};

use super::{
    Application, Bill, Extra, FormKeys, Order, Payment, Refund, Shipment, Ticket, TicketExtra,
};
use crate::values::{KeyedHash, Time};

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Erasure {
    /// Then somebody asked for it. It is done as soon as the order can do without its people.
    #[n(0)]
    Asked(#[n(0)] Time),
    #[n(1)]
    Done {
        #[n(0)]
        at: Time,
        /// [`Order::mark`], which providers know its payments by.
        #[n(1)]
        mark: u32,
    },
}

const NOBODY: KeyedHash = KeyedHash(0);

impl Order {
    pub fn erased_at(&self) -> Option<Time> {
        match self.extra.as_ref()?.erasure? {
            Erasure::Done { at, .. } => Some(at),
            Erasure::Asked(_) => None,
        }
    }

    pub fn is_erased(&self) -> bool {
        self.erased_at().is_some()
    }

    pub fn awaits_erasure(&self) -> bool {
        matches!(self.extra().erasure, Some(Erasure::Asked(_)))
    }

    pub(crate) fn erase(&mut self, at: Time) {
        self.extra_mut().erasure = Some(Erasure::Done { at, mark: self.mark() });
        self.clear_personal();
    }

    pub(crate) fn clear_personal(&mut self) {
        let Order {
            keys: FormKeys { form, content, secret, contact, network, contact_document },
            tickets,
            payments,
            channel,
            extra,
            bill,
            serial: _,
            status: _,
            placed_at: _,
            pay_by: _,
            currency: _,
            entries: _,
        } = self;
        (*form, *content, *secret, *contact) = (NOBODY, NOBODY, NOBODY, NOBODY);
        *contact_document = None;
        // With a key, it names the institution or the counter, and not the buyer.
        if !channel.has_key() {
            *network = NOBODY;
        }
        tickets.iter_mut().for_each(clear_ticket);
        payments.iter_mut().for_each(clear_payment);
        extra.as_deref_mut().into_iter().for_each(clear_extra);
        bill.as_deref_mut().into_iter().for_each(clear_bill);
    }
}

fn clear_ticket(ticket: &mut Ticket) {
    let Ticket {
        person,
        extra,
        offer: _,
        class: _,
        state: _,
        price: _,
        fare: _,
        allowance: _,
        code_version: _,
        claims: _,
        journey: _,
    } = ticket;
    *person = NOBODY;
    let Some(extra) = extra else { return };
    let TicketExtra {
        fare_ends,
        uses_wheelchair,
        discount: _,
        tax: _,
        ladder: _,
        end: _,
        refund_fee: _,
        origin: _,
        wish: _,
        onward: _,
        upset: _,
        prints: _,
        // It names gates and their scans, and nobody who came through.
        gate: _,
    } = &mut **extra;
    // The first is a birthday.
    (*fare_ends, *uses_wheelchair) = (None, None);
}

fn clear_payment(payment: &mut Payment) {
    let Payment {
        payer,
        refunds,
        method: _,
        received: _,
        asked: _,
        change: _,
        phase: _,
        received_at: _,
        receipt: _,
        reference: _,
        currency: _,
        reversal: _,
    } = payment;
    *payer = None;
    for Refund { failure, state, amount: _, reason: _, at: _, failures: _, round: _ } in refunds {
        // A bank's words can name the account's holder. Staff need them until the money is back.
        failure.take_if(|_| !state.is_owed());
    }
}

fn clear_extra(extra: &mut Extra) {
    let Extra {
        uses,
        strikes,
        struck_at,
        phone_verified,
        wait,
        application,
        shipment,
        // A draw's public record has these two.
        entry: _,
        rank: _,
        cause: _,
        check: _,
        key_holder: _,
        withdrawn: _,
        has_conflict: _,
        changes_seats: _,
        is_imported: _,
        consent: _,
        handling: _,
        erasure: _,
    } = extra;
    (*uses, *strikes, *struck_at, *phone_verified) = (Vec::new(), 0, None, false);
    let options = wait.iter_mut().flat_map(|wait| &mut wait.options);
    options.flat_map(|option| &mut option.tickets).for_each(clear_ticket);
    if let Some(Application {
        photo,
        reason,
        exam: _,
        is_reviewed: _,
        corrections: _,
        corrected_at: _,
        fee_is_waived: _,
        replaces: _,
        desk: _,
    }) = application.as_deref_mut()
    {
        (*photo, *reason) = (None, None);
    }
    if let Some(Shipment { tracking, at: _ }) = shipment {
        *tracking = None;
    }
}

fn clear_bill(bill: &mut Bill) {
    let Bill {
        invoice,
        booking_fee: _,
        keeps_booking_fee: _,
        fee_tax: _,
        changes: _,
        extended_seconds: _,
        closing_until: _,
        change_by: _,
    } = bill;
    *invoice = None;
}
