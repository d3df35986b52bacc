//! The `verify-draw` command: recomputes a draw from its public record alone.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use onsale_engine::doors::lottery::{
    ListHasher, Lots, announced_round, commitment_to, round_is_due,
};
use onsale_engine::records::EntryCode;
use onsale_engine::values::Time;
use onsale_web::{DrawView, Entry, PublicRecord};
use reqwest::Method;

use crate::cli::VerifyDraw;
use crate::progress::Bar;
use crate::remote::{path_part, public_request, send};

pub fn run(options: VerifyDraw) -> Result<()> {
    let PublicRecord { draw, entries, order, winners } =
        Bar::new().during("Reading", || read(&options))?;
    let mut hasher = ListHasher::new(&draw.offer);
    entries.iter().for_each(|entry| hasher.add(entry.0));
    let hash = hasher.finish();
    ensure!(
        draw.entries_hash == Some(hash.to_string()) && draw.entries as usize == entries.len(),
        "the entries are not those whose hash was published"
    );
    for (name, noted, stated) in [
        ("entries hash", &options.entries_hash, &draw.entries_hash),
        ("commitment", &options.commitment, &draw.commitment),
    ] {
        let noted = noted.as_ref().map(|noted| noted.trim().to_lowercase());
        ensure!(noted.is_none() || noted == *stated, "the {name} is not the one that you noted");
    }
    let mut sorted: Vec<_> = entries.iter().map(|entry| entry.0).collect();
    sorted.sort_unstable();
    ensure!(sorted.windows(2).all(|pair| pair[0] != pair[1]), "an entry is on the list twice");

    // With --order, stdout has nothing else.
    let mut report: Box<dyn Write> =
        if options.order { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
    writeln!(report, "Draw of {}: {} entries, with the hash {hash}.", draw.offer, entries.len())?;
    let own = own_entry(&options)?;
    ensure!(
        own.is_none_or(|own| sorted.binary_search(&own).is_ok()),
        "your entry is not on the list"
    );
    own.map(|own| writeln!(report, "Your entry {own} is on the list.")).transpose()?;
    let Some(randomness) = draw.randomness.as_ref().filter(|_| draw.stage == "decided") else {
        bail!(
            "the list is in order, but the draw is not decided yet; note the hash, and check again later"
        );
    };
    let randomness = hex::decode(randomness).context("the randomness is not hexadecimal")?;
    writeln!(report, "{}", check_randomness(&draw, &randomness)?)?;

    let drawn = Bar::new().during("Drawing", || {
        Lots::new(hash, &randomness).order(entries.iter().map(|entry| entry.0))
    });
    let drawn: Vec<Entry> = drawn.into_iter().map(|index| entries[index as usize]).collect();
    ensure!(drawn == order, "the entries were not decided in the order that the randomness gives");
    let mut ranked = drawn.iter().zip(1..);
    let ranks: Option<Vec<usize>> = winners
        .iter()
        .map(|winner| ranked.find(|(entry, _)| *entry == winner).map(|(_, rank)| rank))
        .collect();
    let ranks = ranks.context("the winners are not entries in the order drawn")?;
    writeln!(
        report,
        "The order is right. {} of the first {} got places at once.",
        ranks.len(),
        ranks.last().unwrap_or(&0)
    )?;
    if let passed @ 1.. = ranks.last().unwrap_or(&0) - ranks.len() {
        writeln!(
            report,
            "{passed} entries drawn before the last winner got none. That is right if their class was full, their group too large, or they were withdrawn; the record cannot show which."
        )?;
    }
    if let Some(at) = own.and_then(|own| drawn.iter().position(|entry| entry.0 == own)) {
        let luck =
            if ranks.contains(&(at + 1)) { "got places" } else { "did not get places at once" };
        writeln!(report, "Your entry was drawn as number {}, and {luck}.", at + 1)?;
    }
    if options.order {
        let mut out = std::io::BufWriter::new(std::io::stdout().lock());
        drawn
            .iter()
            .try_for_each(|entry| writeln!(out, "{}", entry.0))
            .and_then(|()| out.flush())?;
    }
    Ok(())
}

fn read(VerifyDraw { record, offer, server, .. }: &VerifyDraw) -> Result<PublicRecord> {
    let bytes = match (record, offer) {
        (Some(file), _) => std::fs::read(file).with_context(|| file.display().to_string())?,
        (None, offer) => {
            let path =
                format!("/v1/draws/{}/record", path_part(offer.as_deref().unwrap_or_default()));
            send(server, public_request(server, Method::GET, &path)?)?.bytes()?.into()
        }
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    serde_json::from_str(&text)
        .context("this is not a draw's record, as /v1/draws/OFFER/record gives it")
}

fn own_entry(options: &VerifyDraw) -> Result<Option<EntryCode>> {
    let entry = options
        .entry
        .as_ref()
        .map(|text| EntryCode::parse(text.trim()).context("--entry is 32 hexadecimal digits"));
    Ok(entry.transpose()?.or(options.form_id.as_ref().map(|id| EntryCode::of(id.trim()))))
}

/// Says what the randomness proves.
fn check_randomness(draw: &DrawView, randomness: &[u8]) -> Result<String> {
    let Some(round) = draw.round.filter(|_| draw.source == "drand") else {
        let commitment = commitment_to(randomness).to_string();
        ensure!(
            draw.source == "seed" && draw.commitment.as_ref() == Some(&commitment),
            "the seed is not the one that was committed to"
        );
        return Ok(format!(
            "The seed fits the commitment {commitment}. The seller could have known it beforehand."
        ));
    };
    ensure!(
        onsale_providers::verify_beacon(round, randomness),
        "the randomness is not drand's for round {round}"
    );
    let time = |text: Option<&str>| {
        anyhow::Ok(Time::from(text.unwrap_or_default().parse::<jiff::Timestamp>()?))
    };
    let (closes, sealed_at, due) =
        (time(Some(&draw.closes))?, time(draw.sealed_at.as_deref())?, round_is_due(round));
    ensure!(sealed_at < due, "the list was sealed after drand's round {round} was due");
    let mut proof = format!(
        "drand signed round {round}, due at {due}. The record says that the list was sealed at {sealed_at}."
    );
    if round != announced_round(closes) {
        proof += &format!(
            "\nThe list came too late for round {}, which had been announced. Ask the seller why.",
            announced_round(closes)
        );
    }
    Ok(proof)
}
