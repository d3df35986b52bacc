//! What a role must not reach by a side door.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::*;

fn member(server: &Server, role: &str) -> Client {
    server.with_key(&server.member(role, Some("default")))
}

#[test]
fn finance_and_clerks_get_no_codes_and_finance_changes_no_ticket() {
    let server = gala(5);
    let order = server.buy(&Form::new(GALA));
    let at = |what| format!("/v1/orders/{}/{what}", order.id());
    let [sales, finance, clerk] = ["sales", "finance", "clerk"].map(|role| member(&server, role));
    assert_eq!(sales.get(&at("tickets")).is(200).list("tickets").len(), 1);
    for what in ["tickets", "photo", "card"] {
        finance.get(&at(what)).refused(403, "forbidden");
        clerk.get(&at(what)).refused(403, "forbidden");
    }
    let ticket = json!({"ticket": order["tickets"][0]["ticket"]});
    finance.post(&at("reissue"), &ticket).refused(403, "forbidden");
    assert_eq!(clerk.post(&at("reissue"), &ticket).is(200)["tickets"], json!([]));
    assert_eq!(finance.post(&at("cancel"), &json!({})).is(200)["status"], "cancelled");
}

#[test]
fn sales_replace_no_key_and_revoke_no_clerks() {
    let server = gala(5);
    let (sales, window) = (member(&server, "sales"), server.issue_key(&["window", "--clerk"]));
    let issue = |name| sales.post("/v1/keys", &json!({"name": name, "role": "institution"}));
    let revoke = |name| sales.post("/v1/keys/revoke", &json!({"name": name}));
    issue("school").is(201);
    for refused in [issue("school"), issue("window"), revoke("window")] {
        refused.refused(403, "forbidden");
    }
    revoke("school").is(200);
    server.with_key(&window).order(&Form::new(GALA).with("/pay", "cash")).is(201);
}

#[test]
fn the_role_gate_gets_hashes_of_documents_only_if_the_server_says_so() {
    for (config, role, hashes) in
        [("", "gate", 0), ("", "clerk", 1), ("gate_documents_offline = true", "gate", 1)]
    {
        let server = Site::new().with_config(config).selling_gala(5);
        server.buy(&Form::new(GALA));
        let list = member(&server, role).get("/v1/gate/list?offer=gala").is(200);
        assert_eq!(list["tickets"][0]["documents"].as_array().unwrap().len(), hashes, "{role}");
    }
}

#[test]
fn a_registered_name_is_not_corrected() {
    let server = gala(5);
    let person = json!({"name": "Li Wei", "born": "1941-03-02"});
    let registered = server.staff().post("/v1/people", &person);
    let order = server.buy(&Form::new(GALA).carrying("registration", text(&registered["number"])));
    let renaming = json!({"ticket": order["tickets"][0]["ticket"], "name": "Li Wen"});
    let refused = server.staff().post(&format!("/v1/desk/orders/{}/rename", order.id()), &renaming);
    assert_mentions(&refused.refused(422, "invalid_form").body, &["registration number"]);
}

#[test]
fn a_sellers_administrator_sees_who_of_all_sellers_looked() {
    let server = gala(5);
    let order = server.buy(&Form::new(GALA));
    server.export();
    server.staff().post("/v1/desk/search", &json!({})).is(200);
    let log = member(&server, "administrator").get("/v1/staff/log").is(200);
    assert_mentions(&log.body, &["export of tickets", order.id()]);
}

#[test]
fn each_operation_has_an_id_of_its_own() {
    let description = gala(1).get("/openapi.json");
    let routes = description["paths"].as_object().unwrap().values();
    let operations = routes.flat_map(|route| route.as_object().unwrap().values());
    let mut seen = BTreeSet::new();
    let ids = operations.map(|operation: &Value| text(&operation["operationId"]));
    assert_eq!(ids.filter(|id| !seen.insert(*id)).collect::<Vec<_>>(), [""; 0]);
}
