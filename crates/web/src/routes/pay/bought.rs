//! What the pay page says of money that has come: it bought tickets, or it goes back.

use onsale_engine::records::{Refund, RefundReason, RefundState, Status};

use super::Visit;
use super::screen::Screen;
use crate::routes::words::Words;

pub(super) fn screen(visit: &Visit, words: Words) -> Screen<'static> {
    let say = |english, chinese| words.say(english, chinese);
    let (order, payment) = (&visit.open.order, visit.payment());
    if payment.reversal.is_some() {
        let title = say("The bank took this payment back", "银行已撤回此笔扣款");
        return Screen::ending(
            title,
            &[say("It pays for no tickets.", "此笔付款不再对应有效的票。")],
        );
    }
    if visit.is_prepayment() && payment.receipt.is_none() {
        return prepaid(visit, words);
    }
    if payment.receipt.is_none() {
        let title = say("This payment bought no tickets", "此笔付款未出票");
        let mut screen = Screen::ending(title, &[]);
        if let Some(refund) = payment.refunds.first() {
            screen.sentences = vec![why_not(visit, refund, words), whereabouts(refund, words)];
        }
        screen.sentences.extend(
            order
                .due()
                .map(|_| say("The order still has to be paid in time.", "订单仍需在时限内支付。")),
        );
        return screen;
    }
    let is_refunded = payment.kept() < payment.charged();
    let bought = match (order.status, payment.change) {
        (Status::Paid, _) if is_refunded => say(
            "Tickets were issued. Some have been refunded or changed since.",
            "已出票，此后有退票或改签。",
        ),
        (Status::Paid, _) if order.application().is_some() => {
            say("Your application is confirmed.", "报名已确认。")
        }
        (Status::Paid, _) if payment.charged() < payment.asked => say(
            "Your tickets are issued. They cost less than you prepaid, and the difference goes back to you.",
            "候补已兑现出票。票款低于预付款，差额将原路退回。",
        ),
        (Status::Paid, 0) => say("Your tickets are issued.", "已出票。"),
        (Status::Paid, _) => say("Your tickets are changed.", "改签成功。"),
        _ => {
            let title = say("Paid, and cancelled since", "已支付，订单随后已取消");
            let see = say(
                "Its tickets are no longer valid. The order shows any refund.",
                "票已失效，退款情况请查看订单。",
            );
            return Screen::ending(title, &[see]);
        }
    };
    Screen { has_bought: true, ..Screen::ending(say("Paid", "支付成功"), &[bought]) }
}

/// Of a prepayment that has bought nothing so far.
fn prepaid(visit: &Visit, words: Words) -> Screen<'static> {
    let say = |english, chinese| words.say(english, chinese);
    if visit.is_waiting() {
        let next = say(
            "You have no tickets yet. They are issued when some come free for you, and whatever is not spent goes back.",
            "目前尚未出票。有余票时将按顺序自动兑现，未用完的预付款将原路退回。",
        );
        let title = say("Prepaid: you are on the waitlist", "预付成功，已加入候补");
        return Screen { has_bought: true, ..Screen::ending(title, &[next]) };
    }
    let refund = visit.payment().refunds.first().map(|refund| whereabouts(refund, words));
    Screen::ending(
        say("The wait has ended without tickets", "候补已结束，未兑现"),
        refund.as_slice(),
    )
}

fn why_not(visit: &Visit, refund: &Refund, words: Words) -> &'static str {
    match refund.reason {
        RefundReason::SecondPayment => {
            words.say("Another payment had paid for this already.", "此前已有另一笔付款完成支付。")
        }
        RefundReason::WrongAmount => {
            words.say("It was not the sum that was asked for.", "到账金额与应付金额不符。")
        }
        RefundReason::WrongCurrency => words.say("It came in another currency.", "到账币种不符。"),
        _ if visit.open.order.extra().wait.is_some() => {
            words.say("It came too late to join the waitlist.", "付款到账时已超过候补的支付时限。")
        }
        _ => words.say(
            "It came after the places were released, and none could be given for it.",
            "付款到账时所占的票已释放，未能重新出票。",
        ),
    }
}

fn whereabouts(refund: &Refund, words: Words) -> &'static str {
    match refund.state {
        RefundState::Withheld => words.say(
            "The seller's staff are looking for places. If they find none in time, all of it goes back.",
            "工作人员正在协调。若未能及时安排，将全额退款。",
        ),
        RefundState::Failed => words.say(
            "Its refund is delayed, and the seller's staff will see to it.",
            "退款受阻，工作人员将处理。",
        ),
        state if state.is_back() => words.say("All of it has been refunded.", "已全额退款。"),
        _ => words.say("All of it is on its way back to you.", "正在全额原路退回。"),
    }
}
