//! Reconciles with a statement that staff bring. Unlike a gateway, it has no other days to ask for.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use onsale_engine::records::Provider;
use onsale_engine::values::Currency;

use super::compare::{Comparison, Missing};
use super::{DifferenceKind, ReconcileError, Reconciled, StatementFile, sorted};
use crate::threads::blocking;
use crate::{Days, Node};

impl Node {
    /// The file should have all of the provider's money on `days`, of one seller or of all.
    pub async fn reconcile_file(
        &self,
        file: StatementFile,
        provider: Provider,
        seller: Option<&str>,
        days: Days,
    ) -> Result<Reconciled, ReconcileError> {
        if seller.is_some() {
            self.named_seller(seller)?;
        }
        let sellers = self.seller_names(|name| seller.is_none_or(|seller| seller == name));
        let (now, currencies) = (self.clock().now(), self.currencies(&sellers));
        let statement = blocking(move || Ok(file.read(&currencies))).await?;
        let statement = statement.map_err(ReconcileError::BadFile)?;
        let (from, to) = match (days.from, days.to, &statement.days) {
            (Some(from), Some(to), _) => (from, to),
            (from, to, &Ok((first, last))) => {
                let from = from.unwrap_or(first.min(to.unwrap_or(first)));
                (from, to.unwrap_or(last.max(from)))
            }
            (.., Err(cause)) => {
                return Err(ReconcileError::BadFile(format!(
                    "{cause}; or give its days with --from and --to"
                )));
            }
        };
        let begins = statement.days.map_or(from, |(first, _)| first.min(from));
        let result = Reconciled::new(provider, seller.map(str::to_owned), (from, to));
        let mut comparison = Comparison::new(result, statement.offset.map(TimeZone::fixed), now);
        statement.rows.into_iter().for_each(|row| comparison.add(row));

        let mut comparison =
            self.go_through_orders(vec![(comparison, sellers)], days, now).await?.0.remove(0);
        for Missing { booked, earliest_day } in std::mem::take(&mut comparison.missing) {
            let (kind, detail) = match earliest_day {
                day if day < begins => (
                    DifferenceKind::NotChecked,
                    format!("it may have moved as early as {}, before the file begins", day.date()),
                ),
                _ => (DifferenceKind::OnlyInLedger, "it is not in the file".to_owned()),
            };
            comparison.result.note(kind, None, Some(booked), detail);
        }
        Ok(sorted(comparison))
    }

    fn currencies(&self, sellers: &BTreeSet<String>) -> Vec<Currency> {
        let mut all = BTreeSet::new();
        for handle in self.sellers().iter().filter(|one| sellers.contains(one.seller.id.as_str())) {
            let catalog = handle.view().inventory.catalog().clone();
            all.extend(catalog.events().iter().map(|event| event.terms.currency));
            all.extend(catalog.timetables().iter().map(|timetable| timetable.terms.currency));
        }
        all.into_iter().collect()
    }
}
