//! Walks the API's description, so that a new route is covered without anyone thinking of it.

use reqwest::Method;

use super::*;

const ROLES: [&str; 6] = ["administrator", "sales", "finance", "reviewer", "clerk", "gate"];

/// Below `/v1/`. Each is open to anyone, or checks a secret, a token or a signature of its own.
const UNDECLARED: &str = "\
    connections draws/{id} draws/{id}/record exams/{id} exams/{id}/photos exams/{id}/posts \
    identities/displace identities/verify journeys listings notices/{provider} \
    notices/{provider}/{seller} offers/{id} offers/{id}/quiz offers/{id}/seat-map \
    offers/{id}/seats orders orders/find orders/{id} orders/{id}/cancel orders/{id}/cancel/quote \
    orders/{id}/card orders/{id}/change orders/{id}/change/cancel orders/{id}/change/quote \
    orders/{id}/choices orders/{id}/confirm orders/{id}/correct orders/{id}/erase \
    orders/{id}/invoice orders/{id}/photo orders/{id}/proof orders/{id}/receipts orders/{id}/reissue \
    orders/{id}/tickets orders/{id}/watch payments/{payment}/checkout phones/send-code \
    phones/verify proof-key recoveries recoveries/finish rooms/{id}/join rooms/{id}/turn \
    staff/choose-password staff/set-up staff/sign-in staff/welcome stops \
    test/payments/{payment}/succeed time";

struct Route {
    method: Method,
    path: String,
    security: Option<Vec<Value>>,
}

impl Route {
    fn all(server: &Client) -> Vec<Route> {
        let description = server.get("/openapi.json");
        let paths = description["paths"].as_object().unwrap().iter();
        let each = paths.flat_map(|(path, operations)| {
            operations.as_object().unwrap().iter().map(|(method, operation)| Route {
                method: method.to_uppercase().parse().unwrap(),
                path: path.clone(),
                security: operation["security"].as_array().cloned(),
            })
        });
        each.collect()
    }

    /// Besides administrators. None if it is not for staff.
    fn roles(&self) -> Option<&Vec<Value>> {
        self.security.iter().flatten().find_map(|one| one["staff"].as_array())
    }

    fn name(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    fn with_ids(&self, id: &str) -> String {
        let parts = self.path.split('/').map(|part| if part.starts_with('{') { id } else { part });
        parts.collect::<Vec<_>>().join("/")
    }

    fn probe(&self, caller: &Client) -> Reply {
        caller.send(self.method.clone(), &self.with_ids("nothing"), "{broken")
    }
}

#[test]
fn only_the_buyers_routes_declare_no_security() {
    let routes = Route::all(&Site::new().start());
    let open = routes.iter().filter(|route| route.security.is_none());
    let mut open: Vec<_> = open.filter_map(|route| route.path.strip_prefix("/v1/")).collect();
    open.dedup();
    assert_eq!(open, UNDECLARED.split(' ').collect::<Vec<_>>());
    for route in &routes {
        let for_others = |one: &Value| one["key"].is_array() || one["shop"].is_array();
        let is_for_others = route.security.iter().flatten().all(for_others);
        assert!(is_for_others || route.roles().is_some(), "{}", route.name());
    }
}

#[test]
fn each_staff_route_admits_exactly_the_roles_that_it_declares() {
    let server = gala(5);
    let members = ROLES.map(|role| (role, server.acting(role, None)));
    let (school, clerks_key) = (server.institution("school"), server.clerk());
    server.hire("ann", "administrator", None);
    let page = server.with_cookie(&server.try_password("ann", PASSWORD));
    let made_up = server.with_key(&format!("osa_{}", "0".repeat(48)));
    for route in Route::all(&server) {
        let (Some(roles), name) = (route.roles(), route.name()) else { continue };
        for stranger in [&server.anonymous(), &server.console(), &server, &school, &made_up] {
            assert_eq!(route.probe(stranger).status, 401, "{name}");
        }
        assert_eq!(route.probe(&page).status == 401, route.method != Method::GET, "{name}");
        let takes_key = route.security.iter().flatten().any(|one| one["key"].is_array());
        assert_eq!(route.probe(&clerks_key).status != 401, takes_key, "{name}");
        for (role, member) in &members {
            let (reply, may) = (route.probe(member), roles.contains(&json!(role)));
            assert!(reply.status != 401 && reply.status < 500, "{role}, {name}: {}", reply.body);
            let is_admitted = reply["code"] != "forbidden";
            assert_eq!(is_admitted, may || *role == "administrator", "{role}, {name}");
        }
    }
}

/// For the routes that check their body before they look at whose thing it is.
fn sound_body(path: &str) -> Value {
    match path.rsplit('/').next().unwrap() {
        "confirm" => json!({"method": "cash"}),
        "review" => json!({"verdict": "approve"}),
        _ => json!({}),
    }
}

#[test]
fn no_route_shows_or_changes_anything_of_another_seller() {
    let server = two_sellers();
    let order = server.buy(&Form::new("west-gala").for_mei());
    server.issue_key(&["west-school", "--seller", "west"]);
    server.hire("west-clerk", "clerk", Some("west"));
    let state = || {
        let lists =
            ["/v1/keys", "/v1/staff/members", "/v1/offers/west-gala", "/v1/events?seller=west"];
        (server.refresh(&order).body, lists.map(|path| server.staff().get(path).is(200).body))
    };
    let (east, own) = (server.acting("administrator", Some("east")), server.staff());
    let before = state();
    let mut shown_to_own = 0;
    for route in Route::all(&server) {
        let on_order = route.path.contains("/orders/{id}") && !route.path.contains("/shop/");
        // The log has the ids that this very walk has tried.
        if route.roles().is_none() && !on_order || route.path == "/v1/staff/log" {
            continue;
        }
        let id = match &route.path {
            _ if on_order => order.id(),
            path if path.contains("/members/") => "west-clerk",
            path if path.contains("/keys/") => "west-school",
            path if path.contains("/batches/") => "1",
            _ => "west-gala",
        };
        let is_wests = |reply: &Reply| {
            let marks = ["west", order.id(), "MEI12345"];
            reply.status < 300 && marks.iter().any(|mark| reply.body.contains(mark))
        };
        let queries = ["", "?seller=west", "?offer=west-gala", "?seller=west&id=west-gala"];
        let bodies = [
            sound_body(&route.path),
            json!({"seller": "west", "name": "west-school"}),
            json!({"seller": "west", "kind": "refunds"}),
        ];
        for (query, body) in queries.iter().flat_map(|query| bodies.iter().map(move |b| (query, b)))
        {
            let path = route.with_ids(id) + query;
            let reply = east.send(route.method.clone(), &path, body.to_string());
            let is_refused = (400..500).contains(&reply.status);
            assert!(is_refused || !route.path.contains('{'), "{path}: {}", reply.body);
            assert!(!is_wests(&reply), "{path}: {}", reply.body);
            if route.method == Method::GET {
                shown_to_own += usize::from(is_wests(&own.get(&path)));
            }
        }
    }
    assert!(shown_to_own >= 5, "{shown_to_own}");
    assert_eq!(state(), before);
}
