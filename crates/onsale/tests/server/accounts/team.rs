//! Managing members and API keys.

use super::*;

fn names(team: &Reply) -> Vec<&str> {
    team.list("members").iter().map(|member| text(&member["name"])).collect()
}

#[test]
fn a_link_works_once_and_a_reset_ends_the_password_and_its_sessions() {
    let server = Site::new().start();
    let link = server.run(&["staff", "add", "张三", "--role", "sales"]).succeeds();
    assert_eq!(server.run(&["staff", "list"]).succeeds(), "张三\tsales\t(all)\tinvited\tperson\n");
    server.run(&["staff", "add", "张三", "--role", "gate"]).fails(&["has this name"]);
    server.run(&["staff", "add", "(token)", "--role", "gate"]).fails(&["name"]);
    server.with_key(token_of(&link)).me().refused(401, "unauthorized");
    server.choose_password(&link, PASSWORD).is(200);
    server.choose_password(&link, "another password").refused(403, "dead_link");
    let session = server.signed_in("张三");

    let link = server.run(&["staff", "reset", "张三"]).succeeds();
    session.me().refused(401, "unauthorized");
    server.try_password("张三", PASSWORD).refused(403, "wrong_password");
    server.choose_password(&link, "another password").is(200);
    server.try_password("张三", "another password").is(200);
}

#[test]
fn changes_hold_at_once_for_sessions_and_keys() {
    let server = gala(5);
    server.hire("ann", "finance", None);
    let key = server.run(&["staff", "add", "books", "--role", "finance", "--api-key"]).succeeds();
    let (ann, books) = (server.signed_in("ann"), server.with_key(key.trim()));
    let change_both = |change: Value| {
        for name in ["ann", "books"] {
            server.staff().ask(&format!("members/{name}"), change.clone()).is(200);
        }
        [&ann, &books].map(|member| member.get("/v1/tasks").status)
    };
    assert_eq!(change_both(json!({"role": "gate"})), [403, 403]);
    assert_eq!(change_both(json!({"role": "sales"})), [200, 200]);
    assert_eq!(change_both(json!({"disabled": true})), [401, 401]);
    server.try_password("ann", PASSWORD).refused(403, "wrong_password");
    assert_eq!(change_both(json!({"disabled": false})), [401, 200]);
    server.staff().ask("members/books/reset", json!({})).refused(409, "not_a_person");
    server.run(&["staff", "remove", "books"]).succeeds();
    books.post("/v1/orders", &Form::new(GALA).dated(server.now())).refused(401, "unauthorized");
}

#[test]
fn the_last_administrator_stays_even_if_two_remove_each_other_at_once() {
    let server = gala(5);
    let both = ["ann", "bo"].map(|name| {
        server.hire(name, "administrator", None);
        server.signed_in(name)
    });
    server.hire("local", "administrator", Some("default"));
    server.member("administrator", None);
    let removed = at_once(2, |index| {
        both[index].ask(["members/bo/remove", "members/ann/remove"][index], json!({})).status
    });
    assert_eq!(removed.iter().filter(|&&status| status == 200).count(), 1, "{removed:?}");
    let last = if removed[0] == 200 { "members/ann" } else { "members/bo" };
    for change in
        [json!({"disabled": true}), json!({"role": "sales"}), json!({"seller": "default"})]
    {
        server.staff().ask(last, change).refused(409, "last_administrator");
    }
    server.staff().ask(&format!("{last}/remove"), json!({})).refused(409, "last_administrator");
}

#[test]
fn a_sellers_administrator_manages_only_its_members_and_grants_no_more() {
    let server = two_sellers();
    for (name, seller) in [("root", None), ("eve", Some("east")), ("wes", Some("west"))] {
        server.hire(name, "administrator", seller);
    }
    let eve = server.signed_in("eve");
    assert_eq!(eve.me()["sellers"], json!(["east"]));
    for route in ["members", "api-keys"] {
        let member = json!({"name": route, "role": "administrator", "seller": "west"});
        eve.ask(route, member).refused(403, "other_seller");
        eve.ask(route, json!({"name": route, "role": "administrator"})).is(201);
    }
    assert_eq!(names(&eve.get("/v1/staff/members")), ["api-keys", "eve", "members"]);
    assert_eq!(eve.ask("members/eve", json!({"seller": null})).is(200)["seller"], "east");
    eve.ask("members/eve", json!({"seller": "west"})).refused(403, "other_seller");
    for route in ["root", "wes", "root/reset", "wes/reset", "root/remove", "wes/remove"] {
        eve.ask(&format!("members/{route}"), json!({})).refused(404, "unknown_member");
    }
    for path in ["/metrics", "/v1/alerts", "/v1/cluster"] {
        eve.get(path).refused(403, "other_seller");
    }
    for path in ["/v1/audit", "/v1/reconcile", "/v1/test/clock"] {
        eve.send(reqwest::Method::POST, path, "").refused(403, "other_seller");
    }
    let apply = |seller| eve.post("/v1/catalog", &json!({"catalog": catalog_of(seller)}));
    apply("east").is(200);
    apply("west").refused(403, "other_seller");
    apply("north").refused(403, "other_seller");
    assert_eq!(server.staff().me()["sellers"], json!(["east", "west"]));
}
