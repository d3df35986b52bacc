//! The examples at the end of each command's help.

use clap::Command;

/// Each line goes to the command that it runs, and to the group of that command.
pub const EXAMPLES: &str = include_str!("examples.txt");

pub fn add(command: Command) -> Command {
    add_below("onsale", command)
}

fn add_below(parent: &str, command: Command) -> Command {
    let name = format!("{parent} {}", command.get_name());
    let own = EXAMPLES.lines().filter(|line| format!("{line} ").starts_with(&format!("{name} ")));
    let examples: String = own.map(|line| format!("\n  {line}")).collect();
    let earlier = command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
    command
        .after_help(format!("{earlier}Examples:{examples}"))
        .mut_subcommands(|command| add_below(&name, command))
}
