//! What staff, drand and the identity service send.

use onsale_engine::records::{Destination, KeyHolder, Provider};
use onsale_engine::values::Id;
use onsale_engine::{Action, Actor, Command, Release, StaffChange, Target};

use super::Workload;
use crate::dice::Dice;
use crate::model::Model;
use crate::rules::{INSTITUTIONS, WAVES};

pub const DESTINATIONS: [Destination; 3] = [
    Destination::Refunds(Provider::Test),
    Destination::Refunds(Provider::Cash),
    Destination::IdentityService,
];

impl Workload {
    pub(super) fn staff_command(&self, dice: &mut Dice, model: &Model) -> Command {
        let wish = dice.pick_recent(&self.sent, 6).wish;
        let target = if dice.percent(15) { "rail".into() } else { wish.offer.clone() };
        let name: Id = dice.pick(&INSTITUTIONS).into();
        // Now and then an offer leaves the catalog while it is paused.
        let paused = model
            .paused
            .iter()
            .filter(|id| id.as_str() == "rail" || model.catalog.offer(id).is_some());
        let paused: Vec<_> = paused.cloned().collect();
        Command::Change(match dice.within(0..20) {
            0..3 => StaffChange::Pause { target, paused: true },
            3..10 if !paused.is_empty() => {
                StaffChange::Pause { target: dice.pick(&paused), paused: false }
            }
            3..14 => {
                let what = match dice.percent(50) {
                    true => Release::Wave(dice.pick(&WAVES).into()),
                    false => Release::Reserve(dice.within(0..3)),
                };
                StaffChange::Release { target, class: wish.class, what }
            }
            14 => {
                let digest = blake3::hash(&dice.hash().to_le_bytes()).into();
                StaffChange::IssueKey(KeyHolder { name, is_clerk: dice.percent(50), digest })
            }
            15 => StaffChange::RevokeKey(name),
            16 => StaffChange::Register {
                person: dice.pick(&self.people[..2]),
                is_registered: dice.percent(60),
            },
            17 => return self.admit(wish.offer, dice, model),
            _ => {
                let own_secret = dice.percent(50).then(|| dice.pick(&self.secrets));
                let offer = dice.percent(50).then_some(wish.offer);
                let person = dice.pick_recent(&self.sent, 6).people[0];
                return Command::Displace { person, offer, own_secret };
            }
        })
    }
}

pub fn service_command(dice: &mut Dice, model: &Model) -> Command {
    let draws = model.draws.values().map(|(draw, _)| draw);
    let awaited: Vec<_> =
        draws.filter_map(|draw| Some((&draw.offer, draw.awaited_round()?))).collect();
    let mut checks = model.outbox();
    checks.retain(|message| message.destination == Destination::IdentityService);
    if !awaited.is_empty() && dice.percent(60) {
        let (offer, round) = dice.pick(&awaited);
        let (round, signature) = (round + u64::from(dice.percent(10)), dice.hash().to_le_bytes());
        Command::Reveal { offer: offer.clone(), round, signature: signature.to_vec() }
    } else if !checks.is_empty() && dice.percent(85) {
        let target = Target::Serial(dice.pick_recent(&checks, 4).order);
        let action = Action::IdentityChecked { passed: dice.percent(55) };
        Command::OnOrder { target, actor: Actor::Provider, action }
    } else {
        let (destination, mut lane) = (dice.pick(&DESTINATIONS), model.outbox());
        lane.retain(|message| message.destination == destination);
        let after = (!lane.is_empty() && dice.percent(60)).then(|| dice.pick(&lane));
        Command::ReadOutbox { destination, after, most: dice.pick(&[2, 1000]) }
    }
}
