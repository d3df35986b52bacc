//! The `check` command.

use std::io::Write;

use anyhow::{Result, ensure};
use onsale_web::SaleCheck;

use crate::cli::Target;
use crate::remote::{get, path_part};

pub fn run(Target { id, server }: Target) -> Result<()> {
    let path = format!("/v1/offers/{}/check", path_part(&id));
    let check: SaleCheck = get(&server, &path)?;
    let mut out = std::io::stdout().lock();
    writeln!(out, "{id}: {}", check.name)?;
    for section in &check.sections {
        writeln!(out, "\n{}", section.title)?;
        for fact in &section.facts {
            writeln!(out, "  {:<29} {}", fact.name, fact.value)?;
        }
    }
    writeln!(out)?;
    for warning in &check.warnings {
        let weight = if warning.stops_sale { "STOPS THE SALE" } else { "Warning" };
        writeln!(out, "{weight}: {}", warning.detail)?;
    }
    let stopping = check.warnings.iter().filter(|warning| warning.stops_sale);
    let codes: Vec<_> = stopping.map(|warning| warning.code.as_str()).collect();
    ensure!(check.ready, "{id} cannot be sold as it is: {}", codes.join(", "));
    Ok(writeln!(out, "Nothing stops the sale.")?)
}
