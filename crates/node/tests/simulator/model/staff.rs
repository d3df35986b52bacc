//! Pauses, releases, keys and registrations, and what stays held back.

use onsale_engine::catalog::{Class, Moment};
use onsale_engine::values::Id;
use onsale_engine::{Outcome, Refusal, Release, StaffChange};

use super::stock::Stock;
use super::{Listing, Model};
use crate::server::Answer;

/// Whether what staff did to `target` applies to `offer`.
pub(super) fn covers(target: &Id, offer: &str) -> bool {
    target.as_str() == offer || target.as_str() == "rail" && offer.starts_with("rail~")
}

impl Model {
    pub(super) fn is_paused(&self, offer: &str) -> bool {
        self.paused.iter().any(|target| covers(target, offer))
    }

    pub(super) fn hold_back(
        &self,
        stock: &mut Stock,
        offer: &Id,
        listing: &Listing,
        class: &Class,
    ) {
        let released = self.releases.iter().filter(|(t, c, _)| covers(t, offer) && *c == class.id);
        let (mut waves, mut reserve) = (class.held_back.waves.clone(), class.held_back.reserve);
        for (_, _, release) in released {
            match release {
                Release::Wave(id) => waves.retain(|wave| wave.id != *id),
                Release::Reserve(count) => {
                    reserve = reserve.min(class.held_back.reserve.saturating_sub(*count))
                }
            }
        }
        let is_to_come = |at: Option<Moment>| at.is_none_or(|at| self.now < listing.time_of(at));
        waves.retain(|wave| is_to_come(wave.at));
        stock.in_waves = waves.iter().map(|wave| wave.size as usize).sum();
        stock.reserve = reserve as usize;
        stock.next_wave = waves.iter().filter_map(|wave| Some(listing.time_of(wave.at?))).min();
        let allotments = class.held_back.allotments.iter().filter(|a| is_to_come(a.until));
        stock.allotments = allotments.map(|a| (a.institution.clone(), a.size as usize)).collect();
    }

    pub(super) fn change(&mut self, change: &StaffChange) -> Answer {
        match change.clone() {
            StaffChange::Pause { target, paused } => {
                self.classes_of(&target)?;
                self.paused.retain(|other| *other != target);
                self.paused.extend(paused.then_some(target));
            }
            StaffChange::Release { target, class, what } => {
                self.check_release(&target, &class, &what)?;
                self.coverage.note(match what {
                    Release::Wave(_) => "wave released",
                    Release::Reserve(_) => "reserve released",
                });
                self.releases.push((target, class, what));
            }
            StaffChange::CallOff(_)
            | StaffChange::MoveCursor(_)
            | StaffChange::Shift(_)
            | StaffChange::Suspend { .. } => {
                unreachable!("the model is not sent {change:?}")
            }
            StaffChange::IssueKey(holder) => drop(self.keys.insert(holder.name.clone(), holder)),
            StaffChange::RevokeKey(name) => {
                self.keys.remove(&name).ok_or(Refusal::UnknownKey)?;
                self.coverage.note("key revoked");
            }
            StaffChange::Register { person, is_registered } => {
                self.registered.retain(|other| *other != person);
                self.registered.extend(is_registered.then_some(person));
            }
        }
        Ok(Outcome::Done)
    }

    fn classes_of(&self, target: &Id) -> Result<Vec<Class>, Refusal> {
        if target.as_str() == "rail" {
            return Ok(self.catalog.timetables()[0].makeups.concat());
        }
        Ok(Listing::find(&self.catalog, target).ok_or(Refusal::UnknownOffer)?.classes.to_vec())
    }

    fn check_release(&self, target: &Id, class: &Id, what: &Release) -> Result<(), Refusal> {
        let classes = self.classes_of(target)?;
        let held_back = || classes.iter().filter(|c| c.id == *class).map(|c| &c.held_back);
        let reserve = held_back().map(|held| held.reserve).max().ok_or(Refusal::UnknownClass)?;
        let released = self.releases.iter().filter_map(|release| match release {
            (t, c, Release::Reserve(count)) if t == target && c == class => Some(*count),
            _ => None,
        });
        let released = released.max().unwrap_or(0);
        match what {
            Release::Wave(id) if !held_back().flat_map(|held| &held.waves).any(|w| w.id == *id) => {
                Err(Refusal::UnknownWave)
            }
            Release::Reserve(count) if *count < released || *count > reserve => {
                Err(Refusal::BeyondReserve { reserve, released })
            }
            _ => Ok(()),
        }
    }
}
