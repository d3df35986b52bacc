//! What buyers read. It is made of the catalog and the order's record, and never of what a form's
//! sender typed, so a form cannot carry words to a stranger.

use onsale_engine::catalog::{Catalog, Offer};
use onsale_engine::records::{End, Method, Status, Ticket};
use onsale_engine::values::{Amount, Currency, Time, Zone};
use onsale_providers::SmsMessage;

use crate::{Language, OpenOrder};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Held,
    Drawn,
    Filled,
    Expiring,
    Expired,
    Paid,
    Changed,
    TicketsCancelled,
    Cancelled,
    CalledOff,
    Refunded,
    LateRefund,
    LateReview,
    SecondPayment,
    WrongPayment,
    PaymentReturned,
}

/// In English and in Chinese.
pub(super) type Phrase = [&'static str; 2];

impl Language {
    pub fn say(self, [english, chinese]: Phrase) -> &'static str {
        if self == Language::Chinese { chinese } else { english }
    }
}

impl Topic {
    /// The name that the SMS hook gets, the subject, and the news.
    #[rustfmt::skip]
    fn phrases(self) -> (&'static str, Phrase, Phrase) {
        match self {
            Topic::Held => ("held", ["Your tickets are held", "已为您留票"],
                ["Pay {amount} by {deadline} to keep them.", "请在{deadline}前支付{amount}，逾期不再保留。"]),
            Topic::Drawn => ("drawn", ["You have won the draw", "您已中签"],
                ["Pay {amount} by {deadline} to keep your tickets.", "请在{deadline}前支付{amount}，逾期视为放弃。"]),
            Topic::Filled => ("filled", ["Your wait is over", "候补成功"],
                ["Tickets have come free for you. Pay {amount} by {deadline}.", "已为您留票，请在{deadline}前支付{amount}。"]),
            Topic::Expiring => ("expiring", ["Your hold ends soon", "订单即将过期"],
                ["Pay {amount} by {deadline}, or the tickets go back on sale.", "请在{deadline}前支付{amount}，逾期不再保留。"]),
            Topic::Expired => ("expired", ["Your order has expired", "订单已过期"],
                ["The bank has not paid, so the tickets are released.", "银行未能扣款，所留的票已释放。"]),
            Topic::Paid => ("paid", ["Your tickets are confirmed", "购票成功"],
                ["The total is {amount}.", "合计{amount}。"]),
            Topic::Changed => ("changed", ["Your tickets are changed", "改签成功"],
                ["The tickets that they replace are no longer valid.", "原票已作废。"]),
            Topic::TicketsCancelled => ("tickets_cancelled", ["Some tickets are cancelled", "部分票已取消"],
                ["The others are still valid.", "其余的票仍然有效。"]),
            Topic::Cancelled => ("cancelled", ["Your order is cancelled", "订单已取消"],
                ["Its tickets are no longer valid.", "订单中的票已作废。"]),
            Topic::CalledOff => ("called_off", ["Cancelled by the seller", "该场次或车次已取消"],
                ["We are sorry: it will not take place.", "很抱歉，订单中的票已作废。"]),
            Topic::Refunded => ("refunded", ["Your refund is made", "退款已退回"],
                ["{amount} has been paid back. Unless it was cash, it can take a few days to show.", "已退回{amount}，非现金退款到账可能需要几天。"]),
            Topic::LateRefund => ("late_refund", ["Your payment came too late", "付款已超时"],
                ["It could not get you tickets, so {amount} goes back to you.", "未能出票，{amount}将退还给您。"]),
            Topic::LateReview => ("late_review", ["We are looking into your payment", "付款正在人工处理"],
                ["{amount} came after your hold had ended. You get tickets or a refund by {deadline}.",
                 "{amount}在订单过期后才到账，我们将在{deadline}前为您出票或退款。"]),
            Topic::SecondPayment => ("second_payment", ["You have paid twice", "订单重复付款"],
                ["The second payment, {amount}, goes back to you.", "多付的{amount}将退还给您。"]),
            Topic::WrongPayment => ("wrong_payment", ["Your payment does not match", "付款金额不符"],
                ["{amount} is not what was due. It bought no tickets, and goes back to you.",
                 "{amount}与应付金额不符，未能出票，将退还给您。"]),
            Topic::PaymentReturned => ("payment_returned", ["Your bank took a payment back", "银行已退回扣款"],
                ["The bank has reversed {amount}, so any tickets that it bought are void.", "银行已撤销{amount}的扣款，以此购买的票已作废。"]),
        }
    }
}

const REFUND_DUE: Phrase = [" {amount} is still to be refunded.", "尚有{amount}将退还给您。"];
const CASH_DUE: Phrase = [" Cash is paid out at the counter.", "现金请到柜台领取。"];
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
    site: String,
}

