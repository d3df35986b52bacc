//! What buyers read. It is made of the catalog, the order's record and staff's remarks, and never
//! of what a form's sender typed, so a form cannot carry words to a stranger.

mod topics;
mod trips;

use onsale_engine::records::{End, Method, RefundReason, Status, Ticket, Why};
use onsale_engine::values::{Amount, Currency, Time, Zone};
use onsale_providers::SmsMessage;

pub(super) use self::topics::Topic;
use self::trips::{local, places, ticket_line, trips};
use crate::{Language, OpenOrder};

/// In English and in Chinese.
pub(super) type Phrase = [&'static str; 2];

impl Language {
    pub fn say(self, [english, chinese]: Phrase) -> &'static str {
        if self == Language::Chinese { chinese } else { english }
    }
}

const REFUND_DUE: Phrase = [" {amount} is still to be refunded.", "尚有{amount}将退还给您。"];
const CASH_DUE: Phrase = [" Cash is paid out at the counter.", "现金请到柜台领取。"];
const DIFFERENCE: Phrase =
    [" The other {refund} that you prepaid goes back to you.", "预付款的差额{refund}将退还给您。"];
const PREPAYMENT: Phrase =
    [" The {refund} that you prepaid goes back to you.", "预付款{refund}将全额退还。"];
const FREE_REFUND: Phrase =
    [" Until {deadline} you can have a refund without a fee.", "{deadline}前可免费退票。"];
const CHOOSE_AGAIN: Phrase =
    [" You can choose another post until {deadline}.", "您可在{deadline}前改报其他职位。"];
const FIND: Phrase = [
    "Find the order with a name, that person's document and the secret that you chose.",
    "凭姓名、证件号码和下单时设置的密码可查询订单。",
];
const NOT_YOU: Phrase =
    ["If you did not order this, you need do nothing.", "如非本人操作，请忽略本邮件。"];
pub(super) const TEST: Phrase = ["[TEST] ", "[测试] "];

pub(super) struct Words {
    language: Language,
    subject: String,
    /// Its `text` is the news alone.
    facts: SmsMessage,
    tickets: Vec<String>,
    /// What staff have written, as a paragraph.
    remark: String,
    site: String,
}

pub(super) fn money((amount, currency): (Amount, Currency)) -> String {
    format!("{} {}", currency.format(amount), currency.code())
}

/// A sentence that only some of a topic's messages have, with the deadline that it names.
fn addition(topic: Topic, open: &OpenOrder, main: &Ticket, now: Time) -> Option<(Phrase, Time)> {
    let OpenOrder { order, catalog, .. } = open;
    let (phrase, until) = match topic {
        Topic::PostCancelled => {
            (CHOOSE_AGAIN, catalog.exam(&order.application()?.exam)?.rechoosing_closes)
        }
        Topic::Retimed | Topic::Reseated | Topic::TicketsCancelled => {
            let upset = main.extra().upset.filter(|_| order.status == Status::Paid)?;
            let (offer, legs) = catalog.locate(main).filter(|_| main.is_live())?;
            (FREE_REFUND, upset.free_until?.min(offer.starts(legs)))
        }
        _ => return None,
    };
    (now < until).then_some((phrase, until))
}

