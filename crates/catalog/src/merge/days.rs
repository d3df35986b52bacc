//! Sets of service dates. Calendars can run for centuries, so they are kept by the week.

use onsale_engine::catalog::{Network, Service, Trip};
use onsale_engine::values::Day;

/// Alike weeks up to this many are listed day by day in a [`Service`].
const MOST_LISTED_WEEKS: i32 = 8;

/// Each week that differs from the one before, with its weekdays as in [`Service`]. Equal sets
/// have equal lists, and the last week is empty.
#[derive(Clone, Default)]
pub(super) struct Days(Vec<(i32, u8)>);

fn week_of(day: Day) -> i32 {
    (day.0 + 3).div_euclid(7)
}

fn monday(week: i32) -> Day {
    Day(week * 7 - 3)
}

impl Days {
    /// `turns` has every week in which `weekdays` may change.
    fn new(mut turns: Vec<i32>, weekdays: impl Fn(i32) -> u8) -> Days {
        turns.sort_unstable();
        turns.dedup();
        let mut before = 0;
        let weeks = turns.into_iter().map(|week| (week, weekdays(week)));
        Days(weeks.filter(|&(_, own)| std::mem::replace(&mut before, own) != own).collect())
    }

    pub fn of(service: &Service) -> Days {
        let days = [&service.first, &service.last].into_iter();
        let weeks = days.chain(&service.added).chain(&service.removed).map(|&day| week_of(day));
        Days::new(weeks.flat_map(|week| [week, week + 1]).collect(), |week| {
            (0..7).map(|bit| u8::from(service.runs_on(monday(week).plus(bit))) << bit).sum()
        })
    }

    fn at(&self, week: i32) -> u8 {
        self.0[..self.0.partition_point(|turn| turn.0 <= week)].last().map_or(0, |turn| turn.1)
    }

    fn combine(&self, other: &Days, by: fn(u8, u8) -> u8) -> Days {
        let turns = self.0.iter().chain(&other.0).map(|turn| turn.0).collect();
        Days::new(turns, |week| by(self.at(week), other.at(week)))
    }

    pub fn and(&self, other: &Days) -> Days {
        self.combine(other, |own, other| own & other)
    }

    pub fn or(&self, other: &Days) -> Days {
        self.combine(other, |own, other| own | other)
    }

    pub fn without(&self, other: &Days) -> Days {
        self.combine(other, |own, other| own & !other)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u32 {
        self.spans().map(|(from, to, weekdays)| to.abs_diff(from) * weekdays.count_ones()).sum()
    }

    fn spans(&self) -> impl Iterator<Item = (i32, i32, u8)> {
        self.0.windows(2).map(|pair| (pair[0].0, pair[1].0, pair[0].1)).filter(|span| span.2 != 0)
    }

    /// They share no date.
    pub fn services(&self) -> Vec<Service> {
        let (mut services, mut added) = (Vec::new(), Vec::new());
        for (from, to, weekdays) in self.spans() {
            let (first, last) = (monday(from), monday(to).plus(-1));
            let weekly = Service { weekdays, first, last, ..Service::default() };
            match to - from > MOST_LISTED_WEEKS {
                true => services.push(weekly),
                false => added.extend((first.0..=last.0).map(Day).filter(|&d| weekly.runs_on(d))),
            }
        }
        match services.first_mut() {
            Some(first) => first.added = added,
            None if added.is_empty() => {}
            None => services.push(Service { added, ..Service::default() }),
        }
        services
    }
}

/// The dates of each of a network's services.
pub(super) struct Calendar(Vec<Days>);

impl Calendar {
    pub fn of(network: &Network) -> Calendar {
        Calendar(network.services.iter().map(Days::of).collect())
    }

    pub fn days<'a>(&self, trips: impl IntoIterator<Item = &'a Trip>) -> Days {
        let mut each = trips.into_iter().map(|trip| &self.0[trip.service as usize]);
        let first = each.next().cloned().unwrap_or_default();
        each.fold(first, |all, own| all.or(own))
    }
}
