//! Editing a catalog a listing at a time, and moving it in and out.

use std::io::Read;

use data_encoding::BASE64;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

const EDIT: &str = "/v1/catalog/listing";
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const PRESALE: &str = "sale_opens = 2030-03-05T10:00:00\n\
    presale = { opens = '-1d', codes = ['SESAME-1234'] }\nlimits = { strikes = 0x10 }";

fn listing(server: &Server, kind: &str, id: &str) -> Value {
    server.staff().get(&format!("{EDIT}?kind={kind}&id={id}")).is(200).json
}

fn send(server: &Server, listing: &Value, query: &str, files: Value) -> Reply {
    let edit = json!({"seller": "default", "listing": listing, "files": files});
    server.staff().post(&format!("{EDIT}{query}"), &edit)
}

fn save(server: &Server, listing: &Value) -> Reply {
    send(server, listing, "", json!({}))
}

fn with(listing: &Value, pointer: &str, value: impl Into<Value>) -> Value {
    let (mut changed, (table, key)) = (listing.clone(), pointer.rsplit_once('/').unwrap());
    changed["settings"].pointer_mut(table).unwrap()[key] = value.into();
    changed
}

fn download(server: &Server, seller: &str) -> Vec<u8> {
    let url = server.url(&format!("/v1/catalog/download?seller={seller}"));
    let reply = reqwest::blocking::Client::new().get(url).bearer_auth(ADMIN_TOKEN).send().unwrap();
    reply.error_for_status().unwrap().bytes().unwrap().into()
}

fn apply_zip(server: &Server, zip: &[u8]) -> String {
    server.site.write("all.zip", zip);
    server.run(&["apply", "all.zip"]).succeeds()
}

