//! An order, and its tickets with their codes.

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::Response;

use super::find::ask_for_secret;
use super::frame::{Frame, Paged, redirect};
use super::pay::{Way, ways_to_pay};
use super::refusals::Refused;
use super::replies::{Choices, Order, Ticket, Tickets};
use super::visit::{Reply, Visit};
use crate::routes::PathId;

/// A whole page costs more than a poll, and loading it takes the reader back to its top.
const LEAST_REFRESH_SECONDS: u32 = 5;
const LEAST_REFRESH_SECONDS_TO_PAY: u32 = 20;
const CODES_A_PAGE: usize = 4;

/// An order that this browser has the secret of.
pub(super) struct Opened {
    pub id: String,
    pub secret: String,
    pub order: Order,
    wait: Option<u32>,
}

impl Opened {
    pub async fn new(visit: &mut Visit, id: String) -> Result<Opened, Box<Response>> {
        let Some(secret) = visit.frame.kept_secret() else {
            return Err(ask_for_secret(&visit.frame, &id).into());
        };
        match visit.on_order::<Order>((&id, &secret), "", None).await {
            Ok(Reply { value: order, wait, .. }) => {
                order.tickets.first().and_then(|ticket| visit.frame.turn_to(&ticket.offer));
                Ok(Opened { id, secret, order, wait })
            }
            Err(refused) if refused.is_passing() => Err(visit.frame.refuse(&refused, None).into()),
            Err(_) => Err(ask_for_secret(&visit.frame, &id).into()),
        }
    }

    pub async fn get<T: serde::de::DeserializeOwned>(
        &self,
        visit: &Visit,
        step: &str,
    ) -> Result<T, Refused> {
        Ok(visit.on_order((&self.id, &self.secret), step, None).await?.value)
    }
}

#[derive(Template)]
#[template(path = "plain/order.html")]
struct OrderPage<'a> {
    frame: &'a Frame,
    id: &'a str,
    secret: &'a str,
    order: &'a Order,
    currency: &'a str,
    ways: Vec<Way>,
    refreshes: bool,
}

impl OrderPage<'_> {
    fn news(&self) -> Option<String> {
        let (frame, order) = (self.frame, self.order);
        let closes = order.draw.as_ref().and_then(|draw| draw.closes.as_ref());
        let told = |english, chinese| Some(frame.say(english, chinese).to_owned());
        if let Some(cause) = order.code.as_ref().and_then(|code| frame.cause(code)) {
            Some(cause.to_owned())
        } else if let Some(closes) = closes {
            let label = frame.say(
                "All entries have the same chance. The draw: ",
                "所有登记机会均等。抽签时间：",
            );
            Some(format!("{label}{}", frame.when(closes)))
        } else if let Some(place) = order.place {
            Some(format!("{}{place}", frame.say("Your place in line: ", "当前排位：")))
        } else if order.status == "queued" {
            told("Your form is stored, and will be decided shortly.", "订单已保存，稍后处理。")
        } else if order.waits_for_bank.is_some() {
            told("Your tickets are kept until the bank answers.", "银行答复前将为您保留所占的票。")
        } else if order.closing_until.is_some() {
            told(
                "The time to pay is over. We are checking whether you paid.",
                "支付时间已过，正在确认是否已付款。",
            )
        } else if order.status == "expired" {
            told("It was not paid in time.", "未在时限内支付。")
        } else {
            None
        }
    }

    fn has_codes(&self) -> bool {
        self.order.status == "paid"
            && self.order.delivery.is_none()
            && self.order.application.is_none()
    }

    fn time_left(&self, pay_by: &str) -> String {
        self.frame.span(self.frame.seconds_until(pay_by))
    }
}

/// An order, without JavaScript
///
/// Its secret comes from a cookie. It loads again by itself while the order can change.
#[utoipa::path(get, path = "/plain/order/{id}", tag = "plain", params(("id" = String, Path)),
    responses((status = 200, description = "The order, or a form that asks for its secret.", body = String, content_type = "text/html")))]
pub(super) async fn order(PathId(id): PathId, mut visit: Visit) -> Response {
    let opened = match Opened::new(&mut visit, id).await {
        Ok(opened) => opened,
        Err(response) => return *response,
    };
    let (frame, Opened { id, secret, order, wait }) = (&visit.frame, &opened);
    // It has got its number, under which the pay page leads back to it.
    if let Some(number) = order.order.as_ref().filter(|&number| number != id) {
        return frame.keep_secret(redirect(&frame.order_link(number, "")), number, secret);
    }
    let mut ways = Vec::new();
    if order.is_payable() {
        match opened.get::<Choices>(&visit, "/choices").await {
            Ok(Choices { methods }) => ways = ways_to_pay(frame, &methods),
            Err(refused) => return frame.refuse(&refused, None),
        }
    }
    let least =
        if order.is_payable() { LEAST_REFRESH_SECONDS_TO_PAY } else { LEAST_REFRESH_SECONDS };
    let refresh = order.is_open().then(|| wait.unwrap_or(0).max(least));
    let (currency, refreshes) = (&order.currency, refresh.is_some());
    let page = OrderPage { frame, id, secret, order, currency, ways, refreshes };
    let mut response = frame.private(StatusCode::OK, &page);
    response.headers_mut().extend(refresh.map(|seconds| (header::REFRESH, seconds.into())));
    response
}

#[derive(Template)]
#[template(path = "plain/tickets.html")]
struct TicketsPage<'a> {
    frame: &'a Frame,
    id: &'a str,
    currency: &'a str,
    paged: Paged<'a, Ticket>,
}

/// An order's tickets with their QR codes, to show or print
#[utoipa::path(get, path = "/plain/order/{id}/tickets", tag = "plain", params(("id" = String, Path)),
    responses((status = 200, description = "Four tickets a page.", body = String, content_type = "text/html")))]
pub(super) async fn tickets(PathId(id): PathId, mut visit: Visit) -> Response {
    let opened = match Opened::new(&mut visit, id).await {
        Ok(opened) => opened,
        Err(response) => return *response,
    };
    let frame = &visit.frame;
    match opened.get::<Tickets>(&visit, "/tickets").await {
        Ok(Tickets { currency, tickets }) => {
            let paged = Paged::new(frame, &tickets, CODES_A_PAGE);
            let page = TicketsPage { frame, id: &opened.id, currency: &currency, paged };
            frame.private(StatusCode::OK, &page)
        }
        Err(refused) => frame.refuse(&refused, None),
    }
}