pub(super) fn money((amount, currency): (Amount, Currency)) -> String {
    format!("{} {}", currency.format(amount), currency.code())
}

fn local(time: Time, zone: &Zone) -> String {
    zone.rules().to_datetime(time.timestamp()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The event or the ride, with its start.
fn trip(ticket: &Ticket, catalog: &Catalog) -> String {
    let Some((offer, legs)) = catalog.locate(ticket) else { return ticket.offer.to_string() };
    let starts = local(offer.starts(legs), offer.zone(legs));
    match (&offer, &ticket.journey) {
        (Offer::Run(run), Some(journey)) => {
            let [from, to] = [legs.from, legs.to].map(|call| &run.stop(call).name);
            format!("{} {from} - {to} {starts}", journey.train)
        }
        _ => format!("{} {starts}", offer.name()),
    }
}

fn ticket_line(ticket: &Ticket, catalog: &Catalog, language: Language) -> String {
    let class = catalog.offer(&ticket.offer).and_then(|offer| offer.class(&ticket.class));
    let class = class.map_or(ticket.class.as_str(), |class| class.name.as_str());
    let note = match (ticket.extra().end, ticket.seat().filter(|_| ticket.is_live())) {
        (Some(End::Refunded), _) => language.say([" (refunded)", "（已退票）"]).to_owned(),
        (Some(End::CalledOff), _) => language.say([" (called off)", "（已取消）"]).to_owned(),
        (_, Some(seat)) => format!("{}{seat}", language.say([", seat ", "，座位 "])),
        (_, None) => String::new(),
    };
    format!("{}{}{class}{note}", trip(ticket, catalog), language.say([", ", "，"]))
}

impl Words {
    /// `amount` is the event's. `site` is empty if the server does not know its address.
    pub fn new(
        topic: Topic,
        amount: Option<(Amount, Currency)>,
        OpenOrder { number, order, catalog, .. }: &OpenOrder,
        language: Language,
        site: &str,
        is_test: bool,
    ) -> Words {
        let is_shown = |t: &&Ticket| !t.is_tentative() && t.extra().end != Some(End::Replaced);
        let tickets: Vec<_> = order.tickets.iter().filter(is_shown).collect();
        // After a change, the latest is the one that is news.
        let main = tickets.last().copied().unwrap_or(&order.tickets[0]);
        let zone = catalog.locate(main).map(|(offer, legs)| offer.zone(legs).clone());
        let deadline =
            if order.status == Status::Held { Some(order.pay_by) } else { order.deadline() };
        let deadline = deadline.map(|at| local(at, &zone.unwrap_or(Zone::UTC)));

        let (kind, subject, news) = topic.phrases();
        let is_ending =
            matches!(topic, Topic::Cancelled | Topic::CalledOff | Topic::TicketsCancelled);
        let of_order = if is_ending { order.refunds_owed() } else { order.total() };
        let refund =
            if is_ending && of_order > Amount::ZERO { language.say(REFUND_DUE) } else { "" };
        let amount = money(amount.unwrap_or((of_order, order.currency)));
        let mut in_cash = order.payments.iter().filter(|payment| payment.method == Method::Cash);
        let is_cash_due = in_cash.any(|cash| cash.refunds.iter().any(|r| r.state.is_owed()));
        let cash = if is_ending && is_cash_due { language.say(CASH_DUE) } else { "" };
        let text = format!("{}{refund}{cash}", language.say(news)).replace("{amount}", &amount);
        let facts = SmsMessage {
            id: String::new(),
            kind,
            language: language.say(["en", "zh"]),
            text: text.replace("{deadline}", deadline.as_deref().unwrap_or_default()),
            order: number.to_string(),
            offer: trip(main, catalog),
            amount,
            deadline,
        };
        let mark = if is_test { language.say(TEST) } else { "" };
        Words {
            language,
            subject: format!("{mark}{}", language.say(subject)),
            facts,
            tickets: tickets.iter().map(|ticket| ticket_line(ticket, catalog, language)).collect(),
            site: site.to_owned(),
        }
    }

    /// The subject and the body.
    pub fn mail(self) -> (String, String) {
        let Words { language, subject, facts: SmsMessage { text, order, .. }, tickets, site } =
            self;
        let [label, stop, find, not_you] =
            [["Order", "订单"], [". ", "。"], FIND, NOT_YOU].map(|phrase| language.say(phrase));
        let tickets: String = tickets.iter().map(|ticket| format!("- {ticket}\n")).collect();
        let link = if site.is_empty() { site } else { format!("{site}/#find\n") };
        let body = format!(
            "{subject}{stop}{text}\n\n{label} {order}\n{tickets}\n{find}\n{link}\n{not_you}\n"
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
