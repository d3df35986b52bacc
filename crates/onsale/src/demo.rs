//! A server in test mode, with built-in catalogs and a store that is thrown away.

use anyhow::{Context, Result};
use onsale_catalog::Bundle;

use crate::cli::{Listen, Place, Serve};

/// The catalog file in a folder below `demo`, with the files that it names.
macro_rules! embedded {
    ($folder:literal $(, $path:literal)*) => {
        Bundle {
            name: concat!("demo/", $folder, "catalog.toml").to_owned(),
            text: include_str!(concat!("../demo/", $folder, "catalog.toml")).to_owned(),
            files: [$(
                ($path.to_owned(), include_bytes!(concat!("../demo/", $folder, $path)).to_vec())
            ),*].into(),
        }
    };
}

/// The catalogs' draws and waves count from this time, for which the demo puts its own start.
const OPENING: &str = "2025-01-01T10:00";

fn catalogs() -> Vec<Bundle> {
    vec![
        embedded!("examples/concert/", "hall.json", "logo.png", "poster.jpg"),
        embedded!("examples/shop/", "poster.jpg"),
        embedded!("examples/exam/", "posts.csv", "rooms.csv"),
        // These four have one seller, whose `[shop]` is that of the last.
        embedded!("", "logo.png", "concert.jpg", "marathon.jpg"),
        embedded!(
            "examples/railway/",
            "logo.png",
            "fares.csv",
            "stations.csv",
            "feed/agency.txt",
            "feed/calendar.txt",
            "feed/routes.txt",
            "feed/stop_times.txt",
            "feed/stops.txt",
            "feed/trips.txt"
        ),
    ]
}

pub fn run(listen: Listen) -> Result<()> {
    let now = format!("{:.0}", jiff::Timestamp::now());
    let mut catalogs = catalogs();
    for catalog in &mut catalogs {
        catalog.text = catalog.text.replace(OPENING, &now);
    }
    let folder = tempfile::Builder::new().prefix("onsale-demo-").tempdir();
    let folder = folder.context("cannot make a temporary folder")?;
    eprintln!(
        "This is a demo: open the address below in a browser. Ctrl-C ends it and its orders."
    );
    eprintln!("Its first draw closes in three minutes. Start it again for another.");
    let options = Serve {
        place: Place { data: Some(folder.path().to_owned()), database: None },
        listen,
        test_mode: true,
        is_demo: true,
        ..Serve::default()
    };
    crate::serve::run(options, catalogs)
}
