//! Desks, and the papers that show them.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;

use super::Exam;
use crate::output::pass_on;
use crate::progress::Bar;
use crate::remote::wait_for;

const NOT_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Args)]
pub struct Assign {
    #[command(flatten)]
    exam: Exam,
    /// Only move those who sit in this room to free desks in others; may be repeated
    #[arg(long, value_name = "ROOM", value_delimiter = ',', conflicts_with = "order")]
    vacate: Vec<String>,
    /// Only seat this application
    #[arg(long, requires = "room")]
    order: Option<String>,
    /// Its room
    #[arg(long, requires = "order")]
    room: Option<String>,
    /// Its desk, if not the room's first free one
    #[arg(long, value_name = "N", requires = "order")]
    desk: Option<u16>,
}

#[derive(Args)]
pub struct Print {
    #[command(flatten)]
    exam: Exam,
    /// Only this room
    #[arg(long)]
    room: Option<String>,
    /// Write a file for each room into this folder, and not one document to stdout
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Assignment {
    assigned: usize,
    kept: usize,
    missed: usize,
    free_desks: usize,
    doubles: Vec<Vec<String>>,
}

pub fn assign(Assign { exam, vacate, order, room, desk }: Assign) -> Result<()> {
    let body = serde_json::json!({"vacate": vacate, "order": order, "room": room, "desk": desk});
    let request = exam.request(Method::POST, "desks")?.json(&body);
    let Assignment { assigned, kept, missed, free_desks, doubles } =
        wait_for("Assigning", &exam.server, request)?.json()?;
    println!("Desks assigned: {assigned}. Assigned before: {kept}. Still free: {free_desks}.");
    for orders in doubles {
        let (desks, orders) = (orders.len(), orders.join(", "));
        println!("Warning: one person has {desks} desks at the same time, for {orders}.");
    }
    ensure!(missed == 0, "applications that changed meanwhile: {missed}; run this again");
    Ok(())
}

/// `paper` is `cards` or `sheets`.
pub fn print(paper: &str, Print { exam, room, out }: Print) -> Result<()> {
    let request = exam.request(Method::GET, paper)?.query(&[("room", room)]);
    let reply = wait_for("Printing", &exam.server, request)?;
    let Some(folder) = out else { return pass_on(reply) };
    let rooms = split_by_room(BufReader::new(Bar::new().receiving(reply)), &folder, paper)
        .with_context(|| format!("the files in {} are incomplete", folder.display()))?;
    ensure!(rooms > 0, "nobody has a desk yet; run `onsale exam assign` first");
    println!("Rooms written to {}: {rooms}.", folder.display());
    Ok(())
}

/// Each file starts with what comes before the first room.
fn split_by_room(document: impl BufRead, folder: &Path, paper: &str) -> Result<usize> {
    std::fs::create_dir_all(folder)?;
    let (mut head, mut file, mut rooms) = (String::new(), None, 0);
    for line in document.lines() {
        let line = line? + "\n";
        if let Some(room) = line.strip_prefix("<!-- room ").and_then(|r| r.strip_suffix(" -->\n")) {
            let name = format!("{paper}-{}.html", utf8_percent_encode(room, NOT_IN_NAMES));
            // They hold people's photos and documents.
            let mut options = File::options();
            let new = options.write(true).create(true).truncate(true).mode(0o600);
            file.insert(new.open(folder.join(name))?).write_all(head.as_bytes())?;
            rooms += 1;
        } else if let Some(file) = &mut file {
            file.write_all(line.as_bytes())?;
        } else {
            head += &line;
        }
    }
    Ok(rooms)
}
