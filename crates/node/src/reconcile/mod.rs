//! Compares the ledger with the providers' own records. It keeps their rows in memory, and goes
//! through the orders once.

mod compare;
mod file;
mod gateway;
mod names;
mod report;
mod sheet;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::join_all;
use onsale_engine::records::Provider;
use onsale_engine::values::{Day, Time, Zone};

pub use report::{Difference, DifferenceKind, Reconciled, Stated, StatedAt};
pub use sheet::StatementFile;

use self::compare::Comparison;
use crate::threads::blocking;
use crate::{Days, Node, NodeError};

/// In one run.
const MOST_DAYS: i32 = 366;

#[derive(Debug, thiserror::Error)]
pub enum ReconcileError {
    #[error(transparent)]
    Node(#[from] NodeError),
    #[error("{0}")]
    BadFile(String),
    #[error("is over {MOST_DAYS} days before the last day; reconcile a year at a time")]
    TooLong,
}

/// Without a last day it is yesterday, and without a first there is only the last.
fn closed(Days { from, to }: Days, today: Day) -> (Day, Day) {
    let to = to.unwrap_or(today.plus(-1).max(from.unwrap_or_default()));
    (from.unwrap_or(to), to)
}

/// A comparison, and the sellers whose orders it is about.
type Job = (Comparison, BTreeSet<String>);

impl Node {
    /// Gives a result for each account, and for each other provider that the ledger has on these
    /// days or that is `named`. If none is, all are meant.
    pub async fn reconcile(
        &self,
        days: Days,
        named: &[Provider],
    ) -> Result<Vec<Reconciled>, ReconcileError> {
        let (now, payments) = (self.clock().now(), &self.services.payments);
        let (from, to) = closed(days, Zone::UTC.day(now));
        if to.0 - from.0 >= MOST_DAYS {
            return Err(ReconcileError::TooLong);
        }
        let is_meant = |provider| named.is_empty() || named.contains(&provider);
        let (mut jobs, mut gateways) = (Vec::new(), Vec::new());
        for accounts in payments.all() {
            let sellers =
                self.seller_names(|seller| payments.of_seller(seller).owner == accounts.owner);
            for (provider, gateway) in
                accounts.gateways().filter(|(provider, _)| is_meant(*provider))
            {
                let zone = gateway.zone();
                let result =
                    Reconciled::new(provider, accounts.owner.clone(), closed(days, zone.day(now)));
                jobs.push((
                    Comparison::new(result, Some(zone.rules().clone()), now),
                    sellers.clone(),
                ));
                gateways.push(Arc::clone(gateway));
            }
        }
        // The statements come first, so that the tables know all that those do.
        join_all(jobs.iter_mut().zip(&gateways).map(|((job, _), gateway)| job.fetch(&**gateway)))
            .await;
        let (mut compared, mut others) = self.go_through_orders(jobs, days, now).await?;
        join_all(
            compared.iter_mut().zip(&gateways).map(|(job, gateway)| job.look_further(&**gateway)),
        )
        .await;

        for &provider in
            named.iter().filter(|&&one| compared.iter().all(|c| c.result.provider != one))
        {
            others.entry(provider).or_insert((from, to));
        }
        let others = others.into_iter().filter(|(provider, _)| is_meant(*provider));
        let others = others.map(|(provider, days)| Reconciled {
            not_checked: Some(why_unchecked(provider)),
            ..Reconciled::new(provider, None, days)
        });
        Ok(compared.into_iter().map(sorted).chain(others).collect())
    }

    /// Also gives the providers whose money on `days` none of the `jobs` is about.
    async fn go_through_orders(
        &self,
        mut jobs: Vec<Job>,
        days: Days,
        now: Time,
    ) -> Result<(Vec<Comparison>, BTreeMap<Provider, (Day, Day)>), NodeError> {
        let reports = self.reports().await?;
        blocking(move || {
            let mut others = BTreeMap::new();
            reports.each_in_books(|books| {
                let mut movements = books.movements();
                for (job, _) in
                    jobs.iter_mut().filter(|(_, sellers)| sellers.contains(books.seller))
                {
                    if job.result.not_checked.is_none() {
                        job.compare(books, &movements);
                    }
                    movements.retain(|booked| booked.provider != job.result.provider);
                }
                // The system that took imported money has its own books.
                for booked in movements.iter().filter(|one| one.provider != Provider::Imported) {
                    let (from, to) = closed(days, books.zone.day(now));
                    if (from..=to).contains(&books.zone.day(booked.at)) {
                        others.insert(booked.provider, (from, to));
                    }
                }
                Ok(())
            })?;
            let mut compared: Vec<_> = jobs.into_iter().map(|(job, _)| job).collect();
            compared
                .iter_mut()
                .filter(|job| job.result.not_checked.is_none())
                .for_each(Comparison::note_strangers);
            Ok((compared, others))
        })
        .await
    }

    fn seller_names(&self, counts: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let names = self.sellers().into_iter().map(|handle| handle.seller.id.to_string());
        names.filter(|name| counts(name)).collect()
    }
}

fn why_unchecked(provider: Provider) -> String {
    let remedy = format!("give its statement with --provider {} --file FILE", provider.name());
    match provider {
        Provider::Test => "it moves no money, and keeps no records".to_owned(),
        _ if provider.is_online() => {
            format!("no account with it is configured; add that, or {remedy}")
        }
        _ => format!("the server cannot fetch its records; {remedy}"),
    }
}

fn sorted(Comparison { mut result, .. }: Comparison) -> Reconciled {
    result.differences.sort_by_cached_key(|Difference { kind, stated, booked, .. }| {
        let stated = stated.as_ref().map(|stated| (stated.place, stated.id.clone()));
        (*kind, stated, booked.map(|booked| booked.id.to_string()))
    });
    result
}
