//! `[[event.quiz]]`, `[[timetable.quiz]]` and `quiz_file`. No message shows an answer.

use onsale_engine::catalog::Question;
use onsale_engine::people::fold_typed;

use super::Context;
use super::schema::{Field, QuestionTable, TermFields};
use crate::error::{CatalogError, Result};
use crate::input::Wanted;
use crate::words::grouped;

const MOST_QUESTIONS: usize = 10_000;
const MOST_QUESTIONS_PER_FILE: usize = 100_000;
const MOST_QUESTION_CHARS: usize = 500;
const MOST_CHOICES: usize = 10;
const MOST_ANSWER_CHARS: usize = 100;

/// The columns of a quiz file, in the order of [`Part`].
const COLUMNS: [&str; 3] = ["question|题目|问题", "answer|answers|答案", "choices|options|选项"];

#[derive(Clone, Copy)]
enum Part {
    Question,
    Answer,
    Choices,
}

impl Context<'_> {
    pub(super) fn quiz(&self, fields: &TermFields) -> Result<Vec<Question>> {
        let listed = fields.quiz.iter().map(|table| self.question(table));
        let mut quiz = listed.collect::<Result<Vec<_>>>()?;
        if let Some(path) = fields.quiz_file {
            quiz.extend(self.questions_in_file(path, fields)?);
        }
        self.questions.update(|count| count + quiz.len());
        let last = fields.quiz_file.as_ref().or(fields.quiz.last().map(|table| &table.question));
        let within =
            quiz.len() <= MOST_QUESTIONS && self.questions.get() <= MOST_QUESTIONS_PER_FILE;
        let Some(field) = last.filter(|_| !within) else { return Ok(quiz) };
        let [one, all] = [MOST_QUESTIONS, MOST_QUESTIONS_PER_FILE].map(grouped);
        let problem = format!("a quiz may have {one} questions, and a file {all}; use fewer");
        Err(self.source.error(field, problem))
    }

    fn question(&self, table: &QuestionTable) -> Result<Question> {
        let source = self.source;
        let choices = table.choices.as_ref().map_or(Ok(Vec::new()), |field| source.texts(field))?;
        let (text, answers) = (source.text(&table.question)?, source.texts(&table.answer)?);
        question(text, &choices, &answers).map_err(|(part, problem)| {
            let field = match (part, &table.choices) {
                (Part::Answer, _) => &table.answer,
                (Part::Choices, Some(choices)) => choices,
                _ => &table.question,
            };
            source.error(field, problem)
        })
    }

    fn questions_in_file(&self, path: &Field, fields: &TermFields) -> Result<Vec<Question>> {
        let (name, required) = (self.source.text(path)?, &COLUMNS[..2]);
        let wanted = Wanted { name, required, most_rows: MOST_QUESTIONS, may_be_bare: false };
        let sheet = self.unpacker.sheet(wanted, self.encoding(fields.encoding)?)?;
        let columns = COLUMNS.map(|names| sheet.column(names));
        let mut quiz = Vec::new();
        for row in sheet.rows() {
            if let Some(fault) = row.fault() {
                return Err(wanted.error(row.line, fault));
            }
            let error = |part: Part, problem: &str| {
                let column = COLUMNS[part as usize].split('|').next().unwrap_or_default();
                CatalogError::new(format!("{name} line {} ({column})", row.line), problem)
            };
            let cell = |part: Part| {
                let cell = columns[part as usize].map_or(Ok(""), |column| row.cell(column));
                cell.map_err(|problem| error(part, problem))
            };
            let (choices, answers) = (items(cell(Part::Choices)?), items(cell(Part::Answer)?));
            let question = question(cell(Part::Question)?, &choices, &answers);
            quiz.push(question.map_err(|(part, problem)| error(part, &problem))?);
        }
        if quiz.is_empty() {
            let problem = "the file has no questions; add some, or remove the key";
            return Err(self.source.error(path, problem));
        }
        Ok(quiz)
    }
}

/// The choices or answers in one cell.
fn items(cell: &str) -> Vec<&str> {
    cell.split(['|', '｜', '\n', '\r']).map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn question(text: &str, choices: &[&str], answers: &[&str]) -> Result<Question, (Part, String)> {
    if !(1..=MOST_QUESTION_CHARS).contains(&text.chars().count()) {
        let problem = format!("a question has 1 to {MOST_QUESTION_CHARS} characters; rewrite it");
        return Err((Part::Question, problem));
    }
    if choices.len() == 1 || choices.len() > MOST_CHOICES {
        let remedy = "list them separately, in a quiz file with | between them";
        return Err((Part::Choices, format!("give 2 to {MOST_CHOICES} choices or none; {remedy}")));
    }
    if !(1..=Question::MOST_ANSWERS).contains(&answers.len()) {
        return Err((Part::Answer, format!("give 1 to {} right answers", Question::MOST_ANSWERS)));
    }
    let offered = folded(choices).map_err(|problem| (Part::Choices, problem))?;
    if let Some(index) = (1..offered.len()).find(|&i| offered[..i].contains(&offered[i])) {
        let cause = "repeats an earlier one, since case, spaces and dashes do not count";
        return Err((Part::Choices, format!("choice {} {cause}; reword it", index + 1)));
    }
    let right = folded(answers).map_err(|problem| (Part::Answer, problem))?;
    if !offered.is_empty() && right.iter().any(|answer| !offered.contains(answer)) {
        let problem = "an answer is not one of the choices; write the right choice out in full";
        return Err((Part::Answer, problem.to_owned()));
    }
    let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
    Ok(Question {
        text: text.replace("\r\n", "\n"),
        choices: owned(choices),
        answers: owned(answers),
    })
}

fn folded(texts: &[&str]) -> Result<Vec<String>, String> {
    let fold = |(text, number): (&&str, usize)| match fold_typed(text) {
        folded if !folded.is_empty() && text.chars().count() <= MOST_ANSWER_CHARS => Ok(folded),
        _ => Err(format!(
            "item {number} is over {MOST_ANSWER_CHARS} characters, or only spaces and dashes; \
             rewrite it"
        )),
    };
    texts.iter().zip(1..).map(fold).collect()
}
