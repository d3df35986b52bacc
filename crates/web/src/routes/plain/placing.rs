//! The review that gives a form its id, secret and time mark, and the sending of it.

use askama::Template;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::values::{Amount, Currency};

use super::cookies;
use super::fields::Typed;
use super::form::{FormPage, needs_script};
use super::frame::{Frame, redirect};
use super::refusals::Refused;
use super::replies::{Class, Offer, Order};
use super::visit::{Reply, Visit};
use crate::form::FormBody;
use crate::wire::{LocalTime, parse_json};

const REVIEW: &str = "/plain/review";
const SEED: &str = "onsale_forms";
/// Without those that are easily mistaken for each other.
const SECRET_LETTERS: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";

/// A browser's own randomness. A form's id and secret follow from it and from what is ordered, so
/// going back and reviewing the same form again leads to the same order.
struct Seed {
    key: [u8; 32],
    /// It rises when the buyer asks for one more order like an earlier one.
    round: u32,
}

impl Seed {
    fn of(frame: &Frame) -> Seed {
        let kept = cookies::read(&frame.headers, SEED).and_then(|text| {
            let (key, round) = text.split_once('-')?;
            Some(Seed { key: hex::decode(key).ok()?.try_into().ok()?, round: round.parse().ok()? })
        });
        kept.unwrap_or_else(|| {
            let mut key = [0; 32];
            aws_lc_rs::rand::fill(&mut key).expect("the system has randomness");
            Seed { key, round: 0 }
        })
    }

    fn stamp(&self, typed: &mut Typed) {
        let hash =
            blake3::keyed_hash(&self.key, format!("{} {}", self.round, typed.order()).as_bytes());
        let (id, secret) = hash.as_bytes().split_at(16);
        let letter =
            |byte: &u8| char::from(SECRET_LETTERS[usize::from(*byte) % SECRET_LETTERS.len()]);
        let groups = secret.chunks(4).take(3).map(|group| group.iter().map(letter).collect());
        typed.set("form_id", hex::encode(id));
        typed.set("secret", groups.collect::<Vec<String>>().join("-"));
        typed.set("round", self.round.to_string());
    }

    fn keep(&self, frame: &Frame, mut response: Response) -> Response {
        let text = format!("{}-{}", hex::encode(self.key), self.round);
        frame.set_cookie(&mut response, REVIEW, SEED, &text);
        response
    }
}

fn mark_time(frame: &Frame, typed: &mut Typed) {
    typed.set("issued_at", LocalTime::utc(frame.app.node.clock().now()).text());
}

#[derive(Template)]
#[template(path = "plain/review.html")]
struct ReviewPage<'a> {
    frame: &'a Frame,
    offer: &'a Offer,
    typed: &'a Typed,
    notice: Option<String>,
}

struct Line<'a> {
    name: &'a str,
    document: &'a str,
    fare: &'a str,
    price: &'a str,
}

impl ReviewPage<'_> {
    fn class(&self) -> Option<&Class> {
        self.offer.classes.iter().find(|class| class.id == self.typed.get("class"))
    }

    fn lines(&self) -> Vec<Line<'_>> {
        let lines = (0..self.typed.people()).map(|index| {
            let own = |field| self.typed.of_person(index, field).unwrap_or_default();
            let fare = own("fare");
            let price = self.class().map_or("", |c| c.fares.get(fare).unwrap_or(&c.price).as_str());
            Line { name: own("name"), document: own("document.number"), fare, price }
        });
        lines.collect()
    }

    /// The booking fee and the total, at the prices that the offer shows.
    fn sums(&self) -> Option<(String, String)> {
        let (currency, lines) = (Currency::from_code(&self.offer.currency)?, self.lines());
        let amount = |text: &str| currency.parse(text).ok();
        let tickets: Amount = lines.iter().map(|line| amount(line.price)).sum::<Option<_>>()?;
        let fees = amount(&self.offer.booking_fee)?
            + amount(&self.offer.ticket_fee)?.scaled(lines.len() as u32, 1);
        let fees = if tickets > Amount::ZERO { fees } else { Amount::ZERO };
        Some((currency.format(fees).to_string(), currency.format(tickets + fees).to_string()))
    }
}

/// The checks that the JSON route starts with, so that a slip shows before the review.
fn check(frame: &Frame, typed: &Typed) -> Result<(), Refused> {
    let text = typed.form(frame).to_string();
    parse_json::<FormBody>(text.as_bytes())?.check(frame.app, None)?;
    Ok(())
}

