//! More holds end at once than one step releases.

use onsale_engine::catalog::{Capacity, Catalog, Event, Fare, Legs, Offer, Terms};
use onsale_engine::people::Limits;
use onsale_engine::records::{FormKeys, Method, Order, RefundReason, Status};
use onsale_engine::values::{KeyedHash, Serial};
use onsale_engine::{Action, Actor, Command, Form, Target, Wish};
use tempfile::TempDir;

use crate::dice::Dice;
use crate::server::Server;
use crate::world::{self, START};

const HOLDS: u32 = 7000;
const HOLD_SECONDS: u32 = 600;

fn form(dice: &mut Dice, event: &Event) -> Command {
    let [form, content, secret, contact, network, person] =
        [(); 6].map(|()| KeyedHash(dice.hash()));
    let (offer, class) = (event.id.clone(), event.classes[0].id.clone());
    Command::Place(Box::new(Form {
        keys: FormKeys { form, content, secret, contact, network, contact_document: None },
        issued_at: START,
        wish: Wish { offer, class, route: None, fares: [Fare::Adult].into_iter().collect() },
        people: [person].into_iter().collect(),
        sealed: vec![1],
        applicant: Default::default(),
        entry: None,
        pay: None,
    }))
}

fn on(serial: u64, action: Action) -> Command {
    Command::OnOrder { target: Target::Serial(Serial(serial)), actor: Actor::Staff, action }
}

#[test]
fn a_mass_expiry_takes_several_steps_but_no_order_looks_held_meanwhile() {
    let (mut dice, folder) = (Dice::new(0), TempDir::new().unwrap());
    let mut server = Server::start(folder.path(), Limits::default());
    let due = START.plus(HOLD_SECONDS);
    // The sale closes as the holds end, so a late payer cannot be seated again.
    let event = Event {
        terms: Terms { hold_seconds: HOLD_SECONDS, max_total: None, ..world::terms(&mut dice) },
        sale_opens: None,
        sale_closes: due,
        classes: vec![world::class("standing", 100, 0, Capacity::Counted(HOLDS))],
        ..world::event(&mut dice, 0, START)
    };
    let held = |server: &Server| {
        server
            .published
            .counts(&event.id, &Offer::Event(&event), &event.classes[0], Legs::ONLY, START)
            .held
    };
    // Whichever end a slice starts from, it leaves the middle.
    let middle = u64::from(HOLDS / 2);
    let mut rush = vec![server.stage(Catalog::new(vec![event.clone().into()], Vec::new()))];
    rush.extend((0..HOLDS).map(|_| form(&mut dice, &event)));
    rush.push(on(middle, Action::Confirm(Method::Test)));
    server.step(START, &rush).unwrap();
    server.step(due.plus(-1), &[]).unwrap();
    assert_eq!(held(&server), HOLDS);

    let payment = on(middle, Action::Receive { attempt: 0, amount: None });
    let answers = server.step(due, &[payment, on(middle + 1, Action::Look)]).unwrap();
    let orders: Vec<Order> = answers.into_iter().map(|a| a.unwrap().into_order().order).collect();
    assert!(held(&server) > HOLDS / 2, "the first slice should not have reached these orders");
    assert_eq!([orders[0].status, orders[1].status], [Status::Expired; 2]);
    assert_eq!(orders[0].payments[0].refund.unwrap().reason, RefundReason::LatePayment);

    drop(server);
    let mut server = Server::start(folder.path(), Limits::default());
    let mut steps = 0;
    while server.writer.engine.next_deadline(server.folded) <= due {
        server.step(due, &[]).unwrap();
        steps += 1;
        assert!(steps < 100, "the expiry does not finish");
    }
    assert!(steps > 1, "the rest should take more than one slice");
    assert_eq!(held(&server), 0);
    assert_eq!(onsale_node::audit(&server.store).unwrap()[0].1.findings, [""; 0]);
}
