//! What needs a person.

use super::*;

fn conflicts(client: &Client) -> Vec<String> {
    let tasks = client.get("/v1/desk/tasks").is(200);
    tasks.list("trip_conflicts").iter().map(|one| text(&one["order"]).to_owned()).collect()
}

#[test]
fn overlapping_journeys_are_listed_until_they_are_settled() {
    let server = Site::new().start();
    open_two_railways(&server);
    server.run(&["pause", "east"]).succeeds();
    let east = server.queue(&Form::ride(&run("K3").replace("rail", "east"), "A", "D").for_mei());
    let own = server.buy(&Form::ride(&run("G1"), "A", "D").for_mei());
    server.run(&["resume", "east"]).succeeds();
    wait_until("both are listed", || conflicts(&server.staff()).len() == 2);

    let sales = as_role(&server, "sales");
    assert_eq!(conflicts(&sales), [own.id()]);
    assert!(conflicts(&as_role(&server, "reviewer")).is_empty());
    let settled = at_desk(&sales, &own, "settle-conflict", json!({})).is(200);
    assert_eq!(
        (&settled["status"], &settled["flags"]),
        (&json!("paid"), &json!(["trip_conflict"]))
    );
    assert_eq!(conflicts(&server.staff()), [east.id()]);
    server.passes_audit();
}

#[test]
fn money_tasks_come_up_to_a_limit() {
    let server = gala(9);
    let clerk = server.clerk();
    for _ in 0..3 {
        let order = clerk.hold(&Form::new(GALA));
        clerk
            .post(&format!("/v1/orders/{}/confirm", order.id()), &json!({"method": "cash"}))
            .is(200);
        server.staff().cancel(&order).is(200);
    }
    let count =
        |query| server.staff().get(&format!("/v1/tasks{query}")).is(200).list("tasks").len();
    assert_eq!([count(""), count("?limit=2")], [3, 2]);
    server.staff().get("/v1/tasks?limit=0").refused(422, "invalid_form");
}

#[test]
fn applications_in_review_are_counted_for_those_who_review() {
    let site = Site::new();
    site.write("posts.csv", "id,name\ntax,Tax officer\nport,Port inspector\n");
    let server = site.selling(&format!(
        "{HEADER}[[exam]]\nid = 'civil'\nname = 'Civil service'\nstarts = '2030-04-01T09:00'\n\
         sale_closes = '2030-03-04T06:00'\nreview_closes = '2030-03-08T06:00'\n\
         payment_closes = '2030-03-10T06:00'\nposts = 'posts.csv'\nfee = '60.00'"
    ));
    let reviews = |role| as_role(&server, role).get("/v1/desk/tasks").is(200)["reviews"].clone();
    assert_eq!(reviews("reviewer"), json!([]));
    for post in ["civil.tax", "civil.port"] {
        server.order(&Form::new(post).with("/class", "post")).is(201);
    }
    assert_eq!(reviews("reviewer")[0]["applications"], 2);
    assert_eq!(reviews("sales"), json!([]));
}
