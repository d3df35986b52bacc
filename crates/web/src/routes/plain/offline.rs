//! The order form as one file, which is saved beforehand and sends itself when the sale opens.

use std::sync::LazyLock;

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::Response;
use serde_json::json;

use super::form::barred;
use super::frame::Frame;
use super::pay::ways_to_pay;
use super::visit::Visit;
use crate::routes::page::{Inline, shorten, shrink_script};

macro_rules! scripts {
    ($($path:literal),*) => { concat!($(include_str!(concat!("../../../", $path, ".js"))),*) };
}

/// The main page's parts and words, and then its own. `browser/tsconfig.offline.json` lists them too.
static SCRIPT: LazyLock<Inline> = LazyLock::new(|| {
    let source = scripts!(
        "page/elements",
        "page/state",
        "page/words",
        "page/refusals",
        "page/refusals/words",
        "page/fields",
        "offline/saved",
        "offline/sending",
        "offline/form",
        "offline/order",
        "offline/main"
    );
    Inline::strict(&shorten(&[shrink_script(source)])[0])
});

#[derive(Template)]
#[template(path = "plain/offline.html")]
struct File<'a> {
    frame: &'a Frame,
    title: &'a str,
    policy: String,
    /// JSON that cannot end its element.
    data: String,
    script: &'a str,
}

/// Download the offline form
///
/// One HTML file with this server's address and the offer in it. It has no form id or secret.
#[utoipa::path(get, path = "/offline", tag = "plain",
    params(("offer" = String, Query), ("from" = Option<String>, Query), ("to" = Option<String>, Query),
        ("train" = Option<String>, Query)),
    responses((status = 200, description = "The file.", body = String, content_type = "text/html"),
        (status = 409, description = "The offer has a door that a saved form cannot pass.", body = String, content_type = "text/html")))]
pub(super) async fn offline(mut visit: Visit) -> Response {
    let named = visit.frame.query.clone();
    let (offer, frame) = (visit.offer(&named).await, &visit.frame);
    let offer = match offer {
        Ok(offer) => offer,
        Err(refused) => return frame.refuse(&refused, None),
    };
    let consequence = frame.say(
        "A saved form cannot do that, so it has to be ordered on the main page.",
        "离线表单无法完成这一步，请在完整版页面下单。",
    );
    if let Some(barred) = barred(frame, &offer, StatusCode::CONFLICT, consequence) {
        return barred;
    }
    let (server, support) = (frame.origin(), frame.only_shop().and_then(|shop| shop.support));
    let data = json!({
        "server": server, "seller": frame.name(), "support": support, "offer": offer,
        "ways": ways_to_pay(frame, &offer.methods),
    });
    let policy = format!(
        "default-src 'none'; style-src {}; script-src {}; img-src data:; connect-src {server}; \
         base-uri 'none'; form-action 'none'",
        super::STYLE.source,
        SCRIPT.source
    );
    let data = data.to_string().replace('<', "\\u003c");
    let mut response =
        frame.public(&File { frame, title: &offer.name, policy, data, script: &SCRIPT.text });
    let name = offer.offer.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let saving = format!("attachment; filename=\"form-{name}.html\"");
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_DISPOSITION, saving.try_into().expect("it is ASCII"));
    // The file has its own, which stays with it.
    headers.remove(header::CONTENT_SECURITY_POLICY);
    response
}
