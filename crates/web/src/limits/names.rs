//! The limits that a 429 can name.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Limit {
    Requests,
    Network,
    Document,
    Phone,
    UnpaidPerNetwork,
    CoolingDown,
    Refusals,
    Secrets,
    Codes,
    CodesPerDay,
    Verifications,
    Watchers,
    Photos,
    SignIns,
}

impl Limit {
    /// Its stable name, and what to tell people.
    pub fn in_words(self) -> (&'static str, &'static str) {
        match self {
            Limit::Requests => ("requests", "Your network is sending too many requests."),
            Limit::Network => ("network", "Your network is sending forms too often."),
            Limit::Document => ("document", "Forms for this document are coming too often."),
            Limit::Phone => ("phone", "Forms for this contact are coming too often."),
            Limit::UnpaidPerNetwork => (
                "unpaid_per_network",
                "Your network or institution holds as many unpaid tickets of this class as one may. Try again once some are paid.",
            ),
            Limit::CoolingDown => {
                ("cooling_down", "Too many of your holds have ended unpaid. Try again later.")
            }
            Limit::Refusals => {
                ("refusals", "Too many refused attempts have come from your network.")
            }
            Limit::Secrets => ("secrets", "Too many wrong secrets have come from your network."),
            Limit::Codes => ("codes", "This phone has been sent too many codes. Try again later."),
            Limit::CodesPerDay => ("codes_per_day", "The seller has sent all of today's codes."),
            Limit::Verifications => {
                ("verifications", "Your network has asked for too many verifications.")
            }
            Limit::Photos => ("photos", "Your network has uploaded too many photos."),
            Limit::SignIns => ("sign_ins", "Too many wrong passwords or codes. Try again later."),
            Limit::Watchers => ("watchers", "This order is open in too many windows."),
        }
    }
}