/// The tickets that a text message names, of all that a mail `lists`.
fn subjects<'a>(topic: Topic, open: &'a OpenOrder, lists: &[&'a Ticket]) -> Vec<&'a Ticket> {
    let why = match topic {
        Topic::Retimed => Some(Why::Retimed),
        Topic::Reseated => Some(Why::Reseated),
        Topic::Suspended => Some(Why::Suspended),
        Topic::Reinstated => Some(Why::Reinstated),
        _ => None,
    };
    let those = |is: &dyn Fn(&Ticket) -> bool| {
        let those: Vec<_> = lists.iter().copied().filter(|ticket| is(ticket)).collect();
        Some(those).filter(|those| !those.is_empty())
    };
    let last = lists.last().copied().unwrap_or(&open.order.tickets[0]);
    let change = |ticket: &Ticket| ticket.extra().origin.map(|origin| origin.change);
    those(&|t| t.is_live() && t.extra().upset.is_some_and(|upset| Some(upset.why) == why))
        .or_else(|| those(&|t| why.is_some() && t.is_live()))
        .or_else(|| those(&|t| topic == Topic::TicketsCancelled && !t.is_live()))
        // After a change, the latest is the one that is news.
        .or_else(|| those(&|t| change(t) == change(last) && open.order.live_wait().is_none()))
        .unwrap_or(vec![lists.first().copied().unwrap_or(last)])
}

impl Words {
    /// `amount` is the event's. `site` is empty if the server does not know its address.
    pub fn new(
        topic: Topic,
        amount: Option<(Amount, Currency)>,
        (open, now): (&OpenOrder, Time),
        language: Language,
        site: &str,
        is_test: bool,
    ) -> Words {
        let OpenOrder { number, order, catalog, .. } = open;
        let is_shown = |t: &&Ticket| !t.is_tentative() && t.extra().end != Some(End::Replaced);
        let tickets: Vec<_> = match order.live_wait() {
            Some(_) => order.awaited().map(|option| &option[0]).collect(),
            None => order.tickets.iter().filter(is_shown).collect(),
        };
        let subjects = subjects(topic, open, &tickets);
        let standing = subjects.iter().chain(&tickets).find(|ticket| ticket.is_live());
        let main = standing.copied().unwrap_or(subjects[0]);
        let zone = catalog.locate(main).map(|(offer, legs)| offer.zone(legs).clone());
        let addition = addition(topic, open, main, now);
        let deadline = match (addition, order.status) {
            (Some((_, until)), _) => Some(until),
            (_, Status::Held | Status::Submitted | Status::Returned) => {
                Some(catalog.deadline_of(order))
            }
            _ => order.deadline(),
        };
        let deadline = deadline.map(|at| local(at, &zone.unwrap_or(Zone::UTC)));

        let (kind, subject, news) = topic.phrases();
        let is_ending = {
            use Topic::*;
            matches!(topic, Cancelled | CalledOff | TicketsCancelled | PlaceWithdrawn)
                || matches!(topic, Rejected | Withdrawn | Switched | PostCancelled)
        };
        let unspent = order.refunds().filter(|refund| refund.reason == RefundReason::Waitlist);
        let unspent: Amount = unspent.map(|refund| refund.amount).sum();
        let of_order = match topic {
            Topic::Unfilled | Topic::LeftLine => unspent,
            _ if is_ending => order.refunds_owed(),
            _ => order.total(),
        };
        let refund = match topic {
            Topic::WaitPaid if unspent > Amount::ZERO => language.say(DIFFERENCE),
            Topic::Unfilled | Topic::LeftLine if unspent > Amount::ZERO => language.say(PREPAYMENT),
            _ if is_ending && of_order > Amount::ZERO => language.say(REFUND_DUE),
            _ => "",
        };
        let amount = money(amount.unwrap_or((of_order, order.currency)));
        let mut in_cash = order.payments.iter().filter(|payment| payment.method == Method::Cash);
        let is_cash_due = in_cash.any(|cash| cash.refunds.iter().any(|r| r.state.is_owed()));
        let cash = if is_ending && is_cash_due { language.say(CASH_DUE) } else { "" };
        let addition = addition.map_or("", |(phrase, _)| language.say(phrase));
        let places = match topic {
            Topic::Reseated | Topic::DeskAssigned => places(open, &subjects, language),
            _ => String::new(),
        };
        let text = format!("{}{refund}{cash}{addition}", language.say(news))
            .replace("{amount}", &amount)
            .replace("{refund}", &money((unspent, order.currency)))
            .replace("{deadline}", deadline.as_deref().unwrap_or_default())
            .replace("{places}", &places);
        let label = match topic {
            Topic::Returned | Topic::Rejected => Some(["Reason: ", "原因："]),
            Topic::Shipped => Some(["Parcel: ", "物流信息："]),
            _ => None,
        };
        let remark = label.zip(open.remark.as_ref());
        let facts = SmsMessage {
            id: String::new(),
            kind,
            language: language.say(["en", "zh"]),
            text,
            order: number.to_string(),
            offer: trips(&subjects, catalog, language),
            amount,
            deadline,
        };
        let mark = if is_test { language.say(TEST) } else { "" };
        Words {
            language,
            subject: format!("{mark}{}", language.say(subject)),
            facts,
            tickets: tickets.iter().map(|ticket| ticket_line(ticket, catalog, language)).collect(),
            remark: remark
                .map(|(label, text)| format!("{}{text}\n\n", language.say(label)))
                .unwrap_or_default(),
            site: site.to_owned(),
        }
    }

    /// The subject and the body.
    pub fn mail(self) -> (String, String) {
        let Words {
            language,
            subject,
            facts: SmsMessage { text, order, .. },
            tickets,
            remark,
            site,
        } = self;
        let [label, stop, find, not_you] =
            [["Order", "订单"], [". ", "。"], FIND, NOT_YOU].map(|phrase| language.say(phrase));
        let tickets: String = tickets.iter().map(|ticket| format!("- {ticket}\n")).collect();
        let link = if site.is_empty() { site } else { format!("{site}/#find\n") };
        let body = format!(
            "{subject}{stop}{text}\n\n{remark}{label} {order}\n{tickets}\n{find}\n{link}\n{not_you}\n"
        );
        (format!("{subject} ({order})"), body)
    }

    /// It has no link, since carriers drop texts that do.
    pub fn text_message(self, id: String) -> SmsMessage {
        let (subject, SmsMessage { offer, order, text, .. }) = (&self.subject, &self.facts);
        let text = match self.language {
            Language::English => format!("{subject}: {offer}, order {order}. {text}"),
            Language::Chinese => format!("{subject}：{offer}，订单{order}。{text}"),
        };
        SmsMessage { id, text, ..self.facts }
    }
}
