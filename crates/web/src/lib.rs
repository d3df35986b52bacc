//! The HTTP API and the buyer's page. It knows neither SQL nor any provider's protocol.

mod app;
mod config;
mod cors;
mod form;
mod limits;
mod link;
mod load;
mod money_view;
mod order_view;
mod paths;
mod problem;
mod qr;
mod roles;
mod routes;
mod server;
mod shop_view;
mod staff;
mod stage_view;
mod stream;
mod terms_view;
mod trip_view;
mod watching;
mod wire;

pub use config::{Config, LimitsConfig, SellerConfig};
pub use roles::Roles;
pub use routes::{
    CallOff, CatalogReport, CatalogUpload, ClusterView, DestinationList, DestinationView, DrawView,
    Entry, PublicRecord, ReconciledAccount, Reconciliation, SaleCheck, Task, Tasks,
    spreadsheet_text,
};
pub use server::serve;
pub use watching::LostLines;
