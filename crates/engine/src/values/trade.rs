//! The names of payments and refunds.

use std::fmt::{self, Display};

use super::OrderNumber;

/// One attempt to pay, like `KDR000000042_1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PaymentId {
    pub order: OrderNumber,
    /// Its index among the order's payments.
    pub attempt: u8,
}

/// Numbers in names count from 1.
fn index_of(ordinal: &str) -> Option<u8> {
    ordinal.parse::<u8>().ok()?.checked_sub(1)
}

impl PaymentId {
    pub fn parse(text: &str) -> Option<PaymentId> {
        let (order, ordinal) = text.split_once('_')?;
        Some(PaymentId { order: OrderNumber::parse(order)?, attempt: index_of(ordinal)? })
    }
}

impl Display for PaymentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.order, u16::from(self.attempt) + 1)
    }
}

/// What providers and banks call a payment, like `KDR000000042_1_9F3A1C`, or a refund, like
/// `KDR000000042_1_9F3A1C_R1_0`. Every provider accepts its characters and its length.
///
/// Another store, or one restored from a backup, gives out the same order numbers. The mark keeps
/// their money apart on one merchant account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TradeId {
    pub payment: PaymentId,
    pub mark: u32,
    /// The refund's index among its payment's, and its round.
    pub refund: Option<(u8, u8)>,
}

impl TradeId {
    pub fn parse(text: &str) -> Option<TradeId> {
        let (payment, rest) = text.split_at(text.match_indices('_').nth(1)?.0);
        let (mark, refund) = rest[1..].split_at_checked(6)?;
        let refund = match refund.strip_prefix("_R").or(refund.strip_prefix("_r")) {
            Some(refund) => {
                let (ordinal, round) = refund.split_once('_')?;
                Some((index_of(ordinal)?, round.parse().ok()?))
            }
            None if refund.is_empty() => None,
            None => return None,
        };
        let mark = u32::from_str_radix(mark, 16).ok()?;
        Some(TradeId { payment: PaymentId::parse(payment)?, mark, refund })
    }

    /// That of the payment, also for a refund's.
    pub fn of_payment(self) -> TradeId {
        TradeId { refund: None, ..self }
    }
}

impl Display for TradeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{:06X}", self.payment, self.mark)?;
        self.refund.map_or(Ok(()), |(index, round)| write!(f, "_R{}_{round}", u16::from(index) + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trade_id_is_read_as_it_is_written_and_nothing_else_is_one() {
        for text in ["KDR000000042_1_9F3A1C", "KDR000000042_50_00000A_R12_3"] {
            assert_eq!(TradeId::parse(text).unwrap().to_string(), text);
            assert_eq!(TradeId::parse(&text.to_lowercase()), TradeId::parse(text));
        }
        for text in [
            "KDR000000042_1",
            "KDR000000042_1_9F3A1",
            "KDR000000042_1_9F3A1C0",
            "KDR000000042_0_9F3A1C",
            "KDR000000042_1_9F3A1C_R1",
            "KDR000000042_1_订单号",
        ] {
            assert_eq!(TradeId::parse(text), None, "{text}");
        }
    }
}
