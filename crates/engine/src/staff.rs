//! What staff change without a new catalog: a sale's controls, keys, and registered people.

use minicbor::{Decode, Encode};

use crate::Engine;
use crate::catalog::Class;
use crate::command::{Outcome, Refusal};
use crate::records::{Control, Cursor, Fact, FactKey, FactKind, KeyHolder, Released, Why};
use crate::values::{Id, KeyedHash};

/// Each can be sent again without effect.
#[derive(Clone, Debug, Encode, Decode)]
pub enum StaffChange {
    /// `target` is an event, a timetable or a run.
    #[n(0)]
    Pause {
        #[n(0)]
        target: Id,
        #[n(1)]
        paused: bool,
    },
    #[n(1)]
    Release {
        #[n(0)]
        target: Id,
        #[n(1)]
        class: Id,
        #[n(2)]
        what: Release,
    },
    /// It replaces the key of that name.
    #[n(2)]
    IssueKey(#[n(0)] KeyHolder),
    #[n(3)]
    RevokeKey(#[n(0)] Id),
    #[n(4)]
    Register {
        #[n(0)]
        person: KeyedHash,
        #[n(1)]
        is_registered: bool,
    },
    /// Cancels an event or a run for good, and refunds everyone.
    #[n(5)]
    CallOff(#[n(0)] Id),
    /// Keeps the place of a reader of the events, unless there has been a later replay.
    #[n(6)]
    MoveCursor(#[n(0)] Cursor),
    /// Stops or reopens the sale of something that may not take place, and tells its holders.
    #[n(7)]
    Suspend {
        #[n(0)]
        target: Id,
        #[n(1)]
        suspended: bool,
    },
    #[n(8)]
    Shift(#[n(0)] crate::ShiftChange),
}

#[derive(Clone, Debug, Encode, Decode)]
pub enum Release {
    #[n(0)]
    Wave(#[n(0)] Id),
    /// So many of the reserve in all, counting those released before.
    #[n(1)]
    Reserve(#[n(0)] u32),
}

impl Engine {
    pub(crate) fn change_by_staff(&mut self, change: &StaffChange) -> Result<Outcome, Refusal> {
        match change {
            StaffChange::Pause { target, paused } => {
                self.classes_of(target)?;
                self.put_fact(Fact::Control(Control { paused: *paused, ..self.control(target) }));
            }
            StaffChange::Suspend { target, suspended } => {
                self.classes_of(target)?;
                let control = self.control(target);
                if control.suspended_at.is_some() != *suspended {
                    let suspended_at = suspended.then_some(self.state.now);
                    self.put_fact(Fact::Control(Control { suspended_at, ..control }));
                    let why = if *suspended { Why::Suspended } else { Why::Reinstated };
                    let posts = self.inventory().catalog().posts_of(target).map(|post| &post.id);
                    let news: Vec<_> = posts.chain([target]).map(|id| (id.clone(), why)).collect();
                    self.announce(news, Vec::new());
                }
            }
            StaffChange::Release { target, class, what } => {
                self.release_stock(target, class, what)?
            }
            StaffChange::Shift(change) => self.change_shift(change)?,
            StaffChange::CallOff(offer) => self.call_off(offer)?,
            StaffChange::MoveCursor(cursor) => {
                if self.facts().cursor(&cursor.reader).is_some_and(|c| c.replays > cursor.replays) {
                    return Err(Refusal::CursorMoved);
                }
                let after = self.state.counters.events.min(cursor.after);
                self.put_fact(Fact::Cursor(Cursor { after, ..cursor.clone() }));
            }
            StaffChange::IssueKey(holder) => self.put_fact(Fact::Key(holder.clone())),
            StaffChange::RevokeKey(name) if self.facts().has_key(name) => {
                self.forget(FactKey { kind: FactKind::Key, name: name.clone(), number: 0 });
            }
            StaffChange::RevokeKey(_) => return Err(Refusal::UnknownKey),
            StaffChange::Register { person, is_registered: true } => {
                self.put_fact(Fact::Registration(*person));
            }
            StaffChange::Register { person, .. } => self.forget(Fact::Registration(*person).key()),
        }
        Ok(Outcome::Done)
    }

    fn control(&self, target: &Id) -> Control {
        let untouched = || Control { target: target.clone(), ..Control::default() };
        self.facts().control(target).cloned().unwrap_or_else(untouched)
    }

    fn classes_of(&self, target: &str) -> Result<Vec<&Class>, Refusal> {
        let catalog = self.inventory().catalog();
        match (catalog.timetable(target), catalog.offer(target)) {
            (Some(timetable), _) => Ok(timetable.makeups.iter().flatten().collect()),
            (None, Some(offer)) => Ok(offer.classes().iter().collect()),
            (None, None) if catalog.exam(target).is_some() => Ok(Vec::new()),
            (None, None) => Err(Refusal::UnknownOffer),
        }
    }

    fn release_stock(&mut self, target: &Id, class: &Id, what: &Release) -> Result<(), Refusal> {
        let mut classes = self.classes_of(target)?;
        classes.retain(|listed| listed.id == *class);
        let reserve = classes.iter().map(|class| class.held_back.reserve).max();
        let reserve = reserve.ok_or(Refusal::UnknownClass)?;
        let mut waves = classes.iter().flat_map(|class| &class.held_back.waves);

        let mut control = self.control(target);
        let earlier = control.released.iter().position(|released| released.class == *class);
        let mut released = earlier.map(|at| control.released.remove(at)).unwrap_or_default();
        match what {
            Release::Wave(id) if !waves.any(|wave| wave.id == *id) => {
                return Err(Refusal::UnknownWave);
            }
            Release::Wave(id) if released.waves.contains(id) => {}
            Release::Wave(id) => released.waves.push(id.clone()),
            Release::Reserve(count) if (released.reserve..=reserve).contains(count) => {
                released.reserve = *count;
            }
            Release::Reserve(_) => {
                return Err(Refusal::BeyondReserve { reserve, released: released.reserve });
            }
        }
        control.released.push(Released { class: class.clone(), ..released });
        self.put_fact(Fact::Control(control));
        Ok(())
    }
}
