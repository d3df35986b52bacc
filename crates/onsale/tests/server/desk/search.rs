//! Finding orders, and what is shown of them.

use super::*;

const NONE: [&str; 0] = [];

fn of_zhang() -> Form {
    let contact =
        json!({"name": "Zhang Wei", "phone": "139 0000 1234", "email": "Zhang@Example.org"});
    let form = Form::new(GALA).with("/contact", contact).with("/attendees/0/name", "王小明");
    form.carrying("resident_id", "11010519491231002X")
}

#[test]
fn one_box_finds_an_order_by_anything_on_it_at_once() {
    let server = gala(9);
    let (clerk, other) = (as_role(&server, "clerk"), server.buy(&Form::new(GALA)));
    let order = server.hold(&of_zhang());
    assert_eq!(search(&clerk, "王小明"), [order.id()]);
    let payment = server.confirm(&order);
    server.succeed(&payment);
    let (number, first) = (order.id().to_lowercase(), ticket(&order, 0));
    let people = ["zhang  WEI", "11010519491231002x", "110105 491231 002", " zhang@example.ORG "];
    let phones = ["13900001234", "+86 139-0000-1234", "８６１３９００００１２３４"];
    for q in [&number, text(&first), &payment].into_iter().chain(people).chain(phones) {
        assert_eq!(search(&clerk, q), [order.id()], "{q}");
    }
    for q in ["Zhang", "1234", "%", "' OR 1=1 --", "\u{0}", &order.id().replace('2', "9")] {
        assert_eq!(search(&clerk, q), NONE, "{q}");
    }
    assert_eq!(search(&clerk, ""), [order.id(), other.id()]);
    for (field, value) in
        [("q", json!("x".repeat(201))), ("limit", json!(0)), ("after", json!("x"))]
    {
        let refusal = clerk.post("/v1/desk/search", &json!({field: value}));
        assert_eq!(refusal.refused(422, "invalid_form")["field"], field);
    }
    as_role(&server, "gate").post("/v1/desk/search", &json!({})).refused(403, "forbidden");
}

#[test]
fn pages_go_through_all_sellers_that_a_member_may_see() {
    let server = gala(9);
    server
        .apply(&format!("seller = 'east'\n{HEADER}{}", event("opera", "", "capacity = 9")))
        .succeeds();
    let place = |offer| {
        server.advance(1);
        server.hold(&Form::new(offer))
    };
    let orders = [GALA, "opera", "opera", GALA, GALA, "opera", GALA].map(place);
    for q in ["", "Li Wei"] {
        let (mut listed, mut after) = (Vec::new(), Value::Null);
        for _ in 0..4 {
            let query = json!({"q": q, "limit": 2, "after": after});
            let page = server.staff().post("/v1/desk/search", &query).is(200);
            listed.extend(page.list("orders").iter().map(|row| text(&row["order"]).to_owned()));
            after = page["next"].clone();
        }
        assert_eq!(listed, orders.iter().rev().map(Reply::id).collect::<Vec<_>>());
        assert!(after.is_null());
    }
    let east = server.with_key(&server.member("sales", Some("east")));
    assert_eq!(search(&east, "Li Wei"), [5, 2, 1].map(|index| orders[index].id()));
    assert_eq!(search(&east, orders[0].id()), NONE);
    file_of(&east, &orders[0]).refused(404, "unknown_order");
    at_desk(&east, &orders[0], "reveal", json!({})).refused(404, "unknown_order");
}

#[test]
fn the_index_follows_a_change_and_outlasts_a_crash_and_retirement() {
    let server = gala(9);
    server.apply(&format!("{HEADER}{}", event("opera", "", "capacity = 9"))).succeeds();
    let order = server.buy(&of_zhang());
    assert_eq!(search(&server.staff(), "王小明"), [order.id()]);
    let correction = json!({"ticket": ticket(&order, 0), "name": "王晓明"});
    at_desk(&server.staff(), &order, "rename", correction).is(200);
    let server = server.crash_and_restart();
    server.advance(14 * DAY);
    assert_eq!(server.metric("onsale_orders_in_memory"), 0);
    assert_eq!(search(&server.staff(), "王晓明"), [order.id()]);
    assert_eq!(search(&server.staff(), "王小明"), NONE);
}

