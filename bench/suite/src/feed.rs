//! The Chinese timetable of 2019, which is not part of this repository.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use zip::ZipArchive;

pub fn path() -> Result<PathBuf> {
    let beside =
        || crate::process::bench_folder().join("../../shared/data/china-rail-2019.gtfs.zip");
    let path = std::env::var_os("ONSALE_BENCH_FEED").map_or_else(beside, PathBuf::from);
    path.canonicalize().context("set ONSALE_BENCH_FEED to the path of the Chinese GTFS feed")
}

/// Each trip's stop ids, by trip id. In this feed a trip's id is its train number.
pub fn trips() -> Result<BTreeMap<String, Vec<String>>> {
    let mut zip = ZipArchive::new(File::open(path()?)?)?;
    let mut table = csv::Reader::from_reader(zip.by_name("stop_times.txt")?);
    let header = table.headers()?.clone();
    let column = |name| header.iter().position(|column| column == name).context("no such column");
    let (trip, stop) = (column("trip_id")?, column("stop_id")?);
    let mut trips = BTreeMap::<_, Vec<_>>::new();
    for row in table.records() {
        let row = row?;
        trips.entry(row[trip].to_owned()).or_default().push(row[stop].to_owned());
    }
    Ok(trips)
}

/// The least that an import can do: inflate every file and split it into fields.
pub fn time_to_unzip_and_parse() -> Result<Duration> {
    let started = Instant::now();
    let mut zip = ZipArchive::new(File::open(path()?)?)?;
    let mut row = csv::StringRecord::new();
    for index in 0..zip.len() {
        let mut table = csv::Reader::from_reader(zip.by_index(index)?);
        while table.read_record(&mut row)? {
            std::hint::black_box(&row);
        }
    }
    Ok(started.elapsed())
}

/// Unpacks it as its next edition: a year longer, and with the trains whose numbers end in 11
/// half a minute later.
pub fn write_next_edition(folder: &Path) -> Result<()> {
    ZipArchive::new(File::open(path()?)?)?.extract(folder)?;
    let edit = |name, edit: fn(&str) -> String| {
        let text = std::fs::read_to_string(folder.join(name))?;
        std::fs::write(folder.join(name), text.split_inclusive('\n').map(edit).collect::<String>())
    };
    edit("calendar.txt", |line| line.replace("20351231", "20361231"))?;
    Ok(edit("stop_times.txt", |line| match line.split_once(',') {
        Some((trip, _)) if trip.ends_with("11") => line.replace(":00,", ":30,"),
        _ => line.to_owned(),
    })?)
}
