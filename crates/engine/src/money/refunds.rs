//! Promises money back, and follows each refund until it is there.

use super::payment_mut;
use crate::Engine;
use crate::command::{Decision, RefundNews, Refusal};
use crate::records::{Method, Order, Refund, RefundReason, RefundState, Reversal};
use crate::values::{Amount, Time};

/// The pause after each failure. After the last, the refund is a task for staff.
const RETRY_SECONDS: [u32; 5] = [60, 300, 1800, 7200, 21_600];
/// When a refund that the provider has accepted is first asked about.
const FIRST_POLL_SECONDS: u32 = 60;

impl Order {
    /// Promises `amount` back out of the money that bought tickets, the latest first.
    pub(crate) fn owe(&mut self, mut amount: Amount, reason: RefundReason, now: Time) {
        for payment in self.payments.iter_mut().rev().filter(|payment| payment.receipt.is_some()) {
            let part = amount.min(payment.kept());
            if part > Amount::ZERO {
                payment.refunds.push(Refund::new(part, reason, now));
                amount = amount - part;
            }
        }
        assert_eq!(amount, Amount::ZERO, "no more goes back than was paid");
    }

    /// Notes the refunds by `method` as handed over, but for the first so many out of each payment.
    /// Says whether that was news.
    pub(crate) fn hand_back(&mut self, method: Method, but_for: &[usize], now: Time) -> bool {
        let payments = self.payments.iter_mut().zip(but_for.iter().chain(std::iter::repeat(&0)));
        let own = payments.filter(|(payment, _)| payment.method == method);
        let refunds = own.flat_map(|(payment, &first)| &mut payment.refunds[first..]);
        refunds.fold(false, |is_news, refund| refund.note_paid_out(now) | is_news)
    }
}

impl Refund {
    /// Says whether that was news.
    fn note_paid_out(&mut self, now: Time) -> bool {
        let state = match self.state {
            RefundState::ByHand => RefundState::Twice { needs_staff: true },
            state if state.is_owed() => RefundState::Returned,
            _ => return false,
        };
        (self.state, self.at, self.failure) = (state, now, None);
        true
    }

    fn fail(&mut self, cause: &str, is_final: bool, is_retried: bool, now: Time) {
        let pause = RETRY_SECONDS.get(usize::from(self.failures)).filter(|_| is_retried);
        (self.state, self.at) = match pause {
            Some(&seconds) => (RefundState::Owed, now.plus(seconds)),
            None => (RefundState::Failed, now),
        };
        self.failures = self.failures.saturating_add(1);
        self.round = self.round.saturating_add(is_final.into());
        self.failure = Some(cause.chars().take(200).collect());
    }
}

impl Reversal {
    /// A refund has failed after all, so its buyer has that money once: from the bank.
    fn cover(&mut self, refund: &mut Refund, now: Time) {
        self.shortfall = (self.shortfall - refund.amount).max(Amount::ZERO);
        self.needs_staff &= self.is_after_start || self.shortfall > Amount::ZERO;
        (refund.state, refund.at) = (RefundState::Offset, now);
        refund.round = refund.round.saturating_add(1);
    }
}

impl Engine {
    /// The shop has paid back all that it took, so what that bought is void.
    pub(crate) fn shop_refunded(&mut self, order: &mut Order) -> Result<(), Refusal> {
        let now = self.state.now;
        let taken =
            || order.payments.iter().filter(|p| p.method == Method::Shop && p.received.is_some());
        taken().next().ok_or(Refusal::UnknownPayment)?;
        if taken().any(|payment| payment.kept() > Amount::ZERO) {
            order.void(order.extra().cause, RefundReason::Cancelled, now);
        }
        if order.hand_back(Method::Shop, &[], now) {
            self.put_order(order);
        }
        Ok(())
    }

