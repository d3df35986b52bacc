//! Each of the audit's checks of gates finds the records that break it.

use onsale_engine::records::{GateFault, GateLog, Passage};
use onsale_engine::values::KeyedHash;

use super::finds_in;
use crate::gig::{change_to, gig};
use crate::sale::Sale;
use crate::world::START;

const PAID: u64 = 1;
const UNPAID: u64 = 2;
const CHANGED: u64 = 3;

#[track_caller]
fn finds(expected: &str, serial: u64, log: GateLog) {
    let mut sale = Sale::of(vec![gig("gig", 9)]);
    assert_eq!([sale.buy("gig"), sale.hold("gig"), sale.buy("gig")], [PAID, UNPAID, CHANGED]);
    sale.act(CHANGED, [change_to("gig", "balcony", None)]);
    assert_eq!(sale.findings(), [""; 0]);
    finds_in(sale, &[expected], |f| {
        f.record(serial, |o| o.tickets[0].extra.get_or_insert_default().gate = Some(log.into()))
    });
}

fn online(conflicts: &[Option<GateFault>]) -> GateLog {
    let passages = conflicts.iter().zip(0..).map(|(&conflict, scan)| Passage {
        scan: KeyedHash(scan),
        at: START,
        gate: "north".into(),
        was_offline: false,
        conflict,
        needs_staff: false,
    });
    GateLog { passages: passages.collect(), reissued: None }
}

#[test]
fn a_ticket_that_should_not_have_passed_the_gate_is_found() {
    finds("admitted twice", PAID, online(&[None, None]));
    finds("should have refused", PAID, online(&[None, Some(GateFault::Used)]));
    finds("never issued", UNPAID, online(&[None]));
    finds("changed after it had been used", CHANGED, online(&[None]));
    finds("kept its code", PAID, GateLog { reissued: Some((1, START)), ..GateLog::default() });
}
