//! What real buyers would know and the server does not tell: quiz answers and presale codes.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use onsale_catalog::{Bundle, Sheet, compile};
use onsale_engine::catalog::{CodeHash, Presale};
use serde::Deserialize;

use crate::Options;

struct Known {
    answers: HashMap<String, String>,
    codes: Vec<String>,
}

/// What the options give goes before what the catalog file has.
#[derive(Default)]
pub struct Hints {
    /// As typed, since a question may have an equals sign of its own.
    typed_answers: Vec<String>,
    typed_codes: Vec<String>,
    by_listing: HashMap<String, Known>,
}

impl Hints {
    pub fn gather(options: &Options) -> Result<Hints> {
        Ok(Hints {
            typed_answers: options.quiz_answer.clone(),
            typed_codes: options.presale_code.clone(),
            by_listing: options
                .catalog
                .as_deref()
                .map(read_catalog)
                .transpose()?
                .unwrap_or_default(),
        })
    }

    pub fn knows_answers(&self, listing: &str) -> bool {
        let in_catalog =
            self.by_listing.get(listing).is_some_and(|known| !known.answers.is_empty());
        in_catalog || !self.typed_answers.is_empty()
    }

    pub fn answer(&self, listing: &str, question: &str) -> Option<&str> {
        let typed = || self.typed_answers.iter().map(String::as_str);
        typed()
            .find_map(|text| text.strip_prefix(question)?.strip_prefix('='))
            .or_else(|| Some(self.by_listing.get(listing)?.answers.get(question)?))
            .or_else(|| typed().find(|text| !text.contains('=')))
    }

    pub fn codes(&self, listing: &str) -> &[String] {
        match self.by_listing.get(listing) {
            Some(known) if self.typed_codes.is_empty() => &known.codes,
            _ => &self.typed_codes,
        }
    }
}

#[derive(Deserialize)]
struct WrittenCatalog {
    #[serde(default)]
    event: Vec<WrittenListing>,
    #[serde(default)]
    timetable: Vec<WrittenListing>,
}

#[derive(Deserialize)]
struct WrittenListing {
    encoding: Option<String>,
    #[serde(default)]
    presale: WrittenPresale,
}

#[derive(Default, Deserialize)]
struct WrittenPresale {
    codes: Option<toml::Value>,
    codes_file: Option<String>,
}

fn read_catalog(path: &Path) -> Result<HashMap<String, Known>> {
    let bundle = Bundle::read(path)?;
    let draft = compile(&bundle)?;
    let written: WrittenCatalog = toml::from_str(&bundle.text)?;
    let events = draft.events.iter().map(|event| (&event.id, &event.terms));
    let timetables = draft.timetables.iter().map(|timetable| (&timetable.id, &timetable.terms));
    let listings = events.chain(timetables).zip(written.event.iter().chain(&written.timetable));
    let known = listings.map(|((id, terms), written)| {
        let (quiz, presale) = (&terms.admission.quiz, terms.admission.presale.as_ref());
        let answers = quiz.iter().map(|asked| (asked.text.clone(), asked.answers[0].clone()));
        let codes = presale.map(|presale| codes(presale, written, &bundle)).unwrap_or_default();
        (id.to_string(), Known { answers: answers.collect(), codes })
    });
    Ok(known.collect())
}

/// A compiled presale has only hashes, which tell its codes from the other texts in its list.
fn codes(presale: &Presale, written: &WrittenListing, bundle: &Bundle) -> Vec<String> {
    let mut texts: Vec<&str> = match &written.presale.codes {
        Some(toml::Value::Array(codes)) => codes.iter().filter_map(toml::Value::as_str).collect(),
        one => one.iter().filter_map(toml::Value::as_str).collect(),
    };
    let sheet = written.presale.codes_file.as_ref().and_then(|name| {
        let (bytes, encoding) = (bundle.files.get(name)?, written.encoding.as_deref());
        let read = |headings| Sheet::read(name, bytes, encoding, headings, usize::MAX).ok();
        // In a bare list, the first code passes for a heading.
        read(&["code"]).or_else(|| read(&[]))
    });
    if let Some(sheet) = &sheet {
        let column = sheet.column("code").unwrap_or(0);
        texts.extend(sheet.headings().iter().map(String::as_str));
        texts.extend(sheet.rows().iter().filter_map(|row| row.cell(column).ok()));
    }
    let mut unseen: HashSet<_> = presale.codes.iter().collect();
    texts.into_iter().filter(|text| unseen.remove(&CodeHash::of(text))).map(Into::into).collect()
}
