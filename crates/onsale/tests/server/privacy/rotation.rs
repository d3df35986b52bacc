//! Changing the master key, and what the old one still opens.

use std::fs;

use onsale_engine::values::Serial;
use onsale_store::{Seller, Store};
use onsale_testbed::{Postgres, Relay};

use super::*;

const FOLDER: [&str; 2] = ["--data", "store"];

fn rotate(site: &Site, new_key: Option<&str>, place: &[&str]) -> Finished {
    let mut site = site.clone();
    site.wrapper = vec!["env".to_owned(), "-u".to_owned(), "ONSALE_NEW_KEY".to_owned()];
    site.wrapper.extend(new_key.map(|key| format!("ONSALE_NEW_KEY={key}")));
    site.run(&[&["rotate-key"], place].concat())
}

fn with_key(site: &Site, key: &str) -> Site {
    let mut site = site.clone();
    site.key = Some(key.to_owned());
    site
}

#[track_caller]
fn assert_opens(server: &Client, order: &Reply) {
    assert_eq!(server.refresh(order)["tickets"][0]["name"], "Li Wei");
}

#[test]
fn a_key_file_is_replaced_and_new_orders_have_a_new_sealing_key() {
    let (server, form) = (Site::embedded().selling_gala(5), Form::new(GALA));
    let (earlier, member) = (server.buy(&form), server.member("sales", None));
    let old_key = server.site.read("store/onsale.key");
    rotate(&server.site, None, &FOLDER).fails(&["another onsale process"]);
    let site = server.kill();
    let read = || Store::open_to_read(&site.store_file("")).unwrap().tables;
    let wrapped = read().setting("keys").unwrap().unwrap();
    rotate(&site, Some("abc"), &FOLDER).fails(&["ONSALE_NEW_KEY", "64"]);
    rotate(&site, Some(old_key.trim()), &FOLDER).fails(&["same"]);

    assert_mentions(&rotate(&site, None, &FOLDER).succeeds(), &["onsale.key.old-1"]);
    assert_eq!(site.read("store/onsale.key.old-1"), old_key);
    assert!(!site.stored_bytes().windows(wrapped.len()).any(|bytes| bytes == wrapped));
    with_key(&site, old_key.trim()).refuses_to_start(&["ONSALE_KEY", "is not the one"]);
    let server = site.start();
    assert_opens(&server, &earlier);
    assert_opens(&server.with_key(&member), &earlier);
    server.find("Li Wei", form.document()).is(200);
    assert_opens(&server, &server.buy(&Form::new(GALA)));
    server.passes_audit();
    server.stop();
    let tables = read();
    let tables = tables.snapshot(&Seller::new("default")).unwrap();
    let key_of = |serial| tables.order(Serial(serial)).unwrap().unwrap().sealed.pop();
    assert_eq!([1, 2].map(key_of), [Some(0), Some(1)]);
}

#[test]
fn a_crash_before_or_after_the_switch_leaves_a_folder_that_starts() {
    let server = Site::embedded().selling_gala(5);
    let (order, site) = (server.buy(&Form::new(GALA)), server.stop());
    let [key, next] = ["onsale.key", "onsale.key.next"].map(|name| site.store_file(name));
    fs::write(&next, "77".repeat(32)).unwrap();
    assert_opens(&site.start(), &order);

    rotate(&site, None, &FOLDER).succeeds();
    let new_key = fs::read(&key).unwrap();
    fs::rename(&key, &next).unwrap();
    fs::copy(site.store_file("onsale.key.old-1"), &key).unwrap();
    assert_opens(&site.start(), &order);
    assert_eq!((fs::read(&key).unwrap(), next.exists()), (new_key, false));
}

#[test]
fn a_cluster_rotates_while_no_node_attends_and_one_that_was_cut_off_stops() {
    let [first, second] = [(); 2].map(|()| Postgres::shared().create_database());
    let (url, new_key) = (first.url(), "6b".repeat(32));
    let place = ["--database", &url, "--config", "config.toml"];
    let relay = Relay::to(Postgres::shared().port());
    let placing = |url: String| format!("[sellers.east]\ndatabase = '{url}'");
    let site = Site::on(first).with_config(&placing(second.url_through(&[relay.port()])));
    let cut_off = site.with_url(site.database().url_through(&[relay.port()])).node("a", &[]);
    cut_off.apply(&format!("seller = 'east'\n{}", gala_catalog("", "capacity = 5"))).succeeds();
    let order = cut_off.buy(&Form::new(GALA));
    let site = site.with_config(&placing(second.url()));
    rotate(&site, Some(&new_key), &place).fails(&["nodes are running", "stop them"]);

    relay.refuse();
    let sessions = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND database =
                    (SELECT oid FROM pg_database WHERE datname = current_database())";
    wait_until("it is gone", || {
        [site.database(), &second].iter().all(|db| db.sql(sessions) == "0")
    });
    rotate(&site, None, &place).fails(&["ONSALE_NEW_KEY"]);
    rotate(&site, Some(&new_key), &place[..2]).fails(&["east", "--config"]);
    rotate(&with_key(&site, &"11".repeat(32)), Some(&new_key), &place).fails(&["is not the one"]);
    let wrapped = second.sql("SELECT value FROM settings WHERE name = 'keys'");
    rotate(&site, Some(&new_key), &place).succeeds();
    relay.resume();
    wait_until("the node stops", || {
        cut_off.log().contains("error: the master key has been rotated")
    });

    // As if it had crashed between the two databases.
    second.sql(&format!("UPDATE settings SET value = '{wrapped}' WHERE name = 'keys'"));
    with_key(&site, &new_key).refuses_to_start(&["rotate-key"]);
    rotate(&site, Some(&new_key), &place).succeeds();
    site.refuses_to_start(&["is not the one"]);
    let [a, b] = ["b", "c"].map(|name| with_key(&site, &new_key).node(name, &[]));
    assert_opens(&a, &order);
    let form = Form::new(GALA);
    wait_until("it is sold", || matches!(b.order(&form).status, 200 | 201));
    assert_opens(&a, &b.look_up(form.id()));
}
