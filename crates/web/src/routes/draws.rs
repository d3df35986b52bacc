//! A draw's stage, and its public record, which the command line shares.

use std::collections::VecDeque;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use onsale_engine::records::EntryCode;
use onsale_engine::values::{Id, Time};
use onsale_node::{DrawRecord, DrawSummary};
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use super::{AppState, PathId, blocking};
use crate::problem::Problem;
use crate::stream::in_pieces;
use crate::wire::{LocalTime, json};

const CACHED_BYTES: usize = 256 << 20;
const CACHED_RECORDS: usize = 64;

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Draw)]
pub struct DrawView {
    pub offer: String,
    /// `open`, `closed`, `sealed`, `deciding` or `decided`.
    pub stage: String,
    #[schema(format = DateTime)]
    pub closes: String,
    pub entries: u32,
    /// `seed` or `drand`.
    pub source: String,
    /// With a seed: the SHA-256 of its hexadecimal digits.
    pub commitment: Option<String>,
    /// With drand: the quicknet round that is planned, and the one that is used.
    pub announced_round: Option<u64>,
    pub round: Option<u64>,
    /// From `sealed` on.
    pub entries_hash: Option<String>,
    #[schema(format = DateTime)]
    pub sealed_at: Option<String>,
    /// From `deciding` on: the seed, or the round's signature.
    pub randomness: Option<String>,
}

impl DrawView {
    pub(super) fn of(
        DrawSummary { draw, closing, entries, zone }: &DrawSummary,
        now: Time,
    ) -> DrawView {
        let stage = match (draw.seal, &draw.randomness) {
            (None, _) if now < closing.at => "open",
            (None, _) => "closed",
            (Some(_), None) => "sealed",
            (Some(_), Some(_)) if draw.is_decided() => "decided",
            (Some(_), Some(_)) => "deciding",
        };
        let told = |time| LocalTime::at(time, zone).text().to_owned();
        DrawView {
            offer: draw.offer.to_string(),
            stage: stage.to_owned(),
            closes: told(closing.at),
            entries: *entries,
            source: if closing.round.is_some() { "drand" } else { "seed" }.to_owned(),
            commitment: closing.round.is_none().then(|| draw.commitment.to_string()),
            announced_round: closing.round,
            round: draw.seal.and_then(|seal| seal.round),
            entries_hash: draw.seal.map(|seal| seal.entries_hash.to_string()),
            sealed_at: draw.seal.map(|seal| told(seal.at)),
            randomness: draw.randomness.as_ref().map(hex::encode),
        }
    }
}

/// Each entry is the first 32 hexadecimal digits of the SHA-256 of its `form_id`.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct PublicRecord {
    pub draw: DrawView,
    /// In order of arrival.
    pub entries: Vec<Entry>,
    /// In the order in which they were decided. Empty until all are.
    pub order: Vec<Entry>,
    /// Those that got places at once, in that order.
    pub winners: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(try_from = "compact_str::CompactString")]
#[schema(value_type = String)]
pub struct Entry(pub EntryCode);

impl TryFrom<compact_str::CompactString> for Entry {
    type Error = &'static str;
    fn try_from(text: compact_str::CompactString) -> Result<Entry, Self::Error> {
        EntryCode::parse(&text).map(Entry).ok_or("an entry is 32 hexadecimal digits")
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// The records that were last asked for, each with its stage. One is built at a time.
#[derive(Default)]
pub(crate) struct RecordCache(tokio::sync::Mutex<VecDeque<(Id, String, Bytes)>>);

/// Show a draw
#[utoipa::path(get, path = "/v1/draws/{id}", tag = "doors",
    params(("id" = String, Path, description = "The offer.")),
    responses((status = 200, description = "At any stage.", body = DrawView)))]
pub(super) async fn draw(State(app): AppState, PathId(id): PathId) -> Result<Response, Problem> {
    Ok(json(StatusCode::OK, &DrawView::of(&app.node.draw(&id).await?, app.node.clock().now())))
}

/// Get a draw's public record
///
/// What `onsale verify-draw` reads. It has no personal data. Before the list is sealed there is
/// none: 409 `not_sealed`.
#[utoipa::path(get, path = "/v1/draws/{id}/record", tag = "doors",
    params(("id" = String, Path, description = "The offer.")),
    responses((status = 200, description = "About 70 bytes for each entry.", body = PublicRecord)))]
pub(super) async fn record(State(app): AppState, PathId(id): PathId) -> Result<Response, Problem> {
    let summary = app.node.draw(&id).await?;
    let (draw, offer) =
        (DrawView::of(&summary, app.node.clock().now()), summary.draw.offer.clone());
    if summary.draw.seal.is_none() {
        let detail = "The record is published once a draw with at least one entry has closed.";
        return Err(Problem::new(StatusCode::CONFLICT, "not_sealed", detail));
    }
    let caching = if summary.draw.is_decided() { "public, max-age=86400" } else { "no-store" };
    let mut cache = app.draw_records.0.lock().await;
    let bytes = match cache.iter().find(|(id, stage, _)| *id == offer && *stage == draw.stage) {
        Some((.., bytes)) => bytes.clone(),
        None => {
            let (stage, record) = (draw.stage.clone(), app.node.draw_record(summary).await?);
            let bytes = blocking(|| encode(draw, record)).await?;
            cache.retain(|(id, ..)| *id != offer);
            while cache.len() >= CACHED_RECORDS
                || cache.iter().map(|c| c.2.len()).sum::<usize>() > CACHED_BYTES
            {
                cache.pop_front();
            }
            cache.push_back((offer, stage, bytes.clone()));
            bytes
        }
    };
    Ok((
        [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, caching)],
        in_pieces(bytes),
    )
        .into_response())
}

fn encode(draw: DrawView, DrawRecord { entries, results }: DrawRecord) -> Bytes {
    let entries: Vec<_> = entries.into_iter().map(Entry).collect();
    let entry = |&(index, _): &(u32, bool)| entries.get(index as usize).copied();
    let order = results.iter().filter_map(entry).collect();
    let winners = results.iter().filter(|(_, won)| *won).filter_map(entry).collect();
    serde_json::to_vec(&PublicRecord { draw, entries, order, winners })
        .expect("it can be written as JSON")
        .into()
}
