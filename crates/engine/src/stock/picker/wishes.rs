//! Seats that buyers have named, or have wished to be of some kind.

use super::{BLOCK, Picker, bits};
use crate::catalog::Mark;
use crate::command::Refusal;
use crate::records::SeatWish;

impl Picker<'_> {
    /// The seats that `wishes` name. A refusal counts attendees as `wishes` does.
    pub fn named(&self, wishes: &[Option<&SeatWish>]) -> Result<Vec<u32>, Refusal> {
        let mut seats = Vec::with_capacity(wishes.len());
        for (wish, attendee) in wishes.iter().zip(0..) {
            let Some(SeatWish::Exact(label)) = wish else { return Err(Refusal::NoSeatChoice) };
            let seat = self.seating.seat(label).filter(|seat| !seats.contains(seat));
            seats.push(seat.ok_or(Refusal::UnknownSeat { attendee })?);
        }
        match seats.iter().position(|&seat| !self.map.is_free(seat, self.legs)) {
            Some(attendee) => Err(Refusal::SeatTaken { attendee: attendee as u8 }),
            None => Ok(seats),
        }
    }

    /// In one row if that meets every wish, and else as near each other as the wishes allow. None
    /// if no free seat meets any.
    pub(super) fn as_wished(&self, wishes: &[Option<&SeatWish>]) -> Option<Vec<u32>> {
        let mark_of = |wish: &Option<&SeatWish>| match wish {
            Some(SeatWish::Like(mark)) => self.free_with(*mark).next().map(|_| *mark),
            _ => None,
        };
        let mut party: Vec<_> = wishes.iter().map(mark_of).enumerate().collect();
        party.sort_by_key(|(_, mark)| mark.is_none());
        let (first_mark, people) = (party[0].1?, party.len() as u32);
        let has = |seat, mark: Option<Mark>| {
            mark.is_none_or(|m| self.seating.position(seat).marks.has(m))
        };

        let in_row = |first: u32| {
            share_out(&party, |mark, given| {
                (first..first + people).find(|seat| has(*seat, mark) && !given.contains(seat))
            })
        };
        if let Some(row) = self.in_one_row(people, |first| in_row(first).is_some()) {
            return in_row(row[0]);
        }
        let anchor = self.in_one_row(1, |seat| has(seat, Some(first_mark)))?[0];
        let home = self.seating.position(anchor).section;
        share_out(&party, |mark, given| {
            let nearest = |seats: &mut dyn Iterator<Item = u32>| {
                let distance =
                    |&s: &u32| (self.seating.position(s).section != home, s.abs_diff(anchor));
                // Seats further on in the list are no nearer.
                let mut beyond = 0;
                let near = seats.filter(|seat| !given.contains(seat)).take_while(|&seat| {
                    beyond += u32::from(seat > anchor);
                    beyond <= 1
                });
                near.min_by_key(distance)
            };
            let wished = mark.and_then(|mark| nearest(&mut self.free_with(mark)));
            wished.or_else(|| nearest(&mut self.free_seats()))
        })
    }

    fn free_with(&self, mark: Mark) -> impl Iterator<Item = u32> {
        self.seating.blocks().iter().zip(0..).flat_map(move |(masks, block)| {
            bits(masks.marked[mark as usize] & self.free(block)).map(move |bit| block * BLOCK + bit)
        })
    }
}

/// Gives each of `party` in turn the seat that `next` finds, and lists the seats by attendee.
fn share_out(
    party: &[(usize, Option<Mark>)],
    next: impl Fn(Option<Mark>, &[u32]) -> Option<u32>,
) -> Option<Vec<u32>> {
    let mut seats = vec![u32::MAX; party.len()];
    for &(attendee, mark) in party {
        seats[attendee] = next(mark, &seats)?;
    }
    Some(seats)
}
