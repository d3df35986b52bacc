//! A buyer's request for a page, and the calls to the JSON routes that it makes in their name.

use axum::Router;
use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, Request, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use onsale_engine::{Refusal, Route};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_service::Service;

use super::fields::Typed;
use super::frame::{Frame, address, segment};
use super::refusals::Refused;
use super::replies::{Offer, Order, Ride};
use crate::app::{App, Credential};
use crate::limits::Client;
use crate::problem::Problem;
use crate::routes::take_form;
use crate::trip_view::RideView;

/// What the link has decided about a request. Its calls are not counted again.
#[derive(Clone, Copy)]
pub(crate) struct Admitted {
    pub router: &'static Router,
    pub is_shed: bool,
}

pub(super) struct Visit {
    pub frame: Frame,
    client: Client,
    admitted: Admitted,
}

impl FromRequestParts<&'static App> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &&'static App) -> Result<Self, Problem> {
        let client = *parts.extensions.get().expect("each request has its client");
        let admitted = *parts.extensions.get().expect("the link has admitted it");
        Ok(Visit { frame: Frame::new(app, parts), client, admitted })
    }
}

pub(super) struct Reply<T> {
    pub value: T,
    pub is_new: bool,
    /// The seconds after which it may have changed.
    pub wait: Option<u32>,
}

async fn read<T: DeserializeOwned>(response: Response) -> Result<Reply<T>, Refused> {
    let (head, body) = response.into_parts();
    let body = body.collect().await.map(|all| all.to_bytes()).unwrap_or_default();
    let wait =
        head.headers.get(header::RETRY_AFTER).and_then(|wait| wait.to_str().ok()?.parse().ok());
    if !head.status.is_success() {
        let refused = serde_json::from_slice(&body).unwrap_or_default();
        return Err(Refused { status: head.status, wait, ..refused });
    }
    let value = serde_json::from_slice(&body).map_err(|error| {
        tracing::error!(error = error.to_string(), "a page cannot read a reply");
        Refused { status: axum::http::StatusCode::INTERNAL_SERVER_ERROR, ..Refused::default() }
    })?;
    Ok(Reply { value, is_new: head.status != axum::http::StatusCode::OK, wait })
}

impl Visit {
    /// With a body it is a POST.
    pub async fn call<T: DeserializeOwned>(
        &self,
        path: &str,
        secret: Option<&str>,
        body: Option<Value>,
    ) -> Result<Reply<T>, Refused> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = Request::builder().method(method).uri(path).extension(self.client);
        if let Some(secret) = secret {
            request = request.header(header::AUTHORIZATION, format!("Bearer {}", segment(secret)));
        }
        let body = body.map_or_else(Body::empty, |body| body.to_string().into());
        let request = request.body(body).map_err(|_| Problem::from(Refusal::UnknownOffer))?;
        // A token of staff that is typed as a secret must not work on a node that is for buyers.
        if !matches!(self.frame.app.credential(request.headers()), Credential::Secret(_)) {
            return Err(Problem::from(Refusal::UnknownOrder).into());
        }
        let mut router = self.admitted.router.clone();
        read(router.call(request).await.into_response()).await
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Refused> {
        Ok(self.call(path, None, None).await?.value)
    }

    /// `step` is empty, or like `/cancel`.
    pub async fn on_order<T: DeserializeOwned>(
        &self,
        (id, secret): (&str, &str),
        step: &str,
        body: Option<Value>,
    ) -> Result<Reply<T>, Refused> {
        self.call(&format!("/v1/orders/{}{step}", segment(id)), Some(secret), body).await
    }

    pub async fn place(&self, form: &Value) -> Result<Reply<Order>, Refused> {
        let (app, body) = (self.frame.app, Body::from(form.to_string()));
        read(take_form(app, self.client, Ok(None), self.admitted.is_shed, body).await).await
    }

    /// The offer that `named` names by its `offer`, `from`, `to` and `train`.
    pub async fn offer(&mut self, named: &Typed) -> Result<Offer, Refused> {
        let id = named.given("offer").ok_or_else(|| Problem::from(Refusal::UnknownOffer))?;
        let (from, to) = (named.get("from"), named.get("to"));
        let path = address(&format!("/v1/offers/{}", segment(id)), &[("from", from), ("to", to)]);
        let mut offer: Offer = self.get(&path).await?;
        let catalog = self.frame.turn_to(id);
        if let Some(listed) = catalog.as_ref().and_then(|catalog| catalog.offer(id))
            && let Some(run) = listed.run()
        {
            let train = named.given("train").map(Into::into);
            let route = Route { from: from.into(), to: to.into(), train };
            let (trip, legs) = listed.route(Some(&route)).map_err(Problem::from)?;
            offer.ride = trip.map(|trip| Ride::from(RideView::new(run, &trip.name, legs)));
        }
        Ok(offer)
    }
}
