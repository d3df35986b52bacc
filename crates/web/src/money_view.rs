//! An order's money as buyers and shops see it.

use onsale_engine::records::{Order, RefundState};
use onsale_engine::values::{Amount, OrderNumber, PaymentId};
use serde::Serialize;
use utoipa::ToSchema;

use crate::wire::Money;

#[derive(Serialize, ToSchema)]
#[schema(as = OrderMoney)]
pub(crate) struct MoneyView<'a> {
    /// Each attendee's latest ticket, refunded or not, and the booking fee.
    pub total: Money,
    /// All the money received. It never falls.
    pub paid: Money,
    /// What the provider has confirmed as returned.
    pub refunded: Money,
    /// What is on its way back.
    pub refund_due: Money,
    pub currency: &'a str,
    /// It is part of the total.
    #[serde(skip_serializing_if = "Option::is_none")]
    booking_fee: Option<Money>,
    /// All the fees that the seller has kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    fees: Option<Money>,
    /// Why money went back unasked: `late_payment`, `second_payment`, `wrong_amount`,
    /// `wrong_currency` or `payment_returned`. Also `trip_conflict`.
    pub flags: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    refunds: Vec<RefundView<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Refund)]
struct RefundView<'a> {
    refund: String,
    /// The payment that it goes back to.
    payment: String,
    method: &'a str,
    amount: Money,
    currency: &'a str,
    /// `cancelled`, `changed`, `called_off`, `waitlist`, or one of the order's flags.
    reason: &'a str,
    /// `owed`, `withheld` (staff may still find places), `sent`, `failed` (staff will see to it),
    /// `returned` or `paid_by_hand`.
    status: &'a str,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct StartedPayment {
    payment: String,
    /// Where the buyer pays, on any device. It is relative to this server.
    pay_url: String,
}

impl StartedPayment {
    pub fn of(payment: PaymentId, order: &Order) -> StartedPayment {
        StartedPayment {
            payment: payment.to_string(),
            pay_url: onsale_node::pay_path(payment, order),
        }
    }
}

impl<'a> MoneyView<'a> {
    pub fn new(number: OrderNumber, order: &'a Order) -> MoneyView<'a> {
        let money = |amount| Money::of(order.currency, amount);
        let if_any = |amount| (amount > Amount::ZERO).then(|| money(amount));
        let mut refunds = Vec::new();
        for (payment, attempt) in order.payments.iter().zip(0..) {
            let currency = payment.currency.as_ref().unwrap_or(&order.currency);
            for (refund, index) in
                payment.refunds.iter().zip(0..).filter(|(r, _)| r.state != RefundState::Dropped)
            {
                let id = order.trade_id(number.seller, attempt, Some(index));
                refunds.push(RefundView {
                    refund: id.to_string(),
                    payment: id.payment.to_string(),
                    method: payment.method.name(),
                    amount: Money::of(*currency, refund.amount),
                    currency: currency.code(),
                    reason: refund.reason.name(),
                    status: refund.state.name(),
                });
            }
        }
        MoneyView {
            total: money(order.total()),
            paid: money(order.paid()),
            refunded: money(order.refunded()),
            refund_due: money(order.refunds_owed()),
            currency: order.currency.code(),
            booking_fee: if_any(order.bill().booking_fee),
            fees: if_any(order.fees()),
            flags: order.flags(),
            refunds,
        }
    }
}
