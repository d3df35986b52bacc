//! How a bank names the columns of its files, and its words for what became of a row.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use onsale_engine::records::BatchKind;
use serde::Deserialize;

use super::answer::Verdict;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BankConfig {
    /// Of CSV files, in both directions.
    pub(super) encoding: String,
    /// Of the files that go out, from left to right, each with its heading.
    columns: Vec<(Field, String)>,
    refund_columns: Option<Vec<(Field, String)>>,
    /// Whether those files end in a row with their count and sum.
    pub(super) totals_row: bool,
    pub(super) answer: AnswerConfig,
    /// A seller that is named here takes nothing from the rest of the table.
    sellers: BTreeMap<String, BankConfig>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Field {
    Reference,
    Kind,
    Account,
    Holder,
    Bank,
    Amount,
    Currency,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AnswerConfig {
    /// In these four headings, `a|b` means either.
    pub reference: String,
    pub amount: String,
    pub status: String,
    pub currency: String,
    paid: Vec<String>,
    failed: Vec<String>,
    returned: Vec<String>,
    pending: Vec<String>,
    /// What a totals row starts with. Our own starts with the first.
    pub total: Vec<String>,
}

impl Default for BankConfig {
    fn default() -> BankConfig {
        let columns = [
            (Field::Reference, "reference"),
            (Field::Kind, "kind"),
            (Field::Account, "account"),
            (Field::Holder, "holder"),
            (Field::Bank, "bank"),
            (Field::Amount, "amount"),
            (Field::Currency, "currency"),
        ];
        BankConfig {
            encoding: "UTF-8".to_owned(),
            columns: columns.map(|(field, heading)| (field, heading.to_owned())).into(),
            refund_columns: None,
            totals_row: true,
            answer: AnswerConfig::default(),
            sellers: BTreeMap::new(),
        }
    }
}

impl Default for AnswerConfig {
    fn default() -> AnswerConfig {
        let words = |all: &str| all.split('|').map(str::to_owned).collect();
        AnswerConfig {
            reference: "reference|企业流水号|业务参考号".to_owned(),
            amount: "amount|金额|交易金额".to_owned(),
            status: "status|result|状态|交易状态|处理结果".to_owned(),
            currency: "currency|币种".to_owned(),
            paid: words("paid|success|成功|交易成功"),
            failed: words("failed|rejected|失败|交易失败"),
            returned: words("returned|reversed|退回|退票"),
            pending: words("pending|处理中"),
            total: words("total|grand total|合计|总计"),
        }
    }
}

/// One that text can also be written in.
fn encoding_named(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label(label.as_bytes()).filter(|&named| named.output_encoding() == named)
}

/// Punctuation stays, since a bank's `-1` is not its `1`.
pub(super) fn folded(word: &str) -> String {
    word.trim().to_lowercase()
}

impl BankConfig {
    pub fn check(&self) -> Result<(), &'static str> {
        let is_complete = |columns: &[(Field, String)]| {
            let has = |wanted| columns.iter().any(|(field, _)| *field == wanted);
            [Field::Reference, Field::Account, Field::Amount].into_iter().all(has)
        };
        let (answer, verdicts) = (&self.answer, self.answer.verdicts());
        let is_blank = |word: &String| word.trim().is_empty();
        let mut words = answer
            .words()
            .into_iter()
            .flat_map(|(verdict, words)| words.iter().map(move |word| (verdict, word)));
        if encoding_named(&self.encoding).is_none() {
            Err("bank.encoding is like UTF-8, GB18030 or windows-1252")
        } else if !is_complete(&self.columns) || !is_complete(self.columns(BatchKind::Refunds)) {
            Err("bank.columns and bank.refund_columns need `reference`, `account` and `amount`")
        } else if answer.total.is_empty() || answer.total.iter().any(is_blank) {
            Err("bank.answer.total needs at least one word, and none that is blank")
        } else if words.any(|(verdict, word)| is_blank(word) || verdicts[&folded(word)] != verdict)
        {
            Err("a word in bank.answer is blank, or stands for two statuses")
        } else if self.sellers.values().any(|own| !own.sellers.is_empty()) {
            Err("a seller in bank.sellers has no `sellers` of its own")
        } else {
            self.sellers.values().try_for_each(BankConfig::check)
        }
    }

    /// Whether the CSV files of `seller` can carry `text` unchanged.
    pub fn can_spell(&self, seller: &str, text: &str) -> bool {
        !self.of_seller(seller).file_encoding().encode(text).2
    }

    /// The headings of an answer's reference, amount and status, and the word of its totals row.
    pub fn answer_words(&self, seller: &str) -> ([&str; 3], &str) {
        let AnswerConfig { reference, amount, status, total, .. } = &self.of_seller(seller).answer;
        let headings = [reference, amount, status];
        (headings.map(|either| either.split('|').next().unwrap_or_default()), &total[0])
    }

    pub(super) fn file_encoding(&self) -> &'static Encoding {
        encoding_named(&self.encoding).expect("the configuration has been checked")
    }

    pub(super) fn of_seller(&self, seller: &str) -> &BankConfig {
        self.sellers.get(seller).unwrap_or(self)
    }

    pub(super) fn columns(&self, kind: BatchKind) -> &[(Field, String)] {
        self.refund_columns.as_ref().filter(|_| kind == BatchKind::Refunds).unwrap_or(&self.columns)
    }
}

impl AnswerConfig {
    /// A row that is pending has no verdict.
    fn words(&self) -> [(Option<Verdict>, &[String]); 4] {
        [
            (Some(Verdict::Paid), &self.paid),
            (Some(Verdict::Failed), &self.failed),
            (Some(Verdict::Returned), &self.returned),
            (None, &self.pending),
        ]
    }

    pub fn verdicts(&self) -> BTreeMap<String, Option<Verdict>> {
        let each = self.words().into_iter();
        each.flat_map(|(verdict, words)| words.iter().map(move |word| (folded(word), verdict)))
            .collect()
    }
}
