//! Fees, taxes, discounts and the other terms about money. No message shows a discount code.

use std::collections::BTreeMap;

use onsale_engine::catalog::{BankTerms, Discount, Ladder, MoneyTerms, Off, Step};
use onsale_engine::values::{Amount, Share};

use super::Context;
use super::presale::hash;
use super::schema::{BankTable, DiscountTable, Field, LadderTable, StepTable, TermFields};
use super::source::fixed_point;
use super::times::seconds;
use crate::error::Result;
use crate::words::duration;

/// Each ticket carries its ladder.
const MOST_STEPS: usize = 10;
const EARLIEST_SECONDS: u32 = 366 * 86_400;
const LEAST_CODE_CHARS: usize = 3;
const MOST_COUNT: u32 = 100_000_000;
const DEFAULT_REVIEW_SECONDS: u32 = 24 * 3600;
const DEFAULT_BANK: BankTerms =
    BankTerms { cut_off_seconds: 48 * 3600, per_person: 2, per_offer: 100 };

fn share(text: &str) -> Option<Share> {
    fixed_point(text.strip_suffix('%')?.trim_end(), 2)
        .map(Share)
        .filter(|&share| share <= Share::ALL)
}

impl Context<'_> {
    pub(super) fn money(&self, fields: &TermFields) -> Result<MoneyTerms> {
        let rate = |field: &Option<Field>| field.as_ref().map(|field| self.rate(field)).transpose();
        let changes = self.source.number(fields.changes, 0..=MoneyTerms::MOST_CHANGES)?;
        Ok(MoneyTerms {
            refund_fees: fields.refund_fees.as_ref().map(|table| self.ladder(table)).transpose()?,
            fee_per_order: self.price(fields.booking_fee)?.unwrap_or_default(),
            fee_per_ticket: self.price(fields.ticket_fee)?.unwrap_or_default(),
            tax: rate(fields.tax)?.unwrap_or_default(),
            fee_tax: rate(fields.fee_tax)?.unwrap_or_default(),
            discounts: self.discounts(fields.discounts)?,
            late_review_seconds: self.late_review(fields)?,
            bank: fields.bank.as_ref().map(|table| self.bank(table)).transpose()?,
            changes: changes.unwrap_or(MoneyTerms::default().changes),
            change_group: fields.change_group.as_ref().map(|id| self.source.id(id)).transpose()?,
        })
    }

    fn rate(&self, field: &Field) -> Result<Share> {
        let expected = "from \"0%\" to \"100%\" with up to two decimals, like \"9%\" or \"5.5%\"";
        self.source.lookup(field, share, expected)
    }

    fn before_start(&self, field: &Field) -> Result<u32> {
        let expected = "how long before the start, up to 366 days, like \"48h\" or \"8d\"";
        self.source.lookup(field, |text| seconds(text, 0..=EARLIEST_SECONDS), expected)
    }

    fn ladder(&self, table: &LadderTable) -> Result<Ladder> {
        let (source, mut steps) = (self.source, Vec::<Step>::new());
        if !(1..=MOST_STEPS).contains(&table.steps.get_ref().len()) {
            let problem = format!("list 1 to {MOST_STEPS} steps, like [{{ fee = \"10%\" }}]");
            return Err(source.error(&table.steps, problem));
        }
        for StepTable { until, fee } in table.steps.get_ref() {
            let until_seconds = until.as_ref().map_or(Ok(0), |until| self.before_start(until))?;
            if let Some(last) = steps.last().filter(|last| last.until_seconds <= until_seconds) {
                let problem = match last.until_seconds {
                    0 => {
                        "the step before this one lasts until the start; give it an `until`".into()
                    }
                    left => format!(
                        "the step before this one ends {} before the start, so this one would \
                         never apply; list the earliest first",
                        duration(left)
                    ),
                };
                return Err(source.error(until.as_ref().unwrap_or(fee), problem));
            }
            steps.push(Step { until_seconds, fee: self.rate(fee)? });
        }
        let round_to = self.price(&table.round_to)?.unwrap_or(self.currency.step());
        if round_to == Amount::ZERO {
            source.forbid(&table.round_to, "nothing is a multiple of 0; raise it, or remove it")?;
        }
        Ok(Ladder { steps, round_to, least: self.price(&table.least)?.unwrap_or_default() })
    }

    fn discounts(&self, tables: &[DiscountTable]) -> Result<Vec<Discount>> {
        let (source, mut discounts) = (self.source, BTreeMap::new());
        for DiscountTable { code: written, off, uses, until } in tables {
            let text = written.get_ref().as_str().ok_or("this is not text; put the code in quotes");
            let code = text.map_err(String::from).and_then(|text| hash(text, LEAST_CODE_CHARS));
            let discount = Discount {
                code: code.map_err(|problem| source.error(written, problem))?,
                off: self.off(off)?,
                uses: source.number(uses, 1..=MOST_COUNT)?,
                until: until.as_ref().map(|until| self.instant(until)).transpose()?,
            };
            if discounts.insert(discount.code, discount).is_some() {
                let problem = "this code is listed twice, since case, spaces and dashes do not \
                               count; remove one";
                return Err(source.error(written, problem));
            }
        }
        Ok(discounts.into_values().collect())
    }

    fn off(&self, field: &Field) -> Result<Off> {
        if !field.get_ref().is_str() {
            let expected = "a share like \"10%\" or an amount like \"10.00\", in quotes";
            return Err(self.source.expected(field, expected));
        }
        let off = match self.source.text(field)?.ends_with('%') {
            true => Off::Share(self.rate(field)?),
            false => Off::Amount(self.source.price(field, self.currency)?),
        };
        if matches!(off, Off::Share(Share::NONE) | Off::Amount(Amount::ZERO)) {
            let problem = "this takes nothing off; write what comes off, not what is paid";
            return Err(self.source.error(field, problem));
        }
        Ok(off)
    }

    fn late_review(&self, fields: &TermFields) -> Result<Option<u32>> {
        let way = fields.late_payments.as_ref();
        if way.map(|way| self.source.one_of(way, &["refund", "staff"])).transpose()?
            == Some("staff")
        {
            return Ok(Some(self.period(fields.late_review)?.unwrap_or(DEFAULT_REVIEW_SECONDS)));
        }
        let problem = "this key is for late_payments = \"staff\"; set that, or remove it";
        self.source.forbid(fields.late_review, problem).map(|()| None)
    }

    fn bank(&self, table: &BankTable) -> Result<BankTerms> {
        let cut_off = table.cut_off.as_ref().map(|field| self.before_start(field)).transpose()?;
        let count = |field| self.source.number(field, 1..=MOST_COUNT);
        Ok(BankTerms {
            cut_off_seconds: cut_off.unwrap_or(DEFAULT_BANK.cut_off_seconds),
            per_person: count(&table.per_person)?.unwrap_or(DEFAULT_BANK.per_person),
            per_offer: count(&table.per_offer)?.unwrap_or(DEFAULT_BANK.per_offer),
        })
    }
}
