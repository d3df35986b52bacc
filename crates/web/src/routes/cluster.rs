//! The nodes, and which of them writes for each seller.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_node::{ClusterStatus, SellerStatus};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AppState;
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::json;

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Cluster)]
pub struct ClusterView {
    /// The one that answers.
    pub node: String,
    /// Those that are alive.
    pub nodes: Vec<String>,
    pub sellers: Vec<SellerView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = ClusterSeller)]
pub struct SellerView {
    pub seller: String,
    /// Null between two writers.
    pub writer: Option<String>,
    /// Rises whenever the lease changes hands.
    pub epoch: i64,
    /// The last batch in the journal.
    pub head: u64,
    /// The last batch that this node has.
    pub applied: u64,
    /// Forms that were answered 202, and wait for a writer.
    pub promised: usize,
    /// Why this node takes no new forms for it. The rest is then as the node last saw it.
    pub trouble: Option<String>,
}

/// Show the nodes and the writers

#[utoipa::path(get, path = "/v1/cluster", tag = "staff", security(("staff" = [])),
    responses((status = 200, description = "An embedded server is a cluster of one.", body = ClusterView)))]
pub(super) async fn cluster(staff: Staff, State(app): AppState) -> Result<Response, Problem> {
    staff.check_all_sellers()?;
    let ClusterStatus { node, nodes, sellers } = app.node.cluster_status();
    let sellers = sellers.into_iter().map(
        |SellerStatus { seller, writer, epoch, head, applied, promised, trouble }| SellerView {
            seller: seller.to_string(),
            writer,
            epoch,
            head,
            applied,
            promised,
            trouble,
        },
    );
    Ok(json(StatusCode::OK, &ClusterView { node, nodes, sellers: sellers.collect() }))
}
