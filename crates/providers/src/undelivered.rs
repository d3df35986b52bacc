//! Why a webhook's event, a mail or a text did not arrive.

use std::time::Duration;

use crate::ProviderError;

#[derive(Clone, Debug)]
pub struct Undelivered {
    pub error: ProviderError,
    pub setback: Setback,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setback {
    /// The fault may be the service's, or this one message's.
    Failed,
    /// The service works, and has turned this one message down for now.
    Refused,
    /// The service asks to be left alone, for at least so long.
    Busy(Duration),
    /// The service works, and will never take this recipient.
    BadRecipient,
    /// The service wants nothing more.
    Gone,
}

impl ProviderError {
    pub(crate) fn is(self, setback: Setback) -> Undelivered {
        Undelivered { error: self, setback }
    }
}

impl From<ProviderError> for Undelivered {
    fn from(error: ProviderError) -> Undelivered {
        error.is(Setback::Failed)
    }
}
