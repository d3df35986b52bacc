//! The `apply` command.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use onsale_catalog::Bundle;
use onsale_web::{CatalogReport, CatalogUpload};
use reqwest::Method;

use crate::cli::Server;
use crate::remote::{request, wait_for};

pub fn run(server: &Server, catalog: &Path, dry_run: bool, rebook: bool) -> Result<()> {
    let mut bundles = onsale_catalog::sources::read_bundles(catalog)?.into_iter();
    bundles.try_for_each(|bundle| apply_one(server, bundle, dry_run, rebook))
}

fn apply_one(server: &Server, bundle: Bundle, dry_run: bool, rebook: bool) -> Result<()> {
    let upload = CatalogUpload::from(bundle);
    let request = request(server, Method::POST, "/v1/catalog")?;
    let request = request.query(&[("dry_run", dry_run), ("rebook", rebook)]);
    let CatalogReport { seller, changes, rebooks, tickets } =
        wait_for("Applying", server, request.json(&upload))?.json()?;
    let mut out = std::io::stdout().lock();
    for change in &changes {
        writeln!(
            out,
            "{} {} {}",
            if change.created { "new" } else { "changed" },
            change.kind,
            change.id
        )?;
        change.details.iter().try_for_each(|detail| writeln!(out, "  {detail}"))?;
    }
    if dry_run && !rebooks.is_empty() {
        let count: u64 = rebooks.iter().map(|lost| u64::from(lost.tickets)).sum();
        writeln!(out, "Tickets that would be reseated or refunded: {count}")?;
        for lost in &rebooks {
            writeln!(
                out,
                "  {} of {}, class {}: {}",
                lost.tickets, lost.offer, lost.class, lost.cause
            )?;
        }
    }
    if let Some(tickets) = tickets {
        let (told, reseated, refunded) = (tickets.told, tickets.reseated, tickets.refunded);
        writeln!(
            out,
            "Tickets told of new times: {told}, reseated: {reseated}, refunded: {refunded}."
        )?;
    }
    match (changes.is_empty(), dry_run) {
        (true, _) => writeln!(out, "No changes for seller {seller}.")?,
        (false, true) => writeln!(out, "This was a dry run: nothing was changed.")?,
        (false, false) => writeln!(out, "Applied for seller {seller}.")?,
    }
    Ok(())
}
