//! Accounts in a cluster.

use std::time::Duration;

use onsale_testbed::Postgres;

use super::*;

#[test]
fn a_session_works_on_every_node_at_once_and_ends_there_within_a_second() {
    let site = Site::on(Postgres::shared().create_database());
    let [a, b] = ["a", "b"].map(|name| site.node(name, &[]));
    a.hire("ann", "sales", None);
    a.hire("bo", "sales", None);
    let [ann, bo] = ["ann", "bo"].map(|name| a.try_password(name, PASSWORD).is(200));
    let at_b = || [&ann, &bo].map(|cookie| b.with_cookie(cookie).console().me().status);
    assert_eq!(at_b(), [200, 200]);
    a.staff().ask("members/ann", json!({"disabled": true})).is(200);
    a.with_cookie(&bo).console().ask("sign-out", json!({})).is(200);
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(at_b(), [401, 401]);

    let added = at_once(8, |index| [&a, &b][index % 2].member("gate", None));
    added.iter().for_each(|key| drop(b.with_key(key).me().is(200)));
}

#[test]
fn the_console_is_served_by_its_own_nodes_and_a_members_browser_can_still_buy() {
    let site = Site::on(Postgres::shared().create_database());
    let [console, buy] = ["console", "buy"].map(|role| site.node(role, &["--roles", role]));
    console.apply(&gala_catalog("", "capacity = 5")).succeeds();
    console.anonymous().get("/console/main.js").is(200);
    console.hire("ann", "administrator", None);
    let cookie = console.try_password("ann", PASSWORD).is(200);
    console.with_cookie(&cookie).get("/v1/tasks").is(200);
    console.with_cookie(&cookie).console().hold(&Form::new(GALA));

    buy.anonymous().get("/console/").refused(421, "wrong_role");
    buy.try_password("ann", PASSWORD).refused(421, "wrong_role");
    let page = buy.with_cookie(&cookie);
    page.console().get("/v1/tasks").refused(421, "wrong_role");
    page.get("/v1/tasks").refused(401, "unauthorized");
    page.offer(GALA);
    page.hold(&Form::new(GALA));
}
