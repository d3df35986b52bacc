//! The HTTP API and the buyer's page. It knows neither SQL nor any provider's protocol.

mod app;
mod form;
mod limits;
mod order_view;
mod problem;
mod routes;
mod server;
mod wire;

pub use app::{Config, LimitsConfig};
pub use routes::{CatalogReport, CatalogUpload};
pub use server::serve;