/// Review a form, or change its number of people
#[utoipa::path(post, path = "/plain/review", tag = "plain",
    responses((status = 200, description = "The form with its id, secret and time mark.", body = String, content_type = "text/html")))]
pub(super) async fn review(mut visit: Visit, body: Body) -> Response {
    let mut typed = match Typed::read(body).await {
        Ok(typed) => typed,
        Err(refused) => return visit.frame.refuse(&refused, None),
    };
    let (offer, frame) = (visit.offer(&typed).await, &visit.frame);
    let offer = match offer {
        Ok(offer) => offer,
        Err(refused) => return frame.refuse(&refused, Some(&typed)),
    };
    if let Some(barred) = needs_script(frame, &offer) {
        return barred;
    }
    let mut seed = Seed::of(frame);
    match &*typed.take("do") {
        "edit" => return frame.private(StatusCode::OK, &FormPage::new(frame, &offer, &typed)),
        step @ ("add" | "remove") => {
            let people = if step == "add" { typed.people() + 1 } else { typed.people() - 1 };
            typed.set("people", people.to_string());
            return FormPage::new(frame, &offer, &typed).at_last_person();
        }
        // It counts from the form's round, so that a reload asks for nothing more.
        "again" => seed.round = typed.get("round").parse().unwrap_or(0u32).wrapping_add(1),
        _ => {}
    }
    seed.stamp(&mut typed);
    mark_time(frame, &mut typed);
    if let Err(refused) = check(frame, &typed) {
        return FormPage::new(frame, &offer, &typed).refuse(&refused);
    }
    let page = ReviewPage { frame, offer: &offer, typed: &typed, notice: None };
    seed.keep(frame, frame.private(StatusCode::OK, &page))
}

#[derive(Template)]
#[template(path = "plain/resent.html")]
struct ResentPage<'a> {
    frame: &'a Frame,
    /// `None` if the form's secret no longer opens it.
    order: Option<&'a Order>,
    id: &'a str,
    typed: &'a Typed,
}

/// Send a reviewed form
///
/// It is decided as by `POST /v1/orders`. The order's secret goes into a cookie for its pages.
#[utoipa::path(post, path = "/plain/place", tag = "plain",
    responses((status = 303, description = "To the order."),
        (status = 200, description = "It made an order before, which is paid or over.", body = String, content_type = "text/html")))]
pub(super) async fn place(mut visit: Visit, body: Body) -> Response {
    let mut typed = match Typed::read(body).await {
        Ok(typed) => typed,
        Err(refused) => return visit.frame.refuse(&refused, None),
    };
    let (form_id, secret) = (typed.get("form_id").to_owned(), typed.get("secret").to_owned());
    let placed = match visit.place(&typed.form(&visit.frame)).await {
        // The same form in the other language.
        Err(refused) if &*refused.code == "form_reused" => {
            visit.on_order((&form_id, &secret), "", None).await
        }
        placed => placed,
    };
    mark_time(&visit.frame, &mut typed);
    let refused = match placed {
        Ok(Reply { value: order, is_new, .. }) => {
            visit.frame.turn_to(typed.get("offer"));
            let (frame, id) = (&visit.frame, order.order.as_ref().unwrap_or(&form_id));
            let response = if is_new || order.is_open() {
                redirect(&frame.order_link(id, ""))
            } else {
                frame.private(
                    StatusCode::OK,
                    &ResentPage { frame, order: Some(&order), id, typed: &typed },
                )
            };
            return frame.keep_secret(response, id, &secret);
        }
        Err(refused) if &*refused.code == "unknown_order" => {
            visit.frame.turn_to(typed.get("offer"));
            let page = ResentPage { frame: &visit.frame, order: None, id: &form_id, typed: &typed };
            return visit.frame.private(StatusCode::OK, &page);
        }
        Err(refused) if refused.is_passing() => return visit.frame.refuse(&refused, Some(&typed)),
        Err(refused) => refused,
    };
    let (offer, frame) = (visit.offer(&typed).await, &visit.frame);
    let Ok(offer) = offer else { return frame.refuse(&refused, None) };
    if matches!(&*refused.code, "not_on_sale" | "form_expired") {
        let notice = Some(frame.explain(&refused));
        return frame
            .private(refused.status, &ReviewPage { frame, offer: &offer, typed: &typed, notice });
    }
    needs_script(frame, &offer)
        .unwrap_or_else(|| FormPage::new(frame, &offer, &typed).refuse(&refused))
}
