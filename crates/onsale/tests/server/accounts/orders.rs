//! What members do on the routes that buyers use too.

use super::*;

fn sell(member: &Client, offer: &str) -> Reply {
    member.post("/v1/orders", &Form::new(offer).dated(member.now()))
}

fn take_cash(member: &Client, order: &Reply) -> Reply {
    member.post(&format!("/v1/orders/{}/confirm", order.id()), &json!({"method": "cash"}))
}

#[test]
fn a_clerks_account_sells_for_cash_and_refunds_under_its_own_name() {
    let server = two_sellers();
    server.hire("window-3", "clerk", Some("east"));
    let clerk = server.signed_in("window-3");
    let order = sell(&clerk, "east-gala").is(201);
    take_cash(&clerk, &order).is(200);
    assert!(server.export()[0].values().any(|cell| cell == "window-3"));
    assert_eq!(clerk.cancel(&order).is(200).standing(), ["cancelled", "100.00", "100.00"]);
    sell(&clerk, "west-gala").refused(403, "other_seller");

    for role in ["clerk", "administrator"] {
        let of_all = server.acting(role, None);
        take_cash(&of_all, &sell(&of_all, "west-gala").is(201)).is(200);
    }
    let sales = server.acting("sales", None);
    sell(&sales, "east-gala").refused(403, "forbidden");
    assert_ne!(take_cash(&sales, &server.hold(&Form::new("east-gala"))).status, 200);
    sales.post("/v1/keys", &json!({"name": "k", "role": "clerk", "seller": "east"})).is(403);
    server.passes_audit();
}

#[test]
fn only_some_roles_open_and_refund_orders_and_only_their_sellers() {
    let server = two_sellers();
    for role in ["administrator", "sales", "finance", "clerk", "reviewer", "gate"] {
        let form = Form::new("east-gala");
        let order = server.buy(&form);
        let statuses = |member: Client| {
            [member.look_up(order.id()), member.look_up(form.id()), member.cancel(&order)]
                .map(|reply| reply.status)
        };
        let foreign = statuses(server.acting(role, Some("west")));
        assert!(foreign.iter().all(|status| [403, 404].contains(status)), "{role}: {foreign:?}");
        let expected = if matches!(role, "reviewer" | "gate") { 403 } else { 200 };
        assert_eq!(statuses(server.acting(role, Some("east"))), [expected; 3], "{role}");
    }
}

#[test]
fn a_reviewer_may_do_nothing_to_an_order_on_the_buyers_routes() {
    let server = gala(5);
    let reviewer = server.acting("reviewer", None);
    for route in ["cancel/quote", "change", "correct", "invoice", "erase"] {
        reviewer
            .post(&format!("/v1/orders/any-order/{route}"), &json!({}))
            .refused(403, "forbidden");
    }
}
