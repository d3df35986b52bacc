//! An example with one file changed: its catalog, a GTFS table, a list, a plan or a picture.

#![no_main]

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use libfuzzer_sys::fuzz_target;
use onsale_catalog::{Bundle, Directory, compile, merge, sources};
use onsale_engine::catalog::{Catalog, Fare, Offer, Run};
use onsale_engine::stock::{Inventory, Stretch};
use onsale_fuzz::{files_in, path_and_content};

const FILE: &str = "catalog.toml";

/// By folder, each with what it compiles to.
static EXAMPLES: LazyLock<BTreeMap<&str, (Bundle, Catalog)>> = LazyLock::new(|| {
    let example = |folder| {
        let mut files = files_in(&format!("examples/{folder}"));
        let text = String::from_utf8(files.remove(FILE).unwrap()).unwrap();
        let bundle = Bundle { name: FILE.into(), text, files };
        let catalog = merge(&Catalog::default(), compile(&bundle).unwrap()).0;
        (folder, (bundle, catalog))
    };
    ["concert", "exam", "railway", "shop"].map(example).into()
});

fuzz_target!(|input: &[u8]| {
    let Some((bundle, before)) = changed_example(input) else { return };
    let draft = match compile(&bundle) {
        Ok(draft) => draft,
        Err(error) => return drop(error.in_settings(&bundle.text)),
    };
    sources::split(&bundle, str::to_owned).expect("what compiles can be edited");
    let catalog = merge(before, draft.clone()).0;
    let stored = Catalog::decode(&catalog.encode()).expect("what compiles can be loaded");
    assert_eq!(merge(&stored, draft).1, [], "applying it again changes nothing");
    show(catalog);
});

fn changed_example(input: &[u8]) -> Option<(Bundle, &'static Catalog)> {
    let (path, content) = path_and_content(input)?;
    let (folder, path) = path.split_once('/')?;
    let (bundle, catalog) = EXAMPLES.get(folder)?;
    let mut bundle = bundle.clone();
    if path.ends_with(".toml") {
        bundle.text = str::from_utf8(content).ok()?.to_owned();
    } else {
        bundle.files.insert(path.to_owned(), content.to_vec());
    }
    Some((bundle, catalog))
}

/// Works out what buyers would be shown, on the first and the last day of each calendar.
fn show(catalog: Catalog) {
    let catalog = Arc::new(catalog);
    catalog.events().iter().for_each(|event| show_offer(&event.id, &Offer::Event(event)));
    for timetable in catalog.timetables() {
        let (network, directory) = (&timetable.network, Directory::new(catalog.clone()));
        for train in network.trains.iter().take(4) {
            let service = &network.services[train.trips[0].service as usize];
            let place = |call: usize| {
                let stop = &network.stops[train.calls[call].stop as usize];
                directory.place(&stop.id).expect("a stop is found by its id")
            };
            let (from, to) = (place(0), place(train.calls.len() - 1));
            for day in [service.first, service.last] {
                let run = Run::new(timetable, train, day);
                show_offer(&run.id(), &Offer::Run(run));
                directory.journeys(&from, &to, day, &mut Vec::new());
                directory.connections(&from, &to, day, |_| true);
            }
        }
    }
}

fn show_offer(id: &str, offer: &Offer) {
    let (inventory, legs) = (Inventory::default(), offer.all_legs());
    let now = offer.closes(legs).plus(-1).min(offer.retires());
    for class in offer.classes() {
        let stretch = Stretch::new(id, offer, class, legs);
        assert!(inventory.available(stretch, now) <= class.capacity.size());
        for price in Fare::ALL.into_iter().filter_map(|fare| inventory.price(stretch, fare, now)) {
            assert!(price.0 >= 0, "{} costs {price:?}", class.id);
        }
        if let Some(seating) = class.capacity.seating() {
            let last = seating.size() - 1;
            assert_eq!(seating.seat(&seating.label(last)), Some(last));
        }
    }
}
