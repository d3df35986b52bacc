//! What went wrong with a service, in words that are safe to log.

/// Never holds a URL, a token, or anything that was sent or answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("[{table}] {problem}")]
pub struct ProviderError {
    table: &'static str,
    problem: String,
}

impl ProviderError {
    /// `table` is the service's table in the configuration file.
    pub(crate) fn new(table: &'static str, problem: impl Into<String>) -> ProviderError {
        ProviderError { table, problem: problem.into() }
    }
}
