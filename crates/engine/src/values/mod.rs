//! Small types that records and catalogs share. Each has its own type, so mixing them up does
//! not compile.

mod digits;
mod ids;
mod money;
pub(crate) mod small;
mod time;
mod trade;

pub use digits::ShortText;
pub use ids::{Id, KeyedHash, OrderNumber, SellerCode, Serial};
pub use money::{Amount, Currency, MoneyError, Share};
pub use time::{Day, Time, Zone};
pub use trade::{PaymentId, TradeId};
