//! Goods share the route that corrects an application.

use super::*;

#[test]
fn an_address_can_be_corrected_until_the_goods_are_shipped() {
    let server = gala_with("delivery = true", "capacity = 5");
    server.apply(&format!("{HEADER}{}", event("opera", "", "capacity = 1"))).succeeds();
    let order = server.buy(&Form::new(GALA).with("/address", "1 Old Street"));
    for address in [" ", "a\0b", &"长".repeat(301)] {
        assert_invalid(correct(&server, &order, json!({"address": address})), "address");
    }
    let moved = || json!({"address": "南京东路 2 号\n3F"});
    assert_invalid(correct(&server, &server.buy(&Form::new("opera")), moved()), "address");
    correct(&server, &order, json!({"address": "x", "name": "Bo"}))
        .refused(409, "not_an_application");
    correct(&server.with_secret("somebody-else"), &order, moved()).is(404);
    correct(&server, &order, moved()).is(200);

    let server = server.crash_and_restart();
    server.run(&["ship", order.id()]).succeeds();
    correct(&server, &order, json!({"address": "Too late"})).refused(409, "shipped");
    assert_eq!(server.refresh(&order)["delivery"]["address"], moved()["address"]);
    server.passes_audit();
}
