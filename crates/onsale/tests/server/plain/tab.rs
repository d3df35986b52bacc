//! As much of a browser as pages without scripts need: cookies, redirects and hidden fields.

use std::cell::RefCell;
use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::blocking::RequestBuilder;
use reqwest::redirect::Policy;

use crate::harness::*;

pub struct Tab {
    origin: String,
    http: reqwest::blocking::Client,
    /// By path.
    cookies: RefCell<BTreeMap<String, String>>,
}

pub struct Page {
    pub address: String,
    pub reply: Reply,
}

impl Tab {
    pub fn on(server: &Server) -> Tab {
        let http = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
        let http = http.redirect(Policy::none()).timeout(PATIENCE).build().unwrap();
        Tab { origin: server.url(""), http, cookies: RefCell::default() }
    }

    pub fn open(&self, address: &str) -> Page {
        self.send(address, self.http.get(format!("{}{address}", self.origin)))
    }

    /// Sends the hidden fields of `page`, and `typed`.
    pub fn submit(&self, page: &Page, address: &str, typed: &[(&str, &str)]) -> Page {
        let mut fields = page.hidden();
        fields.extend(typed.iter().map(|&(name, value)| (name, value.to_owned())));
        let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let pairs =
            fields.iter().map(|(name, value)| format!("{}={}", encode(name), encode(value)));
        let body = pairs.collect::<Vec<_>>().join("&");
        self.send(address, self.http.post(format!("{}{address}", self.origin)).body(body))
    }

    fn send(&self, address: &str, mut request: RequestBuilder) -> Page {
        for (_, cookie) in
            self.cookies.borrow().iter().filter(|(path, _)| address.starts_with(*path))
        {
            request = request.header("cookie", cookie);
        }
        let response = request.send().unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        for line in headers.get_all("set-cookie") {
            let (cookie, rest) = line.to_str().unwrap().split_once("; Path=").unwrap();
            let (path, attributes) = rest.split_once("; ").unwrap();
            assert_eq!(attributes, "HttpOnly; SameSite=Lax");
            self.cookies.borrow_mut().insert(path.to_owned(), cookie.to_owned());
        }
        if let Some(onward) = headers.get("location") {
            return self.open(onward.to_str().unwrap());
        }
        let body = response.text().unwrap();
        assert!(body.len() < 30_000 && !body.contains("<script"), "{address}: {body}");
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("script-src"));
        let reply = Reply { status, headers, body, json: Default::default() };
        Page { address: address.to_owned(), reply }
    }
}

impl Page {
    pub fn hidden(&self) -> BTreeMap<&str, String> {
        let inputs = self.reply.body.split("<input type=\"hidden\" name=\"").skip(1);
        let fields = inputs.map(|input| {
            let (name, rest) = input.split_once("\" value=\"").unwrap();
            (name, rest.split('"').next().unwrap().replace("&#60;", "<").replace("&#62;", ">"))
        });
        fields.collect()
    }

    #[track_caller]
    pub fn says(self, status: u16, words: &[&str]) -> Page {
        let main = self.reply.body.split_once("</style>").unwrap().1;
        assert_eq!(self.reply.status, status, "{main}");
        assert_mentions(main, words);
        self
    }

    pub fn header(&self, name: &str) -> &str {
        self.reply.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// Of an order's page: the address of a step like `/pay`.
    pub fn step(&self, step: &str) -> String {
        format!("{}{step}", self.address.split('?').next().unwrap())
    }
}
