//! A server in test mode, with a built-in catalog and a store that is thrown away.

use anyhow::{Context, Result};
use onsale_catalog::Bundle;

use crate::cli::{Listen, Place, Serve};

macro_rules! embedded {
    ($($path:literal),*) => {
        [$(($path.to_owned(), include_bytes!(concat!("../demo/", $path)).to_vec())),*].into()
    };
}

/// The catalog's draws and waves count from this time, for which the demo puts its own start.
const OPENING: &str = "2025-01-01T10:00";

pub fn run(listen: Listen) -> Result<()> {
    let now = format!("{:.0}", jiff::Timestamp::now());
    let catalog = Bundle {
        name: "the demo catalog".to_owned(),
        text: include_str!("../demo/catalog.toml").replace(OPENING, &now),
        files: embedded!(
            "stations.csv",
            "rail/agency.txt",
            "rail/calendar.txt",
            "rail/routes.txt",
            "rail/stop_times.txt",
            "rail/stops.txt",
            "rail/trips.txt"
        ),
    };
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
        ..Serve::default()
    };
    crate::serve::run(options, Some(catalog))
}