fn pieces(server: &Server) -> Vec<Vec<u8>> {
    let tables = server.site.open("tables.db");
    let mut all = tables.prepare("SELECT value FROM entries WHERE kind = 'catalog_piece'").unwrap();
    all.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn an_edit_changes_one_setting_and_keeps_all_the_others() {
    let server = gala_with(PRESALE, "capacity = 5").crash_and_restart();
    let dearer = with(&listing(&server, "event", GALA), "/class/0/price", "120.00");
    let details = json!(["class standard: price 100.00 -> 120.00"]);

    let preview = send(&server, &dearer, "?dry_run=true", json!({})).is(200);
    assert_eq!(preview["changes"][0]["details"], details);
    assert_eq!(listing(&server, "event", GALA)["settings"]["class"][0]["price"], "100.00");

    assert_eq!(save(&server, &dearer).is(200)["changes"][0]["details"], details);
    assert_eq!(listing(&server, "event", GALA)["settings"], dearer["settings"]);
    let as_file = gala_catalog(PRESALE, "capacity = 5").replace("100.00", "120.00");
    assert_mentions(&server.dry_run(&as_file).succeeds(), &["No changes"]);
}

#[test]
fn of_editors_who_began_alike_only_one_saves() {
    let server = Site::new()
        .selling(&(gala_catalog("", "capacity = 5") + &event("fair", "", "capacity = 5")));
    let [gala, fair] = [GALA, "fair"].map(|id| listing(&server, "event", id));
    let replies = at_once(4, |n| save(&server, &with(&gala, "/per_person", n + 2)));
    let (saved, late): (Vec<_>, Vec<_>) =
        replies.into_iter().enumerate().partition(|(_, reply)| reply.status == 200);
    assert_eq!(saved.len(), 1);
    assert_eq!(listing(&server, "event", GALA)["settings"]["per_person"], saved[0].0 + 2);
    for (_, reply) in late {
        reply.refused(409, "edited_meanwhile");
    }

    save(&server, &with(&fair, "/name", "Spring Fair")).is(200);
    let fair = listing(&server, "event", "fair");
    server.apply(&format!("{HEADER}{}", event("fair", "", "capacity = 9"))).succeeds();
    save(&server, &fair).refused(409, "edited_meanwhile");

    let mut twin = fair;
    twin["version"] = Value::Null;
    assert_eq!(save(&server, &twin).is(422)["field"], "id");
}

#[test]
fn a_wrong_setting_is_named() {
    let server = gala(5);
    let gala = listing(&server, "event", GALA);
    let quiz = json!({"$file": "../my quiz.csv", "parts": {"": "q"}});
    let cases = [
        ("/class/0/price", json!("1.234"), "class[0].price", "1.234"),
        ("/class/0/wave", json!([{"size": 1}, {"size": 1, "at": "x"}]), "class[0].wave[1].at", "x"),
        ("/class/0/price", Value::Null, "class[0].id", "price"),
        ("/starts", Value::Null, "starts", "required"),
        ("/limits", json!({"strikes": -1}), "limits.strikes", "whole number"),
        ("/quiz_file", quiz, "quiz_file", "my quiz.csv line 3"),
    ];
    for (pointer, value, field, word) in cases {
        let files = json!({"q": BASE64.encode(b"question,answer\nWho?,Me\nWhen?,\n")});
        let reply = send(&server, &with(&gala, pointer, value), "", files).is(422);
        assert_eq!(reply["field"], field, "{}", reply.body);
        assert_mentions(text(&reply["detail"]), &[word]);
    }
    assert_eq!(listing(&server, "event", GALA), gala);
}

#[test]
fn a_refused_change_leaves_the_sources_and_rebooking_replaces_them() {
    let server = gala(2);
    server.buy(&Form::new(GALA).for_people(2));
    let before = listing(&server, "event", GALA);
    let smaller = with(&before, "/class/0/capacity", 1);
    save(&server, &smaller).refused(409, "strands_tickets");
    // The refused sources were meant for the version that this one takes.
    server.apply(&format!("{HEADER}{}", event("fair", "", "capacity = 5"))).succeeds();
    assert_eq!(listing(&server, "event", GALA), before);

    let done = send(&server, &smaller, "?rebook=true", json!({})).is(200);
    assert_ne!(done["tickets"]["refunded"], 0);
    assert_eq!(listing(&server, "event", GALA)["settings"], smaller["settings"]);
    server.passes_audit();
}

#[test]
fn sources_count_from_the_activation_even_if_tidying_up_fails() {
    let server = Site::embedded().selling_gala(5);
    server.site.tamper(
        "CREATE TRIGGER fault BEFORE UPDATE ON entries WHEN CAST(NEW.value AS TEXT) LIKE '%\"other_from\":null%'
         BEGIN SELECT RAISE(FAIL, 'worn'); END",
    );
    let larger = with(&listing(&server, "event", GALA), "/class/0/capacity", 6);
    save(&server, &larger).is(200);
    assert_eq!(listing(&server, "event", GALA)["settings"], larger["settings"]);
    assert_eq!(pieces(&server).len(), 2);

    server.site.mend("entries");
    save(&server, &with(&listing(&server, "event", GALA), "/hold", "5m")).is(200);
    assert_eq!(pieces(&server).len(), 1);
}

#[test]
fn files_are_sealed_stored_once_and_deleted_with_their_last_use() {
    let site = Site::embedded();
    let codes: String = (0..100_000).map(|n| format!("SESAME-{n:06}\n")).collect();
    site.write("codes.csv", &codes);
    let presale = "presale = { codes_file = 'codes.csv' }";
    let server = site.selling(
        &(gala_catalog(presale, "capacity = 5") + &event("fair", presale, "capacity = 5")),
    );
    let stored = pieces(&server);
    assert_eq!(stored.len(), 3, "two of the list, and the index");
    assert!(stored.concat().len() < codes.len() / 2);
    for piece in &stored {
        let mut plain = Vec::new();
        let _ = flate2::read::DeflateDecoder::new(&piece[..]).read_to_end(&mut plain);
        assert!(!String::from_utf8_lossy(&plain).contains("SESAME"));
    }

    save(&server, &with(&listing(&server, "event", GALA), "/presale", Value::Null)).is(200);
    let fair = listing(&server, "event", "fair");
    let path = format!(
        "/v1/catalog/files/{}",
        text(&fair["settings"]["presale"]["codes_file"]["parts"][""])
    );
    assert!(server.staff().get(&path).is(200).body == codes);
    save(&server, &with(&fair, "/presale", Value::Null)).is(200);
    server.staff().get(&path).refused(404, "unknown_file");
    assert_eq!(pieces(&server).len(), 1);
}

#[test]
fn the_download_changes_nothing_here_and_rebuilds_the_catalog_elsewhere() {
    let (server, other) = (Site::new().start(), Site::new().start());
    let mut files = Vec::from(
        ["concert", "exam", "shop", "railway"]
            .map(|name| format!("{EXAMPLES}/{name}/catalog.toml")),
    );
    // Files of one name with different contents, and another currency.
    for (id, header) in
        [("a", HEADER.to_owned()), ("b", HEADER.to_owned()), ("c", HEADER.replace("CNY", "EUR"))]
    {
        server.site.write(&format!("{id}/quiz.csv"), format!("question,answer\nWhich?,{id}\n"));
        let own = event(id, &format!("quiz_file = '../{id}/quiz.csv'"), "capacity = 5");
        server.site.write(&format!("{id}/catalog.toml"), header + &own);
        files.push(server.site.path(&format!("{id}/catalog.toml")).display().to_string());
    }
    for file in &files {
        server.run(&["apply", file]).succeeds();
    }
    for (seller, catalog_files) in [("default", 2), ("railway", 1)] {
        let zip = download(&server, seller);
        let unchanged = format!("No changes for seller {seller}.\n");
        assert_eq!(apply_zip(&server, &zip), unchanged.repeat(catalog_files));
        apply_zip(&other, &zip);
    }
    // The examples' shops replace each other, so only the last is as its file says.
    for file in &files {
        let [here, there] = [&server, &other].map(|one| one.run(&["apply", file, "--dry-run"]));
        assert_eq!(here.succeeds(), there.succeeds());
    }
}

#[test]
fn a_folder_is_previewed_and_applied_with_only_the_files_that_it_names() {
    let server = gala(5);
    let upload = |query: &str, files: &[(&str, &str)]| {
        let files = files
            .iter()
            .map(|(path, text)| ((*path).to_owned(), BASE64.encode(text.as_bytes()).into()));
        let files = Value::Object(files.collect());
        server.staff().post(&format!("/v1/catalog/folder{query}"), &json!({"files": files}))
    };
    let catalog = gala_catalog("quiz_file = './lists/quiz.csv'", "capacity = 5");
    let files = [
        ("sale/catalog.toml", &*catalog),
        ("sale/old/catalog.toml", "nonsense"),
        ("sale/lists/quiz.csv", "question,answer\nWho?,Me\n"),
    ];
    let missing = upload("", &files[..2]).refused(422, "invalid_catalog");
    assert_mentions(text(&missing["detail"]), &["line 7", "./lists/quiz.csv is not among"]);
    upload("", &files[2..]).refused(422, "invalid_catalog");
    upload("", &[("all.zip", "no zip")]).refused(422, "invalid_catalog");

    let preview = upload("?dry_run=true", &files).is(200);
    assert_eq!(preview["edits"][0]["before"], listing(&server, "event", GALA));
    assert_eq!(upload("", &files).is(200)["reports"], preview["reports"]);
    assert_eq!(preview["edits"][0]["after"], listing(&server, "event", GALA));
}

#[test]
fn members_of_one_seller_reach_nothing_of_another() {
    let server = gala(5);
    let theirs = format!(
        "seller = 'other'\n{HEADER}{}",
        event("fair", "quiz_file = 'q.csv'", "capacity = 5")
    );
    server.site.write("q.csv", "question,answer\nWho?,Me\n");
    server.apply(&theirs).succeeds();
    let fair = server.staff().get(&format!("{EDIT}?kind=event&id=fair&seller=other")).is(200).json;
    let file = format!("/v1/catalog/files/{}", text(&fair["settings"]["quiz_file"]["parts"][""]));
    let own = server.with_key(&server.member("sales", Some("default")));

    for path in [
        "/v1/catalog/listings?",
        "/v1/catalog/download?",
        &format!("{file}?"),
        &format!("{EDIT}?kind=event&id=fair&"),
    ] {
        own.get(&format!("{path}seller=other")).refused(403, "other_seller");
    }
    own.get(&file).refused(404, "unknown_file");
    own.post(EDIT, &json!({"seller": "other", "listing": fair})).refused(403, "other_seller");
    let folder = json!({"files": {"c.toml": BASE64.encode(theirs.replace("quiz_file = 'q.csv'", "").as_bytes())}});
    own.post("/v1/catalog/folder?dry_run=true", &folder).refused(403, "other_seller");
    let mut copy = with(&fair, "/id", "copy");
    copy["version"] = Value::Null;
    own.post(EDIT, &json!({"seller": "default", "listing": copy})).is(409);
    let listed = own.get("/v1/catalog/listings").is(200);
    assert_eq!(listed.list("listings").iter().map(|one| &one["id"]).collect::<Vec<_>>(), [GALA]);
}

#[test]
fn staff_order_for_an_institution_as_its_key_would() {
    let server = gala(5);
    let (school, _clerk) = (server.institution("school"), server.issue_key(&["window", "--clerk"]));
    let sales = server.with_key(&server.member("sales", None));
    let list = "name,document_type,document_number\nLi Wei,passport,E12345678\n";
    let send = |client: &Client, path: &str| {
        client.send(Method::POST, &format!("{path}?offer=gala&class=standard"), list)
    };
    let first = send(&sales, "/v1/keys/school/orders").is(200);
    let again = send(&school, "/v1/orders/bulk").is(200);
    assert_eq!([&first["status"], &again["status"]], [201, 200]);
    assert_eq!(first["order"]["order"], again["order"]["order"]);
    for name in ["window", "nobody"] {
        send(&sales, &format!("/v1/keys/{name}/orders")).refused(404, "unknown_key");
    }
}
