//! Zips, folders and paths.

use std::fs;

use onsale_catalog::{Bundle, compile};

use crate::support::{Railway, SECOND, assert_says, zip};

fn zipped(folders: &[&str]) -> Railway {
    let Railway(mut bundle) = Railway::new();
    let files = std::mem::take(&mut bundle.files);
    let members = folders.iter().flat_map(|folder| {
        files.iter().map(|(name, bytes)| (name.replace("feed/", folder), bytes.clone()))
    });
    bundle.files.insert("feed".into(), zip(members));
    Railway(bundle)
}

#[test]
fn a_zip_holds_one_feed_at_any_depth() {
    for folders in [&[""][..], &["a/b c/", "__MACOSX/a/b c/"], &["gtfs\\"]] {
        assert_eq!(zipped(folders).timetable(), Railway::new().timetable());
    }
    zipped(&["old/", "new/"]).is_refused(&["`old/stop_times.txt` and `new/stop_times.txt`"]);
    zipped(&[]).is_refused(&["no stop_times.txt"]);
}

#[test]
fn a_damaged_or_swollen_zip_is_refused() {
    let damaged = |damage: &dyn Fn(&mut Vec<u8>)| {
        let mut railway = zipped(&[""]);
        damage(railway.0.files.get_mut("feed").unwrap());
        railway
    };
    let stated_size = |size: u32| {
        damaged(&|zip| {
            let entry = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
            zip[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        })
    };
    damaged(&|zip| zip.truncate(zip.len() / 2)).is_refused(&["feed: this is not a readable zip"]);
    damaged(&|zip| zip[50] ^= 0xff).is_refused(&["feed/agency.txt: cannot unzip"]);
    stated_size(600 << 20).is_refused(&["agency.txt", "512 MiB"]);
    stated_size(10).is_refused(&["agency.txt", "cannot unzip"]);
}

#[test]
fn paths_are_relative_to_the_catalog_file() {
    let home = tempfile::tempdir().unwrap();
    let railway = Railway::new().settings(&format!("stations = 'list.csv'\n{SECOND}"));
    fs::create_dir_all(home.path().join("feed/2030")).unwrap();
    for (name, bytes) in &railway.clone().file("shapes.txt", "unused").0.files {
        fs::write(home.path().join(name.replace('/', "/2030/")), bytes).unwrap();
    }
    let path = home.path().join("catalog.toml");
    fs::write(&path, format!("\u{feff}{}", railway.0.text.replace("'feed'", "'feed/'"))).unwrap();
    let missing = Bundle::read(&path).unwrap_err().to_string();
    assert_says(
        &missing,
        &["catalog.toml line 6, column 12 (stations)", "cannot read", "list.csv"],
    );

    fs::write(home.path().join("list.csv"), "name,city\nAsh,Forest\n").unwrap();
    let bundle = Bundle::read(&path).unwrap();
    assert_eq!(bundle.files.len(), railway.0.files.len() + 1);
    assert!(bundle.files.contains_key("feed/2030/stops.txt"));
    home.close().unwrap();
    let network = compile(&bundle).unwrap().timetables.remove(0).network;
    assert_eq!(network.stops[0].city.as_deref(), Some("Forest"));
    assert_eq!(network.trains, Railway::new().timetable().network.trains);
}
