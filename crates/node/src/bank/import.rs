//! Checks a whole answer against the orders, and only then applies it.

use std::collections::BTreeMap;

use onsale_engine::records::{Order, Provider};
use onsale_engine::values::{Amount, Currency, TradeId};
use onsale_engine::{Action, Actor, Command, Outcome, Target};

use super::amounts::{names_currency, read_amount};
use super::answer::{Answer, Row, Verdict, refusal};
use super::effects::{Effect, Sent, sent};
use super::{BankConfig, BankError, SLICE};
use crate::threads::blocking;
use crate::{Node, NodeError, SellerHandle};

/// The writer reads each of these from the tables.
const RETIRED_SLICE: usize = 20;

pub struct ImportOptions {
    pub dry_run: bool,
    pub encoding: Option<String>,
    /// The bank's control totals, over all rows.
    pub count: Option<usize>,
    pub total: Option<String>,
}

pub struct BankImport {
    pub currency: Currency,
    /// The number of rows and their sum, for each thing that happened.
    pub effects: BTreeMap<Effect, (usize, Amount)>,
    /// In the order of the file.
    pub remarks: Vec<Remark>,
}

/// A row that staff should look at.
pub struct Remark {
    pub line: usize,
    pub reference: TradeId,
    pub effect: Effect,
}

struct Checked<'a> {
    row: &'a Row,
    sent: Sent,
    is_retired: bool,
}

impl Node {
    /// If it fails after the check, a part may have been applied. Importing again does the rest.
    pub async fn import_answer(
        &self,
        config: &'static BankConfig,
        seller: Option<&str>,
        bytes: impl AsRef<[u8]> + Send + 'static,
        options: ImportOptions,
    ) -> Result<BankImport, BankError> {
        let seller = self.named_seller(seller)?;
        let (config, encoding) = (config.of_seller(&seller.seller.id), options.encoding.clone());
        let read = move || Ok(Answer::read(config, bytes.as_ref(), encoding.as_deref()));
        let answer = blocking(read).await??;
        let (checked, sum) = self.check_rows(&seller, &answer.rows).await?;
        let no_rows = || BankError::BadFile("The answer has no rows below its header.".to_owned());
        let currency = checked.first().ok_or_else(no_rows)?.sent.currency;
        answer.check_totals(&options, sum, currency)?;

        let mut import = BankImport { currency, effects: BTreeMap::new(), remarks: Vec::new() };
        let (mut live, mut retired) = (Vec::new(), Vec::new());
        for one in &checked {
            match (one.row.verdict, one.sent.verdict) {
                (None, _) => import.note(one, Effect::Pending),
                (Some(now), Some(before)) if now.on(one.row.id) == before => {
                    import.note(one, Effect::Repeated)
                }
                (_, None) if options.dry_run => import.note(one, Effect::New),
                _ if options.dry_run => import.note(one, Effect::Revised),
                (Some(verdict), _) if one.is_retired => retired.push((one, verdict)),
                (Some(verdict), _) => live.push((one, verdict)),
            }
        }
        for slice in live.chunks(SLICE).chain(retired.chunks(RETIRED_SLICE)) {
            let commands = slice.iter().map(|&(Checked { row, sent, .. }, verdict)| {
                notice(
                    row.id,
                    Target::Retired(row.id.payment.order.serial),
                    verdict.action(row.id, sent.verdict),
                )
            });
            let outcomes = seller.call_many(commands.collect()).await?;
            for (&(one, verdict), outcome) in slice.iter().zip(outcomes) {
                let order = outcome.map_err(NodeError::from)?.into_order().order;
                import.note(one, Effect::of(verdict, one.row.id, &order));
            }
        }
        import.remarks.sort_unstable_by_key(|remark| remark.line);
        Ok(import)
    }

