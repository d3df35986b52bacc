//! What must hold when the crowd has gone.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;

use crate::api::{Audit, Order, Status};
use crate::play::Stage;
use crate::server::{Answer, Call, Refusal};
use crate::tally::Step;

const LOOKS_AT_ONCE: usize = 8;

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
    let deadline = tokio::time::Instant::now() + limit;
    let _ = tokio::time::timeout_at(deadline, stage.read_stock()).await;
    stage.bar.set_message("looking up every order");
    let looks = stream::iter(stage.orders.lock().keys().cloned().collect::<Vec<_>>());
    let looks = looks.map(|id| is_kept(stage, id)).buffer_unordered(LOOKS_AT_ONCE);
    let looks = looks.take_until(tokio::time::sleep_until(deadline));
    let kept = looks.fold(0, async |kept, is_kept| kept + usize::from(is_kept)).await;
    stage.bar.set_message("auditing");
    let audit = stage.server.as_staff::<Audit>(Call::post("v1/audit", json!({})));
    let audit = tokio::time::timeout(limit, audit).await;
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
        check(
            "orders",
            kept == orders,
            format!("Acknowledged orders found intact: {kept} of {orders}."),
        ),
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

/// An order that was paid must still be, unless the server names its reason for cancelling it.
async fn is_kept(stage: &Stage, id: String) -> bool {
    let look = stage.server.as_staff::<Order>(Call::get(format!("v1/orders/{id}")));
    let Ok(order) = look.await else { return false };
    let mut orders = stage.orders.lock();
    let Some(seen) = orders.get_mut(&id) else { return false };
    seen.update(&order);
    let is_released = order.status == Status::Cancelled && order.code.is_some();
    !seen.was_paid || order.status == Status::Paid || is_released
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
