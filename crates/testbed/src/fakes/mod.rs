//! Stand-ins for outside services. Each refuses what the real one is known to refuse.

mod alipay;
mod clock;
mod http;
mod mock;
pub mod stripe;
pub mod wallet;
mod wechat;

pub use alipay::Alipay;
pub use clock::Clock;
pub use http::{Request, Response, post, serve};
pub use mock::{Call, Mock};
pub use wechat::Wechat;
