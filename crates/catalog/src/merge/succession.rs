//! Finds the train of the old timetable that each new one continues, whatever their dates.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use onsale_engine::catalog::{Network, Train, Trip};
use onsale_engine::values::Id;
use smallvec::SmallVec;

/// A train's stops and times, comparable between networks.
#[derive(Clone, Copy)]
pub(super) struct Schedule<'a>(pub &'a Network, pub &'a Train);

impl<'a> Schedule<'a> {
    pub fn stops(self) -> impl Iterator<Item = &'a str> {
        self.1.calls.iter().map(|call| self.0.stops[call.stop as usize].id.as_str())
    }

    pub fn times(self) -> impl Iterator<Item = (u32, u32)> {
        self.1.calls.iter().map(|call| (call.arrives, call.departs))
    }
}

impl PartialEq for Schedule<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.times().eq(other.times()) && self.stops().eq(other.stops())
    }
}

impl Eq for Schedule<'_> {}

impl Hash for Schedule<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.stops().next().hash(hasher);
        self.times().for_each(|times| times.hash(hasher));
    }
}

pub(super) fn forebears(old: &Network, new: &Network) -> Vec<Option<usize>> {
    let mut pairs = Pairs {
        old,
        new,
        forebears: vec![None; new.trains.len()],
        continued: vec![false; old.trains.len()],
    };
    // Identical trains that are kept apart must not swap keys, so trip ids decide among them.
    pairs.join_by(|schedule| schedule.1.trips.iter().map(move |trip| (schedule, &trip.id)));
    // Travellers go by a train's number, also when it is retimed into the old times of another.
    let trains_of_name = trains_by([old, new], |trip| &trip.name);
    let is_own = |name: &&Id| trains_of_name[name] == [1, 1];
    pairs.join_by(|schedule| {
        let names = schedule.1.trips.iter().map(|trip| &trip.name).filter(is_own);
        names.map(move |name| (name, schedule.stops().collect::<Vec<_>>()))
    });
    pairs.join_by(|schedule| [schedule]);

    // A trip on several trains is a frequency, whose departures are told apart by time.
    let trains_of_trip = trains_by([old, new], |trip| &trip.id);
    let is_frequency = |id| trains_of_trip[&id].iter().any(|&trains| trains > 1);
    pairs.join_by(|Schedule(_, train)| {
        let (ids, start) = (train.trips.iter().map(|trip| &trip.id), train.calls[0].departs);
        ids.map(move |id| (id, is_frequency(id).then_some(start)))
    });
    pairs.forebears
}

/// For each id or name of a trip, how many trains of each network have it.
fn trains_by(networks: [&Network; 2], of_trip: fn(&Trip) -> &Id) -> HashMap<&Id, [u32; 2]> {
    let mut counts = HashMap::<_, [u32; 2]>::new();
    for (side, network) in networks.into_iter().enumerate() {
        for train in &network.trains {
            let mut own: SmallVec<[_; 2]> = train.trips.iter().map(of_trip).collect();
            own.sort_unstable();
            own.dedup();
            own.into_iter().for_each(|id| counts.entry(id).or_default()[side] += 1);
        }
    }
    counts
}

struct Pairs<'a> {
    old: &'a Network,
    new: &'a Network,
    /// For each new train, the old one that it continues.
    forebears: Vec<Option<usize>>,
    /// For each old train.
    continued: Vec<bool>,
}

impl<'a> Pairs<'a> {
    /// Pairs trains that are still single and have a trait in common.
    fn join_by<I>(&mut self, traits: impl Fn(Schedule<'a>) -> I)
    where
        I: IntoIterator<Item: Hash + Eq>,
    {
        let mut singles: HashMap<I::Item, SmallVec<[usize; 1]>> = HashMap::new();
        for (index, train) in self.old.trains.iter().enumerate().rev() {
            if !self.continued[index] {
                for shared in traits(Schedule(self.old, train)) {
                    singles.entry(shared).or_default().push(index);
                }
            }
        }
        for (train, forebear) in self.new.trains.iter().zip(&mut self.forebears) {
            if forebear.is_some() {
                continue;
            }
            *forebear = traits(Schedule(self.new, train)).into_iter().find_map(|shared| {
                let candidates = singles.get_mut(&shared)?;
                std::iter::from_fn(|| candidates.pop()).find(|&index| !self.continued[index])
            });
            if let Some(index) = *forebear {
                self.continued[index] = true;
            }
        }
    }
}
