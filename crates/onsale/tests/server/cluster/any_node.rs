//! What one node has acknowledged holds on every other at once.

use super::*;

/// Each node plays each part, often enough to catch one that is a moment behind.
fn in_turns(all: &[Server; 3], mut story: impl FnMut(&Server, &Server, &Server)) {
    (0..12).for_each(|turn| story(&all[turn % 3], &all[(turn + 1) % 3], &all[(turn + 2) % 3]));
}

#[test]
fn each_step_of_a_purchase_can_go_to_another_node() {
    let all = gala_nodes(&site().exempt(), 99);
    in_turns(&all, |one, two, three| {
        let form = Form::new(GALA);
        let order = one.hold(&form);
        assert_eq!(two.look_up(form.id()).is(200).id(), order.id());
        one.succeed(&three.confirm(&order));
        assert_eq!(two.refresh(&order).standing(), ["paid", "100.00", "0.00"]);
        three.cancel(&order).is(200);
        let found = one.find("Li Wei", form.document()).is(200);
        assert_eq!(found["orders"][0]["refunded"], "100.00");
    });
    all[2].passes_audit();
}

#[test]
fn an_export_has_the_order_that_another_node_has_just_taken() {
    in_turns(&gala_nodes(&site(), 99), |one, two, _| {
        let order = one.hold(&Form::new(GALA));
        assert_mentions(&two.staff().get("/v1/export/tickets").is(200).body, &[order.id()]);
    });
}

#[test]
fn the_last_seat_is_never_refused_to_its_holder_and_sells_again_as_soon_as_it_is_free() {
    in_turns(&gala_nodes(&site().exempt(), 1), |one, two, three| {
        let form = Form::new(GALA);
        let order = one.hold(&form);
        assert_eq!(two.order(&form).is(200).id(), order.id());
        two.order(&form.for_people(1)).refused(409, "form_reused");
        two.order(&Form::new(GALA)).refused(409, "sold_out");
        three.cancel(&order).is(200);
    });
}

#[test]
fn push_comes_on_whichever_node_has_the_socket() {
    let all: [_; 3] = gala_nodes(&site(), 5);
    let [paid, left] = [(); 2].map(|()| all[1].hold(&Form::new(GALA)));
    let watch = |order: &Reply| {
        let mut watches = all.each_ref().map(|node| node.watch(order.id(), Some(SECRET)));
        watches.iter_mut().for_each(|watch| drop(watch.hears("held")));
        watches
    };
    let payment = all[2].confirm(&paid);
    let (paid, left) = (watch(&paid), watch(&left));
    all[2].succeed(&payment);
    all[1].advance(HOUR);
    for (mut paid, mut left) in paid.into_iter().zip(left) {
        paid.hears("paid");
        left.hears("expired");
    }
}

#[test]
fn a_socket_stays_open_through_a_change_of_writer() {
    let [a, b, c] = gala_nodes(&site(), 5);
    let order = a.hold(&Form::new(GALA));
    let mut watches = [&b, &c].map(|node| node.watch(order.id(), Some(SECRET)));
    watches.iter_mut().for_each(|watch| drop(watch.hears("held")));
    a.kill();
    b.cancel(&order).is(200);
    watches.iter_mut().for_each(|watch| drop(watch.hears("cancelled")));
}
