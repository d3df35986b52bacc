//! `onsale exam`.

mod applications;
mod desks;
mod verify;

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use crate::cli::Server;
use crate::remote::{path_part, request};

#[derive(Subcommand)]
pub enum ExamCommand {
    /// CSV, with a row for each application and a column for each question
    Applications(applications::Export),
    /// Approve, reject or return applications, from a CSV or xlsx file
    Review(applications::Review),
    /// Give each paid application without a desk a free one at random, or move applicants
    Assign(desks::Assign),
    /// Admission cards, as HTML to print
    Cards(desks::Print),
    /// Sign-in sheets with photos, as HTML to print
    Sheets(desks::Print),
    /// Check an application's signed receipt, without a server
    Verify(verify::Verify),
}

#[derive(Args)]
pub struct Exam {
    /// The exam's id
    exam: String,
    #[command(flatten)]
    server: Server,
}

impl Exam {
    fn request(&self, method: Method, what: &str) -> Result<RequestBuilder> {
        request(&self.server, method, &format!("/v1/exams/{}/{what}", path_part(&self.exam)))
    }
}

pub fn run(command: ExamCommand) -> Result<()> {
    match command {
        ExamCommand::Applications(options) => applications::export(options),
        ExamCommand::Review(options) => applications::review(options),
        ExamCommand::Assign(options) => desks::assign(options),
        ExamCommand::Cards(options) => desks::print("cards", options),
        ExamCommand::Sheets(options) => desks::print("sheets", options),
        ExamCommand::Verify(options) => verify::run(options),
    }
}
