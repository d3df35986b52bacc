//! Lets staff through by what each route declares, and logs what they do.
//!
//! Only staff's requests pass here. All others go to the bare router, where a route that takes
//! `Staff` finds none.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, Method};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use onsale_node::accounts::Member;
use serde::Deserialize;
use utoipa::openapi::OpenApi;

use super::trail::Trail;
use super::{Role, Staff, not_for, session};
use crate::app::{App, Credential};
use crate::problem::Problem;

/// By method and route.
pub(crate) struct Rules(HashMap<Method, HashMap<String, Rule>>);

struct Rule {
    /// Besides administrators.
    roles: Vec<Role>,
    takes_clerks_key: bool,
}

#[derive(Deserialize)]
struct Requirement {
    staff: Option<Vec<Role>>,
    key: Option<Vec<String>>,
}

impl Rules {
    pub fn declared_in(description: &OpenApi) -> Rules {
        let mut rules = HashMap::<_, HashMap<_, _>>::new();
        for (route, item) in &description.paths.paths {
            let operations = [
                (Method::GET, &item.get),
                (Method::HEAD, &item.get),
                (Method::POST, &item.post),
                (Method::PUT, &item.put),
                (Method::PATCH, &item.patch),
                (Method::DELETE, &item.delete),
            ];
            for (method, operation) in operations {
                let Some(security) = operation.as_ref().and_then(|one| one.security.as_ref())
                else {
                    continue;
                };
                let any_of: Vec<Requirement> = serde_json::to_value(security)
                    .and_then(serde_json::from_value)
                    .expect("routes name only roles that exist");
                let takes_clerks_key = any_of.iter().any(|one| one.key.is_some());
                if let Some(roles) = any_of.into_iter().find_map(|one| one.staff) {
                    let rule = Rule { roles, takes_clerks_key };
                    rules.entry(method).or_default().insert(route.clone(), rule);
                }
            }
        }
        Rules(rules)
    }
}

pub(crate) fn guarded(app: &'static App, router: Router, rules: Rules) -> Router {
    router.route_layer(from_fn_with_state((app, Arc::new(rules)), guard))
}

fn caller(
    app: &App,
    rule: Option<&Rule>,
    method: &Method,
    headers: &HeaderMap,
) -> Option<Arc<Member>> {
    match app.credential(headers) {
        Credential::Staff(member) => Some(member),
        Credential::Key(key) if key.is_clerk && rule.is_none_or(|rule| rule.takes_clerks_key) => {
            let seller = key.seller.map(|seller| seller.id);
            Some(Arc::new(Member { name: key.name, role: Role::Clerk, seller }))
        }
        // A link cannot send a header. No other site can read what it leads to.
        _ if rule.is_some() && method.is_safe() && app.config.roles.console => {
            session::of_browser(app, headers)
        }
        _ => None,
    }
}

async fn guard(
    State((app, rules)): State<(&'static App, Arc<Rules>)>,
    route: MatchedPath,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let method = request.method().clone();
    let rule = rules.0.get(&method).and_then(|routes| routes.get(route.as_str()));
    let member = caller(app, rule, &method, request.headers());
    // Whoever signs in is not yet who they will be, and that route logs itself.
    let is_entrance = rule.is_none() && route.as_str().starts_with("/v1/staff/");
    let Some(member) = member.filter(|_| !is_entrance) else { return Ok(next.run(request).await) };
    let role = member.role;
    let trail = Arc::new(Trail::new(app, member, route.as_str(), request.uri().path()));
    let is_allowed = match rule {
        Some(rule) => role == Role::Administrator || rule.roles.contains(&role),
        // Having been shown an application must not be enough to change it.
        None => role != Role::Reviewer || method.is_safe(),
    };
    let response = match is_allowed {
        false => not_for(role).into_response(),
        true => {
            if rule.is_some() {
                request.extensions_mut().insert(Staff(trail.clone()));
            }
            trail.follow(next.run(request)).await
        }
    };
    trail.finish(&method, response.status()).await?;
    Ok(response)
}
