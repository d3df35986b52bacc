//! What must hold when the crowd has gone.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use crate::api::{Audit, Order, Status};
use crate::play::Stage;
use crate::server::{Answer, Call, Refusal};
use crate::tally::Step;

const LOOKS_AT_ONCE: usize = 8;
const LOSSES_NAMED: usize = 3;

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub passed: bool,
    pub detail: String,
}

pub struct Closing {
    pub seconds: f64,
    pub checks: Vec<Check>,
    pub audit: Option<Audit>,
}

pub async fn close(stage: &Stage, ending: Result<(), String>) -> Closing {
    let seconds = stage.tally.lock().second();
    // A server that has stopped answering must not keep the report from being written.
    let limit = Duration::from_secs(stage.options.time_limit.max(60));
    let deadline = Instant::now() + limit;
    let _ = timeout_at(deadline, stage.read_stock()).await;
    stage.bar.set_message("looking up every order");
    let orders_check = orders_check(stage, deadline).await;
    stage.bar.set_message("auditing");
    let audit = stage.server.as_staff::<Audit>(Call::post("v1/audit", json!({})));
    let audit = timeout(limit, audit).await;
    let audit = audit.unwrap_or_else(|_| Err(Refusal::own("timed_out", "raise --time-limit")));
    stage.bar.finish_and_clear();

    let (tally, orders) = (stage.tally.lock(), stage.orders.lock().len());
    let (payments, failed, doubled) = (tally.payments, tally.failed_payments, tally.doubled_forms);
    let refusals = tally.refusals.iter().filter(|((step, _), _)| *step != Step::Browse);
    let commonest = refusals.max_by_key(|(_, count)| **count).map_or("none", |((_, code), _)| code);
    let played = ending.and_then(|()| match orders {
        0 => Err(format!("No form was accepted; the commonest refusal was {commonest}.")),
        _ => Ok(()),
    });
    let checks = vec![
        check(
            "played",
            played.is_ok(),
            played.err().unwrap_or("The crowd played to the end.".into()),
        ),
        orders_check,
        check(
            "resends",
            doubled == 0,
            format!("Resent forms that made a second order: {doubled}."),
        ),
        check(
            "payments",
            failed == 0,
            format!("Holders' payments that failed: {failed} of {payments}."),
        ),
        audit_check(&audit),
    ];
    Closing { seconds, checks, audit: audit.ok() }
}

fn check(name: &'static str, passed: bool, detail: String) -> Check {
    Check { name, passed, detail }
}

async fn orders_check(stage: &Stage, deadline: Instant) -> Check {
    let ids: Vec<_> = stage.orders.lock().keys().cloned().collect();
    let looks = stream::iter(&ids).map(|id| look_up(stage, id)).buffer_unordered(LOOKS_AT_ONCE);
    let looks: Vec<_> = looks.take_until(sleep_until(deadline)).collect().await;
    let kept = looks.iter().filter(|look| look.is_ok()).count();
    let mut detail = format!("Acknowledged orders found intact: {kept} of {}.", ids.len());
    if looks.len() < ids.len() {
        detail += " There was no time to look for all; raise --time-limit.";
    }
    detail.extend(looks.into_iter().filter_map(Result::err).take(LOSSES_NAMED));
    check("orders", kept == ids.len(), detail)
}

/// An order that was paid must still be, unless the server names its reason for cancelling it.
async fn look_up(stage: &Stage, id: &str) -> Result<(), String> {
    let order = stage.server.as_staff(Call::get(format!("v1/orders/{id}"))).await;
    let order: Order = order.map_err(|refusal| format!(" {id}: {refusal}."))?;
    let mut orders = stage.orders.lock();
    let seen = orders.get_mut(id).expect("no order leaves the books");
    seen.update(&order);
    let is_released = order.status == Status::Cancelled && order.code.is_some();
    if seen.was_paid && order.status != Status::Paid && !is_released {
        return Err(format!(" {id} was paid, and no longer is."));
    }
    Ok(())
}

fn audit_check(audit: &Answer<Audit>) -> Check {
    let detail = match audit {
        Ok(audit) => {
            let faults: u64 = audit.sellers.iter().map(|seller| seller.faults).sum();
            format!("Faults found by the audit of stock and money: {faults}.")
        }
        Err(refusal) => format!("The audit could not be run: {refusal}."),
    };
    check("audit", audit.as_ref().is_ok_and(|audit| audit.passed), detail)
}
