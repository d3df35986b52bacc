//! Mails staff about money that went astray. The first case goes at once, and what follows is
//! gathered.

use std::collections::BTreeMap;
use std::fmt::Write;

use onsale_engine::records::EventKind;
use onsale_providers::{Mail, Mailer};

use super::deliver::Delivery;
use super::log::Happening;
use super::reader::Reader;
use super::wording::{Phrase, TEST, money};
use crate::Node;

const GATHERING_MS: i64 = 5 * 60 * 1000;
/// Of each kind, in one mail.
const MOST_LISTED: usize = 50;
const SUBJECT: Phrase = ["Payments to look at", "有款项需要关注"];
const ADVICE: Phrase = [
    "What waits for a decision is among the staff's tasks. The rest is being refunded.",
    "需要人工决定的款项已列入待办任务，其余款项将自动退还。",
];

/// None for what staff are not told.
pub(super) fn heading(kind: EventKind) -> Option<Phrase> {
    match kind {
        EventKind::LatePayment => Some(["Late, and without a place", "逾期付款且无票可出"]),
        EventKind::SecondPayment => Some(["Paid a second time", "重复付款"]),
        EventKind::WrongAmount => Some(["Wrong amount", "金额不符"]),
        EventKind::WrongCurrency => Some(["Wrong currency", "币种不符"]),
        EventKind::PaymentReturned => Some(["Taken back by the bank", "银行退回扣款"]),
        EventKind::RefundFailed => Some(["Refund failed", "退款失败"]),
        _ => None,
    }
}

impl Reader {
    /// Says whether there was anything to tell. One address that takes it is enough.
    pub async fn tell_staff(&mut self, node: &Node, mailer: &Mailer) -> bool {
        let Some(last) = self.queue.fresh.back() else { return false };
        let (id, (subject, text)) = (node.event_id(&self.seller, last), self.digest(node));
        let mut deliveries = Vec::<Delivery>::new();
        for (index, to) in mailer.staff.iter().cloned().enumerate() {
            let (id, subject, text) = (format!("{id}.{index}"), subject.clone(), text.clone());
            let sent = mailer.send(&Mail { id, to, subject, text }).await;
            // Staff's address is the operator's to correct, so its mail waits like any other.
            deliveries.push(sent.map_err(|failure| failure.error.into()).into());
        }
        self.note(node, deliveries.iter().collect());
        let now_ms = node.clock().now_ms();
        if deliveries.iter().any(|delivery| matches!(delivery, Delivery::Sent)) {
            self.queue.clear();
            self.queue.paused_until_ms = now_ms + GATHERING_MS;
        } else {
            self.queue.back_off(now_ms);
        }
        true
    }

    /// The subject and the body.
    fn digest(&self, node: &Node) -> (String, String) {
        let (language, cases) = (node.services.messaging.language, &self.queue.fresh);
        let mut by_kind = BTreeMap::<_, Vec<&Happening>>::new();
        cases.iter().for_each(|case| by_kind.entry(case.event.kind).or_default().push(case));
        let mut text = String::new();
        for (kind, cases) in by_kind {
            let heading = heading(kind).map(|heading| language.say(heading)).unwrap_or_default();
            let _ = writeln!(text, "{heading}: {}", cases.len());
            for case in cases.iter().take(MOST_LISTED) {
                let amount = case.event.amount.map(money).unwrap_or_default();
                let _ = writeln!(text, "- {} {amount} {}", case.order(&self.seller), case.at);
            }
            if let Some(next) = cases.get(MOST_LISTED) {
                let (seller, after) = (&self.seller.seller.id, next.number - 1);
                let _ = writeln!(text, "- … GET /v1/events?seller={seller}&after={after}");
            }
            text.push('\n');
        }
        let mark = if node.is_test() { language.say(TEST) } else { "" };
        let (subject, seller) = (language.say(SUBJECT), &self.seller.seller.id);
        (format!("{mark}{subject}: {} ({seller})", cases.len()), text + language.say(ADVICE))
    }
}
