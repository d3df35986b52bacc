//! Checks a signed receipt against the seller's published key.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use jiff::Timestamp;
use onsale_node::exams::office::is_signed;
use serde::Deserialize;

use crate::remote::read_upload;

#[derive(Args)]
pub struct Verify {
    /// As saved from /v1/orders/{id}/proof
    file: PathBuf,
    /// The seller's public key, from /v1/proof-key: 64 hexadecimal digits
    #[arg(long, value_parser = parse_key)]
    key: [u8; 32],
}

#[derive(Deserialize)]
struct Proof {
    statement: String,
    signature: String,
}

#[derive(Deserialize)]
struct Statement {
    order: String,
    post: String,
    post_name: String,
    name: String,
    received_at: String,
    deadline: String,
    corrected_at: Option<String>,
    test: bool,
}

fn parse_key(text: &str) -> Result<[u8; 32], &'static str> {
    hex::FromHex::from_hex(text.trim()).map_err(|_| "it must be 64 hexadecimal digits")
}

pub fn run(Verify { file, key }: Verify) -> Result<()> {
    let bytes = read_upload(&file)?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let Proof { statement, signature } = serde_json::from_slice(json)
        .with_context(|| format!("{} is not a signed receipt", file.display()))?;
    ensure!(
        is_signed(&key, &statement, &signature),
        "the signature is wrong: the receipt has been changed, or is not signed with this key"
    );
    let Statement { order, post, post_name, name, received_at, deadline, corrected_at, test } =
        serde_json::from_str(&statement).context("this is not an application's receipt")?;
    println!("The signature is right.{}", if test { " It comes from test mode." } else { "" });
    println!("Order:     {order}\nName:      {name}\nPost:      {post_name} ({post})");
    println!("Received:  {received_at}\nDeadline:  {deadline}");
    corrected_at.inspect(|at| println!("Corrected: {at}"));
    let is_in_time = received_at.parse::<Timestamp>()? <= deadline.parse()?;
    ensure!(is_in_time, "the application came after this deadline");
    println!("The application came in time.");
    Ok(())
}
