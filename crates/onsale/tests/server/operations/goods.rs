//! Goods, from the order to the parcel.

use super::*;

const ADDRESS: &str = "上海市南京东路 1 号, 3F";

fn shop() -> Server {
    let server = gala_with("delivery = true", "capacity = 5");
    server.apply(&format!("{HEADER}{}", event("opera", "", "capacity = 1"))).succeeds();
    server
}

fn goods() -> Form {
    Form::new(GALA).with("/address", ADDRESS)
}

fn ship(client: &Client, order: &Reply, body: &Value) -> Reply {
    client.post(&format!("/v1/orders/{}/ship", order.id()), body)
}

#[test]
fn only_staff_and_clerks_ship_and_only_goods_that_are_paid_for() {
    let server = shop();
    let (order, clerk) = (server.hold(&goods()), server.clerk());
    ship(&clerk, &order, &json!({})).refused(409, "not_shippable");
    server.run(&["ship", server.buy(&Form::new("opera")).id()]).fails(&["Only goods"]);
    server.pay(&order);
    for stranger in [server.with_secret(SECRET), server.institution("agency")] {
        ship(&stranger, &order, &json!({})).refused(401, "unauthorized");
    }
    ship(&clerk, &order, &json!({"tracking": "x".repeat(101)})).refused(422, "invalid_form");

    assert_eq!(
        ship(&clerk, &order, &json!({"tracking": "SF100"})).is(200)["delivery"]["state"],
        "shipped"
    );
    assert_mentions(&server.run(&["ship", order.id()]).succeeds(), &["as SF100"]);
    assert_eq!(told(&server, "order.shipped"), [order.id()]);
    server.run(&["ship", order.id(), "--tracking", "SF200-private"]).succeeds();
    let server = server.crash_and_restart();
    assert_eq!(server.refresh(&order)["delivery"]["tracking"], "SF200-private");
    assert!(!String::from_utf8_lossy(&server.site.stored_bytes()).contains("SF200-private"));

    server.cancel(&order).refused(409, "shipped");
    assert_eq!(server.staff().cancel(&order).standing(), ["cancelled", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn a_file_ships_the_rows_that_have_a_parcel_and_says_why_it_refuses_others() {
    let server = shop();
    let [sent, kept, damaged] = [(); 3].map(|()| server.buy(&goods()));
    let unpaid = server.hold(&goods());
    let rows = [
        (&sent, "SF1"),
        (&sent, "SF1"),
        (&sent, "SF2"),
        (&kept, ""),
        (&damaged, "7.73012E+14"),
        (&unpaid, "SF3"),
    ];
    let rows = rows.map(|(order, tracking)| format!("{},{tracking}\n", order.id()));
    server
        .site
        .write("parcels.csv", format!("\u{feff}Order,Tracking\n{}nothing,SF4\n", rows.concat()));

    let results = partly_refused(&server, &["ship", "--file", "parcels.csv"]);
    assert_eq!(column(&results, "result")[..4], ["shipped", "shipped", "refused", "skipped"]);
    for (at, cause) in
        [(2, "line 2 has another"), (4, "tracking: "), (5, "paid for"), (6, "No order")]
    {
        assert_mentions(&results[at]["detail"], &[cause]);
    }
    let exported = server.export();
    assert_eq!(column(&exported, "tracking"), ["SF1", "", "", ""]);
    assert_eq!(column(&exported, "address"), [ADDRESS; 4]);
    assert!(
        exported[0]["shipped"].starts_with("2030-03-01T06:0") && exported[1]["shipped"].is_empty()
    );
    server.passes_audit();
}

#[test]
fn the_example_shop_sells_a_kettle_to_a_phone_and_the_warehouse_returns_the_export() {
    let site = Site::new();
    site.write("poster.jpg", include_bytes!("../../../../../examples/shop/poster.jpg"));
    let server = site.selling(include_str!("../../../../../examples/shop/catalog.toml"));
    let form = Form::new("kettle")
        .with("/class", "special")
        .with("/attendees", json!([{"name": "Li Wei"}]));
    let form = server.with_verified_phone(&form);
    assert_eq!(server.order(&form).refused(422, "invalid_form")["field"], "address");
    let order = server.buy(&form.with("/address", ADDRESS));
    assert_eq!(server.refresh(&order)["delivery"]["state"], "not_shipped");

    let exported = server.run(&["export", "tickets"]).succeeds();
    assert_mentions(&exported, &[ADDRESS, text(form.phone())]);
    server.site.write("parcels.csv", format!("{}SF77\n", exported.trim_end()));
    server.run(&["ship", "--file", "parcels.csv"]).succeeds();
    let delivery = &server.refresh(&order)["delivery"];
    assert_eq!(
        [&delivery["state"], &delivery["address"], &delivery["tracking"]],
        ["shipped", ADDRESS, "SF77"]
    );
    server.passes_audit();
}

#[test]
fn shipped_goods_outlast_a_call_off() {
    let server = shop();
    let [sent, kept] = [(); 2].map(|()| server.buy(&goods()));
    server.run(&["ship", sent.id()]).succeeds();
    let preview = server.run(&["call-off", GALA]);
    assert_mentions(
        preview.printed(),
        &["to refund: 1", "worth 100.00", "shipped orders, which are not refunded: 1"],
    );
    server.run(&["call-off", GALA, "--yes"]).succeeds();
    assert_eq!(server.refresh(&sent).standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(server.refresh(&kept).standing(), ["cancelled", "100.00", "100.00"]);
    server.crash_and_restart().passes_audit();
}

#[test]
fn extending_a_sale_of_goods_tells_nobody() {
    let server = shop();
    let order = server.buy(&goods());
    let longer = gala_catalog("delivery = true", "capacity = 5").replace("03-10", "04-20");
    assert_mentions(&server.apply(&longer).succeeds(), &["2030-04-20"]);
    assert!(ticket(&server, &order)["notice"].is_null());
    assert!(told(&server, "order.retimed").is_empty());
}

#[test]
fn a_file_never_loses_its_tracking_numbers() {
    let server = shop();
    let [first, second] = [(); 2].map(|()| server.buy(&goods()));
    let ship_with = |heading: &str| {
        let file = format!("Order No,{heading}\n{},SF1\n{},\n", first.id(), second.id());
        server.site.write("parcels.csv", file);
        server.run(&["ship", "--file", "parcels.csv"])
    };
    ship_with("Sendung").fails(&["no column `tracking`", "`Sendung`"]);
    assert!(told(&server, "order.shipped").is_empty());
    assert_eq!(
        column(&rows_of(&ship_with("Tracking No.").succeeds()), "result"),
        ["shipped", "skipped"]
    );
    assert_eq!(server.refresh(&first)["delivery"]["tracking"], "SF1");

    server.site.write("parcels.csv", format!("order\n{}\n", second.id()));
    server.run(&["ship", "--file", "parcels.csv"]).succeeds();
    assert_eq!(told(&server, "order.shipped"), [first.id(), second.id()]);
}
