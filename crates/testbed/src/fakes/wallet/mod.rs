//! What the fakes of Alipay and WeChat Pay share, so that one story can be told of both.

pub(crate) mod books;
mod keys;

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;

pub use books::{Books, Fault, Refund, Trade};
pub use keys::{MERCHANT_KEY, PROVIDER_KEY, RsaKey};

use super::{Request, Response, serve};

pub trait Wallet {
    fn service(&self) -> &Service;

    /// The keys of its table in the server's configuration.
    fn config(&self) -> String;

    /// A buyer takes a checkout's `url`, `qr` or `jsapi` to the wallet. Gives the trade's id.
    fn scan(&self, checkout: &Value) -> Result<String, &'static str>;

    /// The notice of a trade or a refund as it stands, with some fields replaced before signing.
    fn notice_with(&self, id: &str, changes: &Value, key: &RsaKey) -> Notice;

    /// Nothing is sent unasked: a test delivers it, late, twice or never.
    fn notice(&self, id: &str) -> Notice {
        self.notice_with(id, &Value::Null, &PROVIDER_KEY)
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.service().books.lock().unwrap()
    }
}

pub struct Service {
    pub url: String,
    books: Arc<Mutex<Books>>,
}

#[derive(Clone, Debug)]
pub struct Notice {
    /// As the merchant named it.
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Service {
    pub(crate) fn start(answer: fn(&mut Books, &Request) -> Response) -> Service {
        let books = Arc::<Mutex<Books>>::default();
        let shared = books.clone();
        Service { url: serve(move |request| answer(&mut shared.lock().unwrap(), &request)), books }
    }
}

pub(crate) fn changed(mut fields: Value, changes: &Value) -> Value {
    for (name, value) in changes.as_object().into_iter().flatten() {
        fields[name] = value.clone();
    }
    fields
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The fields of an address's query.
pub(crate) fn query_of(url: &str) -> std::collections::BTreeMap<String, String> {
    let query = url.split_once('?').unwrap_or_default().1;
    serde_urlencoded::from_str(query.split('#').next().unwrap_or_default()).unwrap_or_default()
}

pub(crate) fn bad_gateway() -> Response {
    Response::new(502, "<html>Bad Gateway</html>")
}
