//! Keeps a password that was typed in the wrong place out of the error that follows.

use std::env::args_os;

use clap::Parser;

/// Like `T::parse`, whose errors quote arguments, whole or in pieces.
pub fn parse_arguments<T: Parser>() -> T {
    T::try_parse().unwrap_or_else(|error| {
        let arguments = args_os().map(|argument| {
            let argument = argument.to_string_lossy();
            hide_secrets_of(&argument, &argument)
        });
        T::try_parse_from(arguments).err().unwrap_or_else(|| clap::Error::new(error.kind())).exit()
    })
}

pub fn without_passwords(message: String) -> String {
    args_os().fold(message, |message, it| hide_secrets_of(&it.to_string_lossy(), &message))
}

/// It hides more than the password, since a mistyped address does not tell where that ends.
fn hide_secrets_of(argument: &str, message: &str) -> String {
    let mut message = message.to_owned();
    let mut rest = argument;
    let is_set = |at: &usize| argument[at + "password".len()..].trim_start().starts_with('=');
    if let Some(at) = argument.match_indices("password").map(|(at, _)| at).find(is_set) {
        message = message.replace(&argument[at..], "password=***");
        rest = &argument[..at];
    }
    if let Some(credentials) =
        rest.find(':').zip(rest.rfind('@')).and_then(|(a, b)| rest.get(a..=b))
    {
        let hidden = if credentials.starts_with("://") { "://***@" } else { ":***@" };
        message = message.replace(credentials, hidden);
    }
    message
}
