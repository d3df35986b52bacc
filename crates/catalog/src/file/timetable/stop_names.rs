//! Finds the stop that a catalog file or a fare table names.

use hashbrown::HashMap;
use onsale_engine::catalog::Stop;
use onsale_engine::values::Id;
use unicode_normalization::UnicodeNormalization;

use crate::words::quoted;

/// None stands for several stations.
type Lookup = HashMap<Id, Option<u32>>;

pub(super) struct StopNames {
    ids: Vec<Id>,
    /// The first that has a text decides: by id, by name, by code, and by any of them loosely.
    lookups: [Lookup; 4],
}

impl StopNames {
    /// `codes` has each stop's `stop_code`.
    pub fn new(stops: &[Stop], codes: &[Id]) -> StopNames {
        let mut lookups: [Lookup; 4] = Default::default();
        let mut add = |kind: usize, key: Id, stop: u32| {
            if !key.is_empty() {
                let found = lookups[kind].entry(key).or_insert(Some(stop));
                *found = found.filter(|&other| other == stop);
            }
        };
        for ((stop, code), index) in stops.iter().zip(codes).zip(0..) {
            // Platforms often carry their station's name.
            let station = stop.parent.unwrap_or(index);
            add(0, stop.id.clone(), index);
            add(1, stop.name.as_str().into(), station);
            add(2, code.clone(), station);
            add(3, loose(&stop.id), index);
            add(3, loose(&stop.name), station);
        }
        StopNames { ids: stops.iter().map(|stop| stop.id.clone()).collect(), lookups }
    }

    /// The error gives the cause and the remedy.
    pub fn find(&self, text: &str) -> Result<u32, String> {
        let [exact @ .., loosely] = &self.lookups;
        match exact.iter().find_map(|lookup| lookup.get(text)).or_else(|| loosely.get(&loose(text)))
        {
            Some(&Some(stop)) => Ok(stop),
            Some(None) => {
                Err(format!("several stations are called {}; use a stop_id", quoted(text)))
            }
            None => {
                let remedy = "use a stop_id or stop_name from stops.txt";
                Err(format!("no station {}; {remedy}", quoted(text)))
            }
        }
    }

    pub fn id(&self, stop: u32) -> &Id {
        &self.ids[stop as usize]
    }
}

fn loose(text: &str) -> Id {
    let kept = text.nfkc().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase);
    let kept: String = kept.collect();
    kept.strip_suffix('站').unwrap_or(&kept).into()
}
