//! Staff's accounts, what each role may do, and the log of it.

mod bounds;
mod every_route;
mod log;
mod nodes;
mod orders;
mod signing_in;
mod team;

use serde_json::{Value, json};

use crate::harness::*;

const PASSWORD: &str = "tea at the station";

fn catalog_of(seller: &str) -> String {
    format!("seller = '{seller}'\n{HEADER}{}", event(&format!("{seller}-gala"), "", "capacity = 9"))
}

fn two_sellers() -> Server {
    let server = Site::new().selling(&catalog_of("east"));
    server.apply(&catalog_of("west")).succeeds();
    server
}

fn token_of(link: &str) -> &str {
    link.trim().rsplit('/').next().unwrap()
}

impl Client {
    fn acting(&self, role: &str, seller: Option<&str>) -> Client {
        self.with_key(&self.member(role, seller))
    }

    /// Posts below `/v1/staff/`.
    fn ask(&self, route: &str, body: Value) -> Reply {
        self.post(&format!("/v1/staff/{route}"), &body)
    }

    fn me(&self) -> Reply {
        self.get("/v1/staff/me")
    }

    fn choose_password(&self, link: &str, password: &str) -> Reply {
        let choice = json!({"token": token_of(link), "password": password});
        self.anonymous().ask("choose-password", choice)
    }

    /// Adds a person who has `PASSWORD`.
    #[track_caller]
    fn hire(&self, name: &str, role: &str, seller: Option<&str>) {
        let member = json!({"name": name, "role": role, "seller": seller});
        let invited = self.staff().ask("members", member).is(201);
        self.choose_password(text(&invited["link"]), PASSWORD).is(200);
    }

    fn console(&self) -> Client {
        self.anonymous().with_header("x-console", "1")
    }

    fn try_password(&self, name: &str, password: &str) -> Reply {
        self.console().ask("sign-in", json!({"name": name, "password": password}))
    }

    /// A browser with the cookie of that sign-in, on a page that is not the console.
    fn with_cookie(&self, signed_in: &Reply) -> Client {
        let cookie = signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
        self.anonymous().with_header("cookie", &format!("other=1; {cookie}"))
    }

    #[track_caller]
    fn signed_in(&self, name: &str) -> Client {
        self.with_cookie(&self.try_password(name, PASSWORD).is(200)).console()
    }
}
