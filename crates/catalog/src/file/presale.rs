//! `[event.presale]` and `[timetable.presale]`. No message shows a code.

use onsale_engine::catalog::{CodeHash, Presale};
use onsale_engine::people::fold_typed;

use super::Context;
use super::sale::Sale;
use super::schema::{Field, TermFields};
use crate::error::Result;
use crate::input::Wanted;
use crate::words::grouped;

const MOST_CODES: usize = 1_000_000;
const MOST_CODES_PER_FILE: usize = 5_000_000;
const LEAST_CODE_CHARS: usize = 4;
const MOST_CODE_CHARS: usize = 64;
const MOST_USES: u32 = 100_000_000;
/// Taken for a code, one of these at the top of a list would let anyone in.
const TITLES: [&str; 5] = ["codes", "presalecode", "presalecodes", "presale_code", "presale_codes"];

impl Context<'_> {
    pub(super) fn presale(&self, fields: &TermFields, sale: Sale) -> Result<Option<Presale>> {
        let Some(heading) = fields.presale else { return Ok(None) };
        let (source, table) = (self.source, heading.get_ref());
        let opens = table.opens.as_ref().map(|field| self.moment_before_opening(sale, field));
        let (opens, uses) = (opens.transpose()?, self.uses(&table.uses)?);
        let mut codes = Vec::new();
        if let Some(field) = &table.codes {
            for (code, number) in source.texts(field)?.into_iter().zip(1..) {
                let refusal = |problem| source.error(field, format!("item {number}: {problem}"));
                codes.push(hash(code, LEAST_CODE_CHARS).map_err(refusal)?);
            }
        }
        if let Some(path) = &table.codes_file {
            codes.extend(self.codes_in_file(path, fields)?);
        }
        codes.sort_unstable();
        codes.dedup();
        self.codes.update(|count| count + codes.len());
        let problem = if codes.is_empty() {
            "the presale has no codes; add `codes` or `codes_file`".to_owned()
        } else if codes.len() > MOST_CODES {
            format!("the presale has over {} codes; use fewer", grouped(MOST_CODES))
        } else if self.codes.get() > MOST_CODES_PER_FILE {
            format!(
                "the file's presales have over {} codes; split it",
                grouped(MOST_CODES_PER_FILE)
            )
        } else {
            return Ok(Some(Presale { opens, codes, uses }));
        };
        Err(source.error(heading, problem))
    }

    fn uses(&self, field: &Option<Field>) -> Result<Option<u32>> {
        let Some(written) = field else { return Ok(Some(1)) };
        if self.source.one_of(written, &["unlimited"]).is_ok() {
            return Ok(None);
        }
        self.source.number(field, 1..=MOST_USES).map_err(|_| {
            let most = grouped(MOST_USES as usize);
            let expected =
                format!("a whole number from 1 to {most} without quotes, or \"unlimited\"");
            self.source.expected(written, expected)
        })
    }

    fn codes_in_file(&self, path: &Field, fields: &TermFields) -> Result<Vec<CodeHash>> {
        let name = self.source.text(path)?;
        let wanted = Wanted { name, required: &["code"], most_rows: MOST_CODES, may_be_bare: true };
        let sheet = self.unpacker.sheet(wanted, self.encoding(fields.encoding)?)?;
        let column = sheet.column("code").expect("the column is required");
        let mut codes = Vec::with_capacity(sheet.rows().len());
        for row in sheet.rows() {
            if let Some(fault) = row.fault() {
                let problem = "the row has several values; put one code on each line, or add a \
                               header that calls their column `code`";
                let is_list = sheet.headings().len() == 1;
                return Err(wanted.error(row.line, if is_list { problem } else { fault }));
            }
            let code = row.cell(column).map_err(|problem| wanted.error(row.line, problem))?;
            if !(codes.is_empty() && TITLES.contains(&&*fold_typed(code))) {
                codes.push(
                    hash(code, LEAST_CODE_CHARS)
                        .map_err(|problem| wanted.error(row.line, problem))?,
                );
            }
        }
        if codes.is_empty() {
            return Err(self
                .source
                .error(path, "the file has no codes; add some, or remove the key"));
        }
        Ok(codes)
    }
}

pub(super) fn hash(code: &str, least_chars: usize) -> Result<CodeHash, String> {
    if code.contains(char::is_control) {
        return Err("the code holds a line break or control character; remove it".to_owned());
    }
    if (least_chars..=MOST_CODE_CHARS).contains(&fold_typed(code).chars().count()) {
        return Ok(CodeHash::of(code));
    }
    Err(format!(
        "a code has {least_chars} to {MOST_CODE_CHARS} characters, not counting spaces and \
         dashes; correct or remove this one"
    ))
}