    /// With the sum of their amounts as written.
    async fn check_rows<'a>(
        &self,
        seller: &SellerHandle,
        rows: &'a [Row],
    ) -> Result<(Vec<Checked<'a>>, Amount), BankError> {
        let (mut checked, mut sum) = (Vec::<Checked>::with_capacity(rows.len()), Amount::ZERO);
        for slice in rows.chunks(SLICE) {
            let serial = |row: &Row| row.id.payment.order.serial;
            let looks =
                slice.iter().map(|row| notice(row.id, Target::Serial(serial(row)), Action::Look));
            let live = seller.call_many(looks.collect()).await?;
            let missing = slice.iter().zip(&live).filter(|(_, found)| found.is_err());
            let missing: Vec<_> = missing.map(|(row, _)| serial(row)).collect();
            let retired = match missing.is_empty() {
                true => Vec::new(),
                false => self.read_tables(seller, move |tables| tables.orders_in(&missing)).await?,
            };
            for (row, live) in slice.iter().zip(live) {
                let (is_retired, live) = (live.is_err(), live.ok().map(Outcome::into_order));
                let at = retired.binary_search_by_key(&serial(row), |stored| stored.order.serial);
                let stored = live.as_ref().or(at.ok().map(|at| &retired[at]));
                let order = stored.map(|stored| &stored.order).filter(|order| {
                    row.id.payment.order.seller == seller.seller.code && order.mark() == row.id.mark
                });
                let (sent, amount) = check_row(row, order, &seller.seller.id)?;
                if checked.first().is_some_and(|first| first.sent.currency != sent.currency) {
                    let problem =
                        "its currency is not that of the rows above; import a file for each";
                    return Err(refusal(row.line, problem));
                }
                sum = sum + amount;
                checked.push(Checked { row, sent, is_retired });
            }
        }
        Ok((checked, sum))
    }
}

/// Gives the row as it was sent, and its amount as the bank has written it.
fn check_row(row: &Row, order: Option<&Order>, seller: &str) -> Result<(Sent, Amount), BankError> {
    let id = row.id;
    let sent = order.and_then(|order| sent(order, id)).ok_or_else(|| {
        let problem =
            format!("{id} is in no batch of seller `{seller}`; correct it, or remove the row");
        refusal(row.line, problem)
    })?;
    let amount = match row.amount.as_str() {
        "" => Some(Amount::ZERO),
        text => read_amount(text, sent.currency),
    };
    // Some banks show what moved: nothing for a failure, and a minus for money that leaves.
    let moved_nothing = matches!(row.verdict, None | Some(Verdict::Failed));
    let leaves = id.refund.is_some() || row.verdict == Some(Verdict::Returned);
    let fits = |&amount: &Amount| {
        amount == sent.amount
            || moved_nothing && amount == Amount::ZERO
            || leaves && amount == Amount::ZERO - sent.amount
    };
    let wrong = match amount.filter(fits) {
        _ if !row.currency.is_empty() && !names_currency(&row.currency, sent.currency) => {
            "this row names another currency; ask the bank".to_owned()
        }
        Some(amount) => return Ok((sent, amount)),
        None if row.amount.is_empty() => "this row's amount is blank; fill it in".to_owned(),
        None => match amount {
            Some(other) => format!("this row has {}; ask the bank", &*sent.currency.format(other)),
            None => "this row's amount cannot be read; write it in plain digits".to_owned(),
        },
    };
    let (asked, code) = (sent.currency.format(sent.amount), sent.currency.code());
    let problem = format!("{id} was sent for {} {code}, and {wrong}", &*asked);
    Err(refusal(row.line, problem))
}

fn notice(id: TradeId, target: Target, action: Action) -> Command {
    let actor = Actor::Notice { provider: Provider::Bank, mark: Some(id.mark) };
    Command::OnOrder { target, actor, action }
}

impl BankImport {
    fn note(&mut self, Checked { row, sent, .. }: &Checked, effect: Effect) {
        let (count, sum) = self.effects.entry(effect).or_default();
        (*count, *sum) = (*count + 1, *sum + sent.amount);
        if effect.is_remarkable() {
            self.remarks.push(Remark { line: row.line, reference: row.id, effect });
        }
    }
}
