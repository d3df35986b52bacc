//! The control totals of an answer, which show that no row was lost or added on its way.

use onsale_engine::values::{Amount, Currency};

use super::amounts::{read_amount, ungrouped};
use super::answer::{Answer, refusal};
use super::config::folded;
use super::{BankError, ImportOptions};

const GIVE_THEM: &str = "give the bank's count and sum of all rows with --count and --total";

pub(super) struct TotalsRow {
    line: usize,
    sum: String,
    /// The whole numbers in its other cells. The count is one of them, if there are any.
    numbers: Vec<usize>,
}

impl TotalsRow {
    /// None unless one of the `other` cells starts with one of the `words`.
    pub fn read(line: usize, others: &[&str], sum: &str, words: &[String]) -> Option<TotalsRow> {
        let is_label =
            |cell: &&str| words.iter().any(|word| folded(cell).starts_with(&folded(word)));
        let is_in_number = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',');
        let numbers = others.iter().flat_map(|cell| cell.split(|c| !is_in_number(c)));
        let numbers =
            numbers.filter_map(|text| ungrouped(text.trim_matches(['.', ',']))?.parse().ok());
        let row = || TotalsRow { line, sum: sum.to_owned(), numbers: numbers.collect() };
        others.iter().any(is_label).then(row)
    }
}

impl Answer {
    /// `sum` is that of all its rows. An option takes the place of the file's own figure.
    pub fn check_totals(
        &self,
        options: &ImportOptions,
        sum: Amount,
        currency: Currency,
    ) -> Result<(), BankError> {
        let count = self.rows.len();
        let differs = |what: &str| {
            let (sum, code) = (currency.format(sum), currency.code());
            format!("{what} does not fit the {count} rows, which add up to {} {code}", &*sum)
        };
        let by_option =
            |option| Err(BankError::BadFile(format!("{}. Is the file complete?", differs(option))));
        if options.count.is_some_and(|given| given != count) {
            return by_option("The given count");
        }
        if let Some(given) = &options.total {
            let fits = read_amount(given, currency) == Some(sum);
            return if fits { Ok(()) } else { by_option("The given total") };
        }
        let row = match &self.totals[..] {
            [row] => row,
            [] => {
                let problem = format!(
                    "The answer has no totals row; it may be cut short. If not, {GIVE_THEM}."
                );
                return Err(BankError::BadFile(problem));
            }
            [_, second, ..] => {
                return Err(refusal(
                    second.line,
                    format!("this is a second totals row; {GIVE_THEM}"),
                ));
            }
        };
        let is_counted =
            options.count.is_some() || row.numbers.is_empty() || row.numbers.contains(&count);
        let wrong = match read_amount(&row.sum, currency) == Some(sum) {
            false => "the total under the amounts",
            true if !is_counted => "the count in the totals row",
            true => return Ok(()),
        };
        let remedy =
            format!("get the whole file, or if this row totals something else, {GIVE_THEM}");
        Err(refusal(row.line, format!("{}; {remedy}", differs(wrong))))
    }
}
