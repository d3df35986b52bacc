//! Finding an order by its secret, with its number or with a name and document.

use askama::Template;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::json;

use super::fields::{Field, Typed, mark};
use super::frame::{Frame, redirect};
use super::refusals::Refused;
use super::replies::{Order, Orders};
use super::visit::Visit;

/// Each of them takes a cookie.
const MOST_FOUND: usize = 10;

#[derive(Template)]
#[template(path = "plain/find.html")]
struct FindPage<'a> {
    frame: &'a Frame,
    keys: [Field; 2],
    person: [Field; 3],
    notice: Option<String>,
}

impl<'a> FindPage<'a> {
    fn new(frame: &'a Frame, typed: &Typed) -> FindPage<'a> {
        let field =
            |name: &str, english, chinese| Field::new(typed, name, frame.say(english, chinese));
        let secret = field("secret", "Secret", "订单密码");
        FindPage {
            frame,
            keys: [
                field("order", "Order number", "订单号"),
                secret.with("required autocomplete=off autocapitalize=off spellcheck=false"),
            ],
            person: [
                field("name", "Name", "姓名"),
                field("document.type", "Document", "证件类型").among(frame.documents()),
                field("document.number", "Document number", "证件号码"),
            ],
            notice: None,
        }
    }

    fn is_by_person(&self) -> bool {
        self.person.iter().any(|field| field.error.is_some()) || !self.person[0].value.is_empty()
    }
}

/// For the address of an order whose secret this browser does not have.
pub(super) fn ask_for_secret(frame: &Frame, id: &str) -> Response {
    let mut typed = Typed::default();
    typed.set("order", id);
    frame.private(StatusCode::OK, &FindPage::new(frame, &typed))
}

/// Find my order, without JavaScript
#[utoipa::path(get, path = "/plain/find", tag = "plain",
    responses((status = 200, description = "The form.", body = String, content_type = "text/html")))]
pub(super) async fn ask(visit: Visit) -> Response {
    visit.frame.public(&FindPage::new(&visit.frame, &Typed::default()))
}

async fn search(visit: &Visit, typed: &Typed) -> Result<Vec<Order>, Refused> {
    let secret = typed.exact("secret");
    if let Some(number) = typed.given("order") {
        return Ok(vec![visit.on_order((number, secret), "", None).await?.value]);
    }
    let document =
        json!({"type": typed.get("document.type"), "number": typed.get("document.number")});
    let person = json!({"name": typed.get("name"), "document": document});
    Ok(visit.call::<Orders>("/v1/orders/find", Some(secret), Some(person)).await?.value.orders)
}

#[derive(Template)]
#[template(path = "plain/found.html")]
struct FoundPage<'a> {
    frame: &'a Frame,
    /// With their numbers.
    orders: &'a [(&'a str, &'a Order)],
}

/// Open the orders that match
#[utoipa::path(post, path = "/plain/find", tag = "plain",
    responses((status = 303, description = "To the one order."),
        (status = 200, description = "The newest ten.", body = String, content_type = "text/html")))]
pub(super) async fn find(visit: Visit, body: Body) -> Response {
    let (frame, typed) = (&visit.frame, Typed::read(body).await.unwrap_or_default());
    let found = match search(&visit, &typed).await {
        Ok(found) => found,
        Err(refused) if refused.is_passing() => return frame.refuse(&refused, Some(&typed)),
        Err(refused) => {
            let (mut page, mut about) = (FindPage::new(frame, &typed), refused.about());
            let mut message = frame.explain(&refused);
            if typed.given("order").or(typed.given("name")).is_none() {
                about = Some("order");
                message = frame
                    .say("Give this, or a name and document.", "请填写订单号，或姓名和证件。")
                    .into();
            }
            page.notice = mark(page.keys.iter_mut().chain(&mut page.person), about, message);
            return frame.private(refused.status, &page);
        }
    };
    let numbered =
        found.iter().map(|order| (order.order.as_deref().unwrap_or(typed.get("order")), order));
    let orders: Vec<_> = numbered.take(MOST_FOUND).collect();
    let response = match orders[..] {
        [(number, _)] => redirect(&frame.order_link(number, "")),
        _ => frame.private(StatusCode::OK, &FoundPage { frame, orders: &orders }),
    };
    let secret = typed.exact("secret");
    orders
        .iter()
        .fold(response, |response, (number, _)| frame.keep_secret(response, number, secret))
}
