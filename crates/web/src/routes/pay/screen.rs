//! What the pay page says at each stage of a payment.

use onsale_engine::records::{Method, Phase};
use onsale_node::{Stage, pay_path};
use onsale_providers::Link;

use super::Visit;
use crate::routes::words::Words;

#[derive(Default)]
pub(super) struct Screen<'a> {
    pub title: &'static str,
    pub sentences: Vec<&'static str>,
    /// The image, as a URL.
    pub qr: Option<String>,
    pub jsapi: Option<&'a str>,
    /// A link's words and its address.
    pub action: Option<(&'static str, String)>,
    /// The page is loaded again as soon as the checkout's status is another.
    pub watch: Option<&'static str>,
    pub has_deadline: bool,
    pub has_bought: bool,
    /// Whether the order is the only place left to go.
    pub is_final: bool,
}

impl<'a> Screen<'a> {
    pub fn new(title: &'static str, sentences: &[&'static str]) -> Screen<'a> {
        Screen { title, sentences: sentences.to_vec(), ..Screen::default() }
    }

    pub fn ending(title: &'static str, sentences: &[&'static str]) -> Screen<'a> {
        Screen { is_final: true, ..Screen::new(title, sentences) }
    }

    fn watching(self, status: &'static str) -> Screen<'a> {
        Screen { watch: Some(status), ..self }
    }

    fn with_deadline(self) -> Screen<'a> {
        Screen { has_deadline: true, ..self }
    }

    /// `is_back` is for a buyer whom the provider has sent back.
    pub fn of(visit: &'a Visit, words: Words, is_back: bool) -> Screen<'a> {
        let say = |english, chinese| words.say(english, chinese);
        let moves_on = say("This page moves on by itself.", "页面会自动更新，无需刷新。");
        let own_address = || pay_path(visit.id, &visit.open.order) + words.query();
        let status = super::status_of(&visit.stage);
        match &visit.stage {
            Stage::Received => super::bought::screen(visit, words),
            Stage::Failed => failed(visit, words),
            Stage::Closed => closed(visit, words),
            Stage::Pending if visit.payment().method == Method::Bank && visit.is_waiting() => {
                let then = say("You join the waitlist once it has paid.", "扣款成功后才加入候补。");
                Screen::ending(say("Waiting for the bank", "等待银行扣款"), &[then]).with_deadline()
            }
            Stage::Pending if visit.payment().method == Method::Bank => Screen::ending(
                say("Waiting for the bank", "等待银行扣款"),
                &[say(
                    "Your tickets are kept until the bank answers, which can take days. They are valid once it has paid.",
                    "银行答复前将为您保留所占的票，可能需要几天。扣款成功后票才有效。",
                )],
            )
            .with_deadline(),
            Stage::Pending => {
                let how = say("Pay the way that the seller has told you.", "请按售票方告知的方式付款。");
                let title = say("Waiting for your payment", "等待付款");
                Screen::new(title, &[how, moves_on]).watching(status).with_deadline()
            }
            Stage::Open(_) | Stage::Unidentified if is_back => {
                let title = say("No payment has arrived yet", "尚未收到付款");
                let if_paid = say(
                    "If you have just paid, do not pay again: this page moves on as soon as the provider tells us.",
                    "如果您刚刚已付款，请勿重复支付。收到支付平台的通知后，页面会自动更新。",
                );
                let action = Some((say("I have not paid: go on", "还没付款，继续支付"), own_address()));
                Screen { action, ..Screen::new(title, &[if_paid]) }.watching(status).with_deadline()
            }
            Stage::Waiting => {
                let kept = if visit.is_waiting() {
                    say("This wait does not count against your time to pay.", "等待的时间不计入支付时限。")
                } else {
                    say(
                        "Your tickets are kept, and this wait does not count against your time to pay.",
                        "已为您保留所占的票，等待的时间不计入支付时限。",
                    )
                };
                let title = say("Waiting for the checkout", "正在排队进入收银台");
                Screen::new(title, &[kept, moves_on]).watching(status)
            }
            Stage::Unidentified => {
                let title = say("Pay inside WeChat", "请在微信中支付");
                let why = say(
                    "This payment works only in WeChat, which has not told us who is paying. Open this link there, or choose another way to pay.",
                    "此支付只能在微信内完成，目前尚未获得微信授权。请在微信中打开此链接，或换一种方式支付。",
                );
                let action = Some((say("Try again", "重试"), own_address()));
                Screen { action, ..Screen::new(title, &[why]) }.with_deadline()
            }
            Stage::Open(link) => {
                let mut screen = open(link, words).watching(status).with_deadline();
                screen.sentences.push(say("Once you have paid, this page moves on by itself.", "付款后页面会自动更新。"));
                screen
            }
        }
    }
}

