//! What a browser remembers for the pages, until it is closed. The server keeps none of it.

use axum::http::{HeaderMap, header};
use axum::response::Response;
use percent_encoding::percent_decode_str;

use super::frame::{Frame, order_path, segment};

/// Each order has its own, which goes only to that order's pages.
const SECRET: &str = "onsale_secret";

pub(super) fn read(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let mut pairs = lines.flat_map(|line| line.split(';')).filter_map(|pair| pair.split_once('='));
    let (_, value) = pairs.find(|(given, _)| given.trim() == name)?;
    Some(percent_decode_str(value).decode_utf8().ok()?.into_owned())
}

impl Frame {
    pub fn set_cookie(&self, response: &mut Response, path: &str, name: &str, value: &str) {
        let is_secure = self.origin().starts_with("https:");
        let (value, secure) = (segment(value), if is_secure { "; Secure" } else { "" });
        let cookie = format!("{name}={value}; Path={path}; HttpOnly; SameSite=Lax{secure}");
        response.headers_mut().append(header::SET_COOKIE, cookie.try_into().expect("it is ASCII"));
    }

    pub fn keep_secret(&self, mut response: Response, order: &str, secret: &str) -> Response {
        self.set_cookie(&mut response, &order_path(order), SECRET, secret);
        response
    }

    /// Only for showing an order. What changes one takes the secret from the page's own form, which
    /// another site cannot fill in.
    pub fn kept_secret(&self) -> Option<String> {
        read(&self.headers, SECRET)
    }

    /// Where buyers reach this server, like `https://tickets.example.org`.
    pub fn origin(&self) -> String {
        if let Some(configured) = &self.app.config.public_url {
            return configured.trim_end_matches('/').to_owned();
        }
        let is_secure =
            self.header(header::HeaderName::from_static("x-forwarded-proto")) == "https";
        let host = self.header(header::HOST).chars();
        let host: String =
            host.filter(|c| c.is_ascii_alphanumeric() || ".-_:[]".contains(*c)).collect();
        format!("{}://{host}", if is_secure { "https" } else { "http" })
    }
}