    /// News comes late, twice and out of order. What is about an id that is used up changes nothing.
    pub(crate) fn refund_news(
        &mut self,
        order: &mut Order,
        attempt: u8,
        (index, round): (u8, u8),
        news: &RefundNews,
    ) -> Result<(), Refusal> {
        let (now, payment) = (self.state.now, payment_mut(order, attempt)?);
        let is_retried = payment.method.provider().is_online();
        let refund =
            payment.refunds.get_mut(usize::from(index)).filter(|refund| round <= refund.round);
        let refund = refund.ok_or(Refusal::UnknownPayment)?;
        let is_under_way = matches!(
            refund.state,
            RefundState::Owed | RefundState::Accepted | RefundState::Batched(_)
        );
        match news {
            _ if round < refund.round => return Ok(()),
            RefundNews::Accepted if refund.state == RefundState::Owed => {
                (refund.state, refund.at) = (RefundState::Accepted, now.plus(FIRST_POLL_SECONDS));
            }
            RefundNews::Returned => {
                if !refund.note_paid_out(now) {
                    return Ok(());
                }
            }
            // No try is made in the pause after a failure, so this is the same failure again.
            RefundNews::Failed { is_final: false, .. }
                if refund.state == RefundState::Owed && now < refund.at =>
            {
                return Ok(());
            }
            // Staff have it or have paid it, and older news of this id must not count.
            RefundNews::Failed { is_final: true, .. }
                if matches!(
                    refund.state,
                    RefundState::Failed | RefundState::ByHand | RefundState::Twice { .. }
                ) =>
            {
                if refund.state.is_paid_out() {
                    refund.state = RefundState::ByHand;
                }
                refund.round = refund.round.saturating_add(1);
            }
            // A refund that was confirmed can still bounce.
            RefundNews::Failed { cause, is_final }
                if is_under_way || *is_final && refund.state == RefundState::Returned =>
            {
                if let Some(reversal) = &mut payment.reversal {
                    reversal.cover(refund, now);
                } else {
                    refund.fail(cause, *is_final, is_retried, now);
                }
            }
            _ => return Ok(()),
        }
        self.put_order(order);
        Ok(())
    }

    /// Staff settle one of their tasks: a refund or, without one, a debit that came back.
    pub(crate) fn decide_task(
        &mut self,
        order: &mut Order,
        attempt: u8,
        refund: Option<u8>,
        decision: Decision,
    ) -> Result<(), Refusal> {
        let (now, payment) = (self.state.now, payment_mut(order, attempt)?);
        let Some(index) = refund else {
            let reversal = payment.reversal.as_mut().filter(|_| decision == Decision::Dismiss);
            reversal.ok_or(Refusal::NoSuchTask)?.needs_staff = false;
            self.put_order(order);
            return Ok(());
        };
        let method = payment.method;
        let refund = payment.refunds.get_mut(usize::from(index)).ok_or(Refusal::NoSuchTask)?;
        match (decision, refund.state) {
            (Decision::Seat, RefundState::Withheld) => self.seat_withheld(order, attempt)?,
            (Decision::Refund, RefundState::Withheld | RefundState::Failed) => {
                (refund.state, refund.at, refund.failures) = (RefundState::Owed, now, 0);
            }
            (Decision::PaidByHand, RefundState::Withheld | RefundState::Failed) => {
                (refund.state, refund.at) = (RefundState::ByHand, now);
            }
            // Nothing sends these: cash goes out of the till, and a shop may never report.
            (Decision::PaidByHand, RefundState::Owed) if method == Method::Cash => {
                (refund.state, refund.at) = (RefundState::Returned, now);
            }
            (Decision::PaidByHand, RefundState::Owed)
                if matches!(method, Method::Shop | Method::Imported) =>
            {
                (refund.state, refund.at) = (RefundState::ByHand, now);
            }
            (Decision::PaidByHand, RefundState::Returned) if method == Method::Cash => {
                return Ok(());
            }
            (Decision::Dismiss, RefundState::Twice { needs_staff: true }) => {
                refund.state = RefundState::Twice { needs_staff: false };
            }
            // It was decided so before, and the answer was lost.
            (Decision::Seat, RefundState::Dropped)
            | (Decision::PaidByHand, RefundState::ByHand)
            | (Decision::Dismiss, RefundState::Twice { .. })
            | (
                Decision::Refund,
                RefundState::Owed
                | RefundState::Accepted
                | RefundState::Batched(_)
                | RefundState::Returned,
            ) => return Ok(()),
            _ => return Err(Refusal::NoSuchTask),
        }
        self.put_order(order);
        Ok(())
    }
}
