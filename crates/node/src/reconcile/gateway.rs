//! Fetches the statements of a provider that the server calls.

use std::collections::HashMap;
use std::time::Duration;

use onsale_engine::values::Day;
use onsale_providers::{Failure, Gateway, Movement, Retry};

use super::compare::Comparison;
use super::names::{Name, Row};
use super::{DifferenceKind, MOST_DAYS, Stated, StatedAt};
use crate::Booked;

const ATTEMPTS: u32 = 3;
const PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// By how much the provider's clock may differ from ours.
const SKEW_SECONDS: i32 = 300;

async fn rows_of(
    gateway: &dyn Gateway,
    day: Day,
) -> Result<impl Iterator<Item = Row> + use<>, String> {
    let row = |Movement { id, is_refund, amount, currency, at }| Row {
        name: Name::sent(&id),
        stated: Stated { id, is_refund, amount, currency, place: StatedAt::Time(at) },
    };
    let mut attempt = 1;
    loop {
        let pause = match gateway.statement(day).await {
            Ok(movements) => return Ok(movements.into_iter().map(row)),
            Err(Failure { retry: Retry::Soon, .. }) if attempt < ATTEMPTS => PAUSE,
            Err(Failure { retry: Retry::After(pause), .. }) if attempt < ATTEMPTS => pause,
            Err(Failure { error, .. }) => {
                return Err(format!("no statement for {}: {error}", day.date()));
            }
        };
        tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
        attempt += 1;
    }
}

impl Comparison {
    pub async fn fetch(&mut self, gateway: &dyn Gateway) {
        let (from, to) = self.result.days;
        for day in (from.0..=to.0).map(Day) {
            match rows_of(gateway, day).await {
                Ok(rows) => rows.for_each(|row| self.add(row)),
                Err(cause) => return self.result.not_checked = Some(cause),
            }
        }
    }

    /// Money may have moved days before its notice came. So it looks for what is missing on the
    /// other days on which that could have been, the nearest first, and on each only once.
    pub async fn look_further(&mut self, gateway: &dyn Gateway) {
        let (zone, (from, to)) = (gateway.zone(), self.result.days);
        let window = |booked: &Booked| {
            let first = zone.day(booked.earliest.plus(-SKEW_SECONDS)).max(from.plus(-MOST_DAYS));
            first..=zone.day(booked.at.plus(SKEW_SECONDS))
        };
        let mut missing: HashMap<_, _> = std::mem::take(&mut self.missing)
            .into_iter()
            .map(|one| {
                ((one.booked.id, one.booked.is_refund), (one.booked, window(&one.booked), None))
            })
            .collect();
        for day in std::iter::once(to.plus(1)).chain((1..=MOST_DAYS).map(|back| from.plus(-back))) {
            if !missing.values().any(|(_, days, _)| days.contains(&day)) {
                continue;
            }
            match rows_of(gateway, day).await {
                Ok(rows) => {
                    for Row { name, stated } in rows {
                        let found =
                            name.trade().and_then(|id| missing.remove(&(id, stated.is_refund)));
                        found
                            .into_iter()
                            .for_each(|(booked, ..)| self.result.pair(stated.clone(), booked));
                    }
                }
                Err(cause) => {
                    let concerned = missing.values_mut().filter(|(_, days, _)| days.contains(&day));
                    concerned.for_each(|(.., trouble)| *trouble = Some(cause.clone()));
                    if day < from {
                        break;
                    }
                }
            }
        }
        for (booked, days, trouble) in missing.into_values() {
            let (first, last) = (from.min(*days.start()).date(), to.max(*days.end()).date());
            let (kind, detail) = match trouble {
                Some(cause) => (DifferenceKind::NotChecked, cause),
                None => (
                    DifferenceKind::OnlyInLedger,
                    format!("it is in no statement from {first} to {last}"),
                ),
            };
            self.result.note(kind, None, Some(booked), detail);
        }
    }
}