fn open(link: &Link, words: Words) -> Screen<'_> {
    let say = |english, chinese| words.say(english, chinese);
    let title = say("WeChat Pay", "微信支付");
    match link {
        // Buyers are sent on to any other address at once.
        Link::Url(url) => {
            let action = Some((say("Open WeChat", "打开微信支付"), url.clone()));
            Screen { action, ..Screen::new(title, &[]) }
        }
        Link::Qr(text) => {
            let how = say(
                "Scan this code with WeChat. If it is on your only phone, go back and choose another way.",
                "请用微信扫一扫付款。如果只有这一部手机，请返回换一种方式支付。",
            );
            Screen { qr: crate::qr::qr_image(text), ..Screen::new(title, &[how]) }
        }
        Link::Jsapi(argument) => {
            let how = say("Confirm the payment in WeChat.", "请在微信中确认支付。");
            Screen { jsapi: Some(argument), ..Screen::new(title, &[how]) }
        }
    }
}

/// What is left to do once this payment can bring no money.
fn next_step(visit: &Visit, words: Words) -> &'static str {
    let (order, payment) = (&visit.open.order, visit.payment());
    let is_paid = order.payments.iter().any(|p| p.change == payment.change && p.receipt.is_some());
    if order.is_payable_by(payment) && visit.is_waiting() {
        words.say(
            "You are not on the waitlist yet. Go to the order to prepay again, or another way.",
            "尚未加入候补。请返回订单重新预付，或换一种方式。",
        )
    } else if order.is_payable_by(payment) {
        words.say(
            "Your tickets are still kept. Go to the order to pay again, or another way.",
            "所占的票仍为您保留。请返回订单重新支付，或换一种方式。",
        )
    } else if is_paid || visit.is_waiting() && order.due().is_none() {
        words.say("Another payment has paid for this already.", "已通过另一笔付款完成支付。")
    } else if payment.change > 0 {
        words.say("The change was not made.", "本次改签未生效。")
    } else {
        words.say("The order has ended, and holds no tickets.", "订单已结束，所占的票已释放。")
    }
}

fn failed(visit: &Visit, words: Words) -> Screen<'static> {
    let cause = match visit.payment().phase {
        Phase::Declined => words.say("The bank did not take the money.", "银行扣款未成功。"),
        _ => words.say(
            "The provider gave no checkout, and nothing was charged.",
            "未能打开支付平台的收银台，没有扣款。",
        ),
    };
    let title = words.say("The payment did not work", "支付未成功");
    Screen::ending(title, &[cause, next_step(visit, words)]).with_deadline()
}

fn closed(visit: &Visit, words: Words) -> Screen<'static> {
    let say = |english, chinese| words.say(english, chinese);
    let (order, payment) = (&visit.open.order, visit.payment());
    if order.bill().closing_until.is_some() && order.awaits(payment) {
        let asking = if visit.is_waiting() {
            say(
                "We are asking the provider whether you have paid. Please do not pay again.",
                "正在向支付平台确认您是否已付款。请勿重复支付。",
            )
        } else {
            say(
                "We are asking the provider whether you have paid, and keep your places meanwhile. Please do not pay again.",
                "正在向支付平台确认您是否已付款，期间仍为您保留所占的票。请勿重复支付。",
            )
        };
        // No status has this name, so the page is loaded again each time.
        return Screen::new(say("The time to pay is up", "支付时间已到"), &[asking])
            .watching("closing");
    }
    let title = say("This payment is closed", "此笔支付已关闭");
    let mut screen = Screen::ending(title, &[next_step(visit, words)]).with_deadline();
    // Nobody has yet said that these took no money.
    if payment.checkout().is_some() || matches!(payment.method, Method::Shop | Method::Bank) {
        screen.sentences.push(say(
            "If money has been taken all the same, it is not lost: it buys your tickets if it still can, and is refunded if not.",
            "如果已经扣款，请放心：能出票则出票，否则将退款。",
        ));
        screen.watch = payment.checkout().map(|_| "closed");
    }
    screen
}
