//! The `status` command.

use std::io::Write;

use anyhow::{Result, ensure};
use onsale_web::ClusterView;

use crate::cli::Server;
use crate::remote::get;

pub fn run(server: &Server) -> Result<()> {
    let cluster: ClusterView = get(server, "/v1/cluster")?;
    let mut out = std::io::stdout().lock();
    writeln!(out, "Nodes: {} (asked: {})", cluster.nodes.join(", "), cluster.node)?;
    let mut stopped = Vec::new();
    for seller in &cluster.sellers {
        write!(out, "Seller {}: ", seller.seller)?;
        match (&seller.trouble, &seller.writer) {
            (Some(cause), _) => writeln!(out, "takes no orders: {cause}")?,
            (None, None) => writeln!(out, "no writer, {} forms stored", seller.promised)?,
            (None, Some(writer)) => {
                let (epoch, head, behind) =
                    (seller.epoch, seller.head, seller.head - seller.applied);
                writeln!(
                    out,
                    "writer {writer}, epoch {epoch}, batch {head}, {behind} behind here"
                )?;
                continue;
            }
        }
        stopped.push(seller.seller.as_str());
    }
    ensure!(stopped.is_empty(), "nothing is decided for {}", stopped.join(", "));
    Ok(())
}
