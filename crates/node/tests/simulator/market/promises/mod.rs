//! What must be so after every batch, after every round, and in the end.

mod books;
mod events;
mod holds;
mod prices;
mod replicas;
mod stock;

pub use books::order_adds_up;

use onsale_engine::records::Order;
use onsale_engine::values::{Serial, Time};
use onsale_engine::{Action, Command, Target};

use super::{Market, cases};

/// One new version of an order.
pub struct Turn<'a> {
    pub earlier: &'a Order,
    pub order: &'a Order,
    pub now: Time,
    /// All that its step asked of the order.
    pub actions: Vec<&'a Action>,
}

fn actions_on(serial: Serial, commands: &[Command]) -> Vec<&Action> {
    let actions = commands.iter().flat_map(|command| match command {
        Command::OnOrder { target, action, .. } if *target == Target::Retired(serial) => {
            vec![action]
        }
        Command::Many(commands) => actions_on(serial, commands),
        _ => Vec::new(),
    });
    actions.collect()
}

impl Market {
    pub(super) fn check_batch(&mut self, commands: &[Command]) {
        let (versions, now) =
            (std::mem::take(&mut self.sale.journal.versions), self.sale.journal.time);
        self.check_line_goes_first(&versions);
        for (earlier, order) in &versions {
            order_adds_up(order);
            self.check_checkouts(order);
            let Some(earlier) = earlier else {
                self.check_bill(order, commands);
                continue;
            };
            let turn = Turn { earlier, order, now, actions: actions_on(order.serial, commands) };
            books::receipts_stand(earlier, order);
            self.check_erasure(earlier, order, now);
            self.note_batch_rows(earlier, order);
            self.check_end_of_hold(&turn);
            self.check_no_fee_is_dodged(&turn);
            cases::note(&turn, &mut self.coverage);
        }
    }

    pub(super) fn check_state(&mut self) {
        self.check_stock();
        self.check_replicas();
    }
}