#[test]
fn an_offers_orders_include_those_that_changed_into_it() {
    let server = railway("capacity = 9");
    let order = server.buy(&Form::ride(&run("G1"), "A", "D"));
    let stakes = |train| server.staff().get(&format!("/v1/offers/{}/call-off", run(train)));
    assert_eq!(stakes("K3").is(200)["tickets"], 0);
    let change = json!({"offer": run("K3"), "class": "standard", "from": "A", "to": "D"});
    server.post(&format!("/v1/orders/{}/change", order.id()), &change).is(200);
    assert_eq!([&stakes("G1")["tickets"], &stakes("K3")["tickets"]], [0, 1]);
}

#[test]
fn an_institutions_reference_finds_its_order() {
    let server = gala(9);
    let form = Form::new(GALA).with("/reference", "PO-2030/17");
    let order = server.institution("school").hold(&form);
    assert_eq!(search(&server.staff(), "po-2030/17"), [order.id()]);
}

#[test]
fn numbers_are_masked_until_someone_reveals_them_which_the_history_shows() {
    let server = gala(9);
    let (finance, order) = (as_role(&server, "finance"), server.buy(&of_zhang()));
    let secrets = ["19491231", "139 0000", "Zhang@"];
    let (masked, row) =
        (file_of(&finance, &order).is(200), finance.post("/v1/desk/search", &json!({})));
    assert!(!secrets.iter().any(|part| masked.body.contains(part) || row.body.contains(part)));
    assert_eq!(masked["contact"]["phone"], "****1234");
    assert_eq!(
        masked["holders"][0]["document"],
        json!({"type": "resident_id", "number": "****002X"})
    );
    assert_mentions(&at_desk(&finance, &order, "reveal", json!({})).is(200).body, &secrets);
    server.advance(60);
    finance.post(&format!("/v1/orders/{}/cancel", order.id()), &json!({})).is(200);

    let file = file_of(&finance, &order).is(200);
    let told = file.list("history").iter().rev();
    let mut told: Vec<_> =
        told.map(|one| text(one.get("action").unwrap_or(&one["kind"]))).collect();
    told[4..].sort_unstable();
    let [look, reveal] = ["VIEW /v1/desk/orders/{id}", "VIEW /v1/desk/orders/{id}/reveal"];
    assert_eq!(told, ["placed", "paid", look, reveal, "POST /v1/orders/{id}/cancel", "refund"]);
}

#[test]
fn a_large_sale_is_indexed_whole() {
    let server = Site::new().exempt().selling_gala(1000);
    let forms: Vec<_> = (0..330).map(|_| Form::new(GALA)).collect();
    at_once(3, |part| forms.iter().skip(part).step_by(3).for_each(|form| drop(server.hold(form))));
    let stakes = server.staff().get("/v1/offers/gala/call-off").is(200);
    assert_eq!(stakes["unpaid_orders"], 330);
    for form in forms.iter().step_by(47) {
        assert_eq!(search(&server.staff(), text(form.phone())), [server.look_up(form.id()).id()]);
    }
}

#[test]
fn a_payments_reference_is_found_from_when_it_comes() {
    let token = "the-shops-own-token-0123456789abcdef";
    let config = format!(
        "[payments.shop]\ntoken = '{token}'\ncheckout_url = 'https://shop.example/{{order}}'"
    );
    let server = Site::new().with_config(&config).selling_gala(9);
    let order = server.hold(&Form::new(GALA));
    assert_eq!(search(&server.staff(), "till-7"), NONE);
    let taken = json!({"reference": "till-7", "amount": "100.00", "currency": "CNY"});
    server.with_key(token).post(&format!("/v1/shop/orders/{}/paid", order.id()), &taken).is(200);
    assert_eq!(search(&server.staff(), "TILL-7"), [order.id()]);
}

#[test]
fn an_erased_order_is_found_by_its_number_alone_and_takes_no_name() {
    let server = gala(9);
    let (staff, order) = (server.staff(), server.buy(&of_zhang()));
    assert_eq!(search(&staff, "王小明"), [order.id()]);
    server.advance(120 * DAY);
    wait_until("it is erased", || file_of(&staff, &order)["is_erased"] == true);
    assert_eq!(search(&staff, "王小明"), NONE);
    assert_eq!(search(&staff, order.id()), [order.id()]);
    at_desk(&staff, &order, "rename", json!({"name": "Li"})).refused(409, "erased");
    server.passes_audit();
}
