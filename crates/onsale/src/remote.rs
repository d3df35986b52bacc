//! Calls to a running server, and the commands that apply a catalog and show the nodes.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use onsale_catalog::Bundle;
use onsale_web::{CatalogReport, CatalogUpload, ClusterView};
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::{Method, Url};
use serde::Deserialize;

use crate::cli::{ADMIN_TOKEN, Server};
use crate::progress::Bar;

/// The longest silence; a large upload or a backlog of folding can take minutes.
const PATIENCE: Duration = Duration::from_secs(900);

pub fn admin_token() -> Result<String> {
    let token = std::env::var(ADMIN_TOKEN).ok().filter(|token| !token.is_empty());
    token.with_context(|| format!("set {ADMIN_TOKEN} to the token that the server has"))
}

pub fn request(server: &Server, method: Method, path: &str) -> Result<RequestBuilder> {
    let token = admin_token()?;
    Ok(public_request(server, method, path)?.bearer_auth(token))
}

/// An id as one part of a path, whatever was typed.
pub fn path_part(id: &str) -> impl std::fmt::Display {
    percent_encoding::utf8_percent_encode(id, percent_encoding::NON_ALPHANUMERIC)
}

/// As yet without a token.
pub fn public_request(server: &Server, method: Method, path: &str) -> Result<RequestBuilder> {
    let url = Url::parse(&format!("{}{path}", server.url.trim_end_matches('/'))).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.with_context(|| format!("--url {} is not like http://127.0.0.1:8080", server.url))?;
    let mut client = Client::builder().timeout(PATIENCE).connect_timeout(Duration::from_secs(10));
    if url.scheme() == "http" {
        // The token must not pass a proxy in the clear. And reading the system's certificates
        // would take longer than most commands do.
        client = client.no_proxy().tls_certs_only([]);
    }
    // A redirect would drop the body or the token, and make a failure look like something else.
    let client = client.redirect(reqwest::redirect::Policy::none()).build()?;
    Ok(client.request(method, url))
}

pub fn send(server: &Server, request: RequestBuilder) -> Result<Response> {
    #[derive(Deserialize)]
    struct Problem {
        code: String,
        detail: String,
    }
    let response = request.send().map_err(reqwest::Error::without_url);
    let response = response.with_context(|| format!("no answer from {}", server.url))?;
    match response.status() {
        status if status.is_success() => Ok(response),
        status => match response.json() {
            Ok(Problem { code, detail }) if code != "unknown_route" => bail!(detail),
            _ => bail!("{} answered {status}; is it the root of an onsale server?", server.url),
        },
    }
}

/// Like [`send`], for a call that the server may take long to answer.
pub fn wait_for(stage: &'static str, server: &Server, request: RequestBuilder) -> Result<Response> {
    Bar::new().during(stage, || send(server, request))
}

pub fn apply(server: &Server, catalog: &Path, dry_run: bool, rebook: bool) -> Result<()> {
    let mut bundles = onsale_catalog::sources::read_bundles(catalog)?.into_iter();
    bundles.try_for_each(|bundle| apply_one(server, bundle, dry_run, rebook))
}

fn apply_one(server: &Server, bundle: Bundle, dry_run: bool, rebook: bool) -> Result<()> {
    let upload = CatalogUpload::from(bundle);
    // An older server, in a rolling upgrade, does not know `rebook`.
    let path = format!("/v1/catalog?dry_run={dry_run}{}", if rebook { "&rebook=true" } else { "" });
    let request = request(server, Method::POST, &path)?;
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

pub fn status(server: &Server) -> Result<()> {
    let cluster: ClusterView =
        send(server, request(server, Method::GET, "/v1/cluster")?)?.json()?;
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
    anyhow::ensure!(stopped.is_empty(), "nothing is decided for {}", stopped.join(", "));
    Ok(())
}
