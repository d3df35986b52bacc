//! Command lines, in the help and in the docs.

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use super::{Page, check_all};
use crate::cli::{Command, EXAMPLES};

/// Takes a line of shell. Options in square brackets count as given.
fn parse(line: &str) -> Result<()> {
    let line = line.replace("]...", "").replace(['[', ']'], "");
    let words = shlex::split(&line).context("a quote is not closed")?;
    let ends_command = |word: &String| word.starts_with(['>', '<', '|', '&']);
    Command::try_parse_from(words.into_iter().take_while(|word| !ends_command(word)))?;
    Ok(())
}

fn command_lines(page: &Page) -> Vec<String> {
    let code = [page.blocks("sh"), page.blocks("console")].concat().concat().replace("\\\n", " ");
    let lines = code.lines().map(|line| line.trim_start_matches([' ', '$']));
    let lines = lines.map(|line| line.trim_start_matches("runuser -u onsale -- "));
    lines.filter(|line| line.starts_with("onsale ")).map(str::to_owned).collect()
}

/// Gives the examples of the command and of all below it.
fn examples_in_help(command: &mut clap::Command) -> Vec<String> {
    let help = command.render_help().to_string();
    let (_, examples) = help.split_once("\nExamples:").unwrap_or_default();
    let examples = examples.lines().map(str::trim).filter(|line| line.starts_with("onsale "));
    let mut examples: Vec<_> = examples.map(str::to_owned).collect();
    assert!(!examples.is_empty(), "add an example to cli/examples.txt for:\n{help}");
    let below = command.get_subcommands_mut().filter(|command| command.get_name() != "help");
    examples.extend(below.flat_map(examples_in_help));
    examples
}

#[test]
fn the_help_of_every_command_has_examples_that_parse() {
    let shown = examples_in_help(&mut Command::command());
    for example in &shown {
        parse(example).unwrap_or_else(|error| panic!("{example}\n{error}"));
    }
    for example in EXAMPLES.lines().filter(|line| !line.is_empty()) {
        assert!(shown.iter().any(|it| it == example), "no help shows `{example}`");
    }
}

#[test]
fn every_command_in_the_docs_parses() {
    check_all(command_lines, |_, line| parse(line));
}

#[test]
fn a_mistaken_command_does_not_pass() {
    for line in ["onsale aply a.toml", "onsale apply > a.toml", "onsale apply a.toml [--dry]"] {
        assert!(parse(line).is_err(), "{line}");
    }
}
