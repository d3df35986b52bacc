//! What an application brings: `[[exam.question]]` and `photo`.

use onsale_engine::catalog::{Field as Question, FieldKind, PhotoRule};
use serde::Deserialize;
use toml::Spanned;

use crate::error::Result;
use crate::file::schema::Field;
use crate::file::source::Source;
use crate::words::{grouped, quoted};

const MOST_QUESTIONS: usize = 50;
const MOST_CHOICES: usize = 1000;
const MOST_CHOICE_CHARS: usize = 200;
const MOST_ANSWER_CHARS: u16 = 2000;
const MOST_PIXELS: u32 = 20_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table in braces, which may be empty: {}")]
pub(in crate::file) struct PhotoTable {
    max_kb: Option<Field>,
    smallest: Option<Field>,
    largest: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
pub(in crate::file) struct QuestionTable {
    id: Field,
    label: Option<Field>,
    #[serde(rename = "type")]
    kind: Option<Field>,
    choices: Option<Field>,
    max_chars: Option<Field>,
    required: Option<Field>,
}

pub(super) fn fields(source: Source, tables: &[QuestionTable]) -> Result<Vec<Question>> {
    if let Some(table) = tables.get(MOST_QUESTIONS) {
        let problem = format!("an exam may have {MOST_QUESTIONS} questions; ask fewer");
        return Err(source.error(&table.id, problem));
    }
    let mut questions: Vec<Question> = Vec::new();
    for table in tables {
        let id = source.id(&table.id)?;
        if questions.iter().any(|earlier| earlier.id == id) {
            let problem = format!("another question is called `{id}`; rename one");
            return Err(source.error(&table.id, problem));
        }
        questions.push(Question {
            label: source.name(table.label.as_ref(), &id)?,
            id,
            kind: kind(source, table)?,
            is_required: source.flag_or(&table.required, true)?,
        });
    }
    Ok(questions)
}

fn kind(source: Source, table: &QuestionTable) -> Result<FieldKind> {
    let name = match &table.kind {
        Some(field) => source.one_of(field, &["text", "choice", "number", "date", "yes_no"])?,
        None if table.choices.is_some() => "choice",
        None => "text",
    };
    for (owner, field) in [("choice", &table.choices), ("text", &table.max_chars)] {
        if owner != name {
            let problem = format!("this key is for type = \"{owner}\"; set that, or remove it");
            source.forbid(field, &problem)?;
        }
    }
    Ok(match (name, &table.choices) {
        ("choice", Some(field)) => FieldKind::Choice(choices(source, field)?),
        ("choice", None) => {
            return Err(source.error(&table.id, "there is nothing to choose from; add `choices`"));
        }
        ("number", _) => FieldKind::Number,
        ("date", _) => FieldKind::Date,
        ("yes_no", _) => FieldKind::YesNo,
        _ => {
            let most_chars = source.number(&table.max_chars, 1..=MOST_ANSWER_CHARS)?;
            FieldKind::Text { most_chars: most_chars.unwrap_or(200) }
        }
    })
}

fn choices(source: Source, field: &Field) -> Result<Vec<String>> {
    let choices = source.texts(field)?;
    let is_fit = |choice: &&str| {
        (1..=MOST_CHOICE_CHARS).contains(&choice.chars().count())
            && !choice.contains(char::is_control)
    };
    if !(1..=MOST_CHOICES).contains(&choices.len()) || !choices.iter().all(is_fit) {
        let most = grouped(MOST_CHOICES);
        let expected = format!("1 to {most} choices, each of 1 to {MOST_CHOICE_CHARS} characters");
        return Err(source.expected(field, expected));
    }
    if let Some(at) = (0..choices.len()).find(|&at| choices[..at].contains(&choices[at])) {
        let problem = format!("{} is listed twice; remove one", quoted(choices[at]));
        return Err(source.error(field, problem));
    }
    Ok(choices.into_iter().map(str::to_owned).collect())
}

pub(super) fn photo(source: Source, heading: &Spanned<PhotoTable>) -> Result<PhotoRule> {
    let table = heading.get_ref();
    let size = |field: &Option<Field>, default| {
        let expected =
            format!("a width and a height of 1 to {MOST_PIXELS} pixels, like \"295x413\"");
        field.as_ref().map_or(Ok(default), |field| source.lookup(field, pixels, &expected))
    };
    let smallest = size(&table.smallest, (1, 1))?;
    let largest = size(&table.largest, (MOST_PIXELS, MOST_PIXELS))?;
    if smallest.0 > largest.0 || smallest.1 > largest.1 {
        let problem = "`smallest` is wider or higher than `largest`, so no photo fits; change one";
        return Err(source.error(heading, problem));
    }
    let kibibytes = source.number(&table.max_kb, 1..=PhotoRule::MOST_BYTES >> 10)?.unwrap_or(200);
    Ok(PhotoRule { most_bytes: kibibytes << 10, smallest, largest })
}

fn pixels(text: &str) -> Option<(u32, u32)> {
    let (width, height) = text.split_once(['x', 'X', '×', '*'])?;
    let side =
        |text: &str| text.trim().parse().ok().filter(|side| (1..=MOST_PIXELS).contains(side));
    side(width).zip(side(height))
}
