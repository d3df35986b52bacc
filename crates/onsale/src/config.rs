//! Reads the file that `--config` names. It holds secrets, so no error quotes a line or a value.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};
use onsale_web::Config;

pub fn read(path: &Path) -> Result<Config> {
    let read = || parse(&std::fs::read_to_string(path)?);
    read().with_context(|| path.display().to_string())
}

pub fn parse(text: &str) -> Result<Config> {
    let document = toml::Deserializer::parse(text).map_err(|error| explain(text, &error))?;
    let config: Config = serde_path_to_error::deserialize(document)
        .map_err(|error| explain(text, error.inner()).context(error.path().to_string()))?;
    config.check().map_err(Error::msg)?;
    Ok(config)
}

fn explain(text: &str, error: &toml::de::Error) -> Error {
    let cause = without_value(error.message());
    let Some(before) = error.span().and_then(|span| text.get(..span.start)) else {
        return anyhow!(cause);
    };
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
    anyhow!("line {line}, column {column}: {cause}")
}

/// Serde quotes the value before what it expected, and our own checks begin with it.
fn without_value(message: &str) -> String {
    let quotes_value = ["invalid type", "invalid value", "unknown variant"];
    match (message.rsplit_once(", expected "), message.rsplit_once('`')) {
        (_, Some((_, complaint))) if message.starts_with('`') => format!("a value{complaint}"),
        (Some((found, expected)), _) if quotes_value.iter().any(|it| found.starts_with(it)) => {
            let kind = found.split(['"', '`']).next().unwrap_or_default();
            format!("{}, expected {expected}", kind.trim_end())
        }
        _ => message.to_owned(),
    }
}
