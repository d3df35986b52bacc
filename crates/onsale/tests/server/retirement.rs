//! Orders for offers that are over leave memory, and still answer.

use serde_json::json;

use crate::harness::*;

const IN_MEMORY: &str = "onsale_orders_in_memory";
const UNTIL_LONG_AFTER: u32 = 14 * DAY;

/// Runs `story` on the server that let the orders go, after a crash, and after a clean stop.
fn with_and_without_restart(story: impl Fn(fn(Server) -> Server)) {
    story(|server| server);
    story(Server::crash_and_restart);
    story(|server| server.stop().start());
}

#[test]
fn a_finished_order_can_be_looked_up_found_resent_and_exported() {
    with_and_without_restart(|restart| {
        let server = railway("rows = 2\nlayout = 'AB'");
        let later = event(GALA, "", "capacity = 5").replace("2030", "2031");
        server.apply(&format!("{HEADER}{later}")).succeeds();
        let form = Form(Form::ride(&run("G1"), "A", "C").dated(server.now()));
        let order = server.buy(&form);
        server.buy(&Form::new(GALA));
        assert_eq!(server.metric(IN_MEMORY), 2);
        server.advance(UNTIL_LONG_AFTER);
        let server = restart(server);

        assert_eq!(server.metric(IN_MEMORY), 1);
        assert_eq!(server.look_up(form.id()).json, order.json);
        assert_eq!(server.refresh(&order).json, order.json);
        assert_eq!(server.find("Li Wei", form.document())["orders"], json!([order.json]));
        assert_eq!(server.order(&form).is(200).json, order.json);
        server.order(&form.with("/secret", "another-secret")).refused(409, "form_reused");
        server.with_secret("a-wrong-guess").look_up(order.id()).refused(404, "unknown_order");
        assert_eq!(server.export()[0]["order"], order.id());
        assert_eq!(server.metric(IN_MEMORY), 1);
        server.site.audit().succeeds();
    });
}

#[test]
fn a_finished_event_keeps_its_counts_and_its_money_can_still_move() {
    with_and_without_restart(|restart| {
        let server = gala(5);
        server.buy(&Form::new(GALA).for_people(2));
        let (paid, unpaid) = (server.buy(&Form::new(GALA)), server.hold(&Form::new(GALA)));
        let payment = server.confirm(&unpaid);
        server.advance(UNTIL_LONG_AFTER);
        let server = restart(server);
        assert_eq!(server.metric(IN_MEMORY), 0);
        assert_eq!(server.counts(GALA), Counts { available: 2, held: 0, sold: 3 });

        server.succeed(&payment);
        server.cancel(&paid).refused(409, "too_late");
        server.staff().cancel(&paid).is(200);
        assert_eq!(server.counts(GALA).sold, 2);
        server.site.audit().succeeds();

        server.advance(2 * DAY);
        let server = restart(server);
        assert_eq!(server.metric(IN_MEMORY), 0);
        server.succeed(&payment);
        assert_eq!(server.refresh(&unpaid).standing(), ["expired", "100.00", "100.00"]);
        assert_eq!(server.refresh(&paid).standing(), ["cancelled", "100.00", "100.00"]);
        assert_eq!(server.counts(GALA).sold, 2);
        server.site.audit().succeeds();
    });
}
