//! Hands plain-text mail to the operator's SMTP server.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use lettre::message::Mailbox;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::transport::smtp::{AsyncSmtpTransportBuilder, Error};
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use serde::Deserialize;

use crate::endpoint::opaque_debug;
use crate::{ProviderError, Setback, Undelivered};

/// For a whole mail. The transport's own covers only connecting.
const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_AT_ONCE: usize = 64;

type Transport = AsyncSmtpTransport<Tokio1Executor>;

/// The caller enforces `use_in_test_mode`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MailConfig {
    pub host: String,
    pub port: Option<u16>,
    #[serde(default)]
    security: Security,
    /// An authority to trust besides the system's.
    pub ca_file: Option<PathBuf>,
    pub username: Option<String>,
    pub password: Option<String>,
    pub from: String,
    #[serde(default)]
    pub staff: Vec<String>,
    #[serde(default = "default_at_once")]
    pub at_once: usize,
    #[serde(default)]
    pub use_in_test_mode: bool,
}
opaque_debug!(MailConfig);

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Security {
    #[default]
    Tls,
    Starttls,
    None,
}

fn default_at_once() -> usize {
    4
}

pub struct Mail {
    /// The same when it is sent again, so that mailboxes can drop the copy.
    pub id: String,
    pub to: String,
    pub subject: String,
    pub text: String,
}

pub struct Mailer {
    pub staff: Vec<String>,
    pub at_once: usize,
    from: Mailbox,
    settings: AsyncSmtpTransportBuilder,
    /// Its pool can be made only inside a runtime.
    transport: OnceLock<Transport>,
}

fn error(problem: impl Into<String>) -> ProviderError {
    ProviderError::new("mail", problem)
}

impl Mailer {
    pub fn new(config: &MailConfig) -> Result<Mailer, ProviderError> {
        let MailConfig { host, security, staff, at_once, .. } = config;
        let from = (config.from.parse())
            .map_err(|_| error("write `from` like Tickets <tickets@example.org>"))?;
        if staff.iter().any(|address| mailbox(address).is_none()) {
            return Err(error("write each of `staff` like name@example.org"));
        } else if !(1..=MOST_AT_ONCE).contains(at_once) {
            return Err(error(format!("`at_once` must be 1 to {MOST_AT_ONCE}")));
        }
        let (tls, port) = match security {
            Security::Tls => (Tls::Wrapper(tls_parameters(config)?), 465),
            Security::Starttls => (Tls::Required(tls_parameters(config)?), 587),
            Security::None => (Tls::None, 25),
        };
        let settings = Transport::builder_dangerous(host).port(config.port.unwrap_or(port));
        let is_near = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let settings = match (&config.username, &config.password) {
            (None, None) => settings,
            (Some(_), Some(_)) if *security == Security::None && !is_near => {
                return Err(error("the password would travel in the clear; change `security`"));
            }
            (Some(username), Some(password)) => settings.credentials((username, password).into()),
            _ => return Err(error("give both `username` and `password`, or neither")),
        };
        let (settings, transport) = (settings.tls(tls), OnceLock::new());
        Ok(Mailer { staff: staff.clone(), at_once: *at_once, from, settings, transport })
    }

    pub async fn send(&self, mail: &Mail) -> Result<(), Undelivered> {
        let unusable = || error("the address cannot be mailed").is(Setback::BadRecipient);
        let message = self.compose(mail).ok_or_else(unusable)?;
        let transport = self.transport.get_or_init(|| self.settings.clone().build());
        match tokio::time::timeout(TIMEOUT, transport.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            // The server lacks SMTPUTF8.
            Ok(Err(failure)) if failure.is_client() && !mail.to.is_ascii() => Err(unusable()),
            Ok(Err(failure)) => Err(explain(&failure)),
            Err(_) => {
                let seconds = TIMEOUT.as_secs();
                Err(error(format!("the server did not answer within {seconds} s")).into())
            }
        }
    }

    fn compose(&self, Mail { id, to, subject, text }: &Mail) -> Option<Message> {
        let by_a_program = HeaderName::new_from_ascii_str("Auto-Submitted");
        let message = Message::builder()
            .from(self.from.clone())
            .to(mailbox(to)?)
            .subject(subject.replace(char::is_control, " "))
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            .raw_header(HeaderValue::new(by_a_program, "auto-generated".to_owned()))
            .header(ContentType::TEXT_PLAIN);
        message.body(text.clone()).ok()
    }
}

/// None also for an address that would choose its own route through the operator's network.
fn mailbox(address: &str) -> Option<Mailbox> {
    let address: Address = address.parse().ok()?;
    let is_routed = address.user().contains(['%', '!', '@', '"'])
        || address.domain().starts_with('[')
        || address.domain().parse::<IpAddr>().is_ok();
    (!is_routed).then(|| address.into())
}

fn tls_parameters(config: &MailConfig) -> Result<TlsParameters, ProviderError> {
    let mut parameters = TlsParameters::builder(config.host.clone());
    if let Some(path) = &config.ca_file {
        let pem = std::fs::read(path).map_err(|cause| error(format!("`ca_file`: {cause}")))?;
        let authority = Certificate::from_pem(&pem).map_err(|_| error("`ca_file` is not PEM"))?;
        parameters = parameters.add_root_certificate(authority);
    }
    parameters.build().map_err(|cause| {
        error(format!("cannot set up TLS ({cause}); install the system's CA certificates"))
    })
}

/// Of a reply it shows only the code, since the text may quote the address.
fn explain(failure: &Error) -> Undelivered {
    let Some(code) = failure.status().map(u16::from) else {
        let cause =
            if failure.is_response() { "it is not SMTP".into() } else { failure.to_string() };
        return error(format!("the call failed ({cause}); check `host`, `port` and `security`"))
            .into();
    };
    // Only these extended codes blame the address for good (RFC 3463). Servers also answer a bare
    // 550 when the sender is over its quota.
    let reply = failure.to_string();
    let mut words = reply.split([' ', '#']);
    let is_hopeless =
        words.any(|word| ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.2.1"].contains(&word));
    let (setback, remedy) = match code {
        500.. if is_hopeless => (Setback::BadRecipient, "it refuses the recipient"),
        450..=452 | 501 | 550..=554 => (Setback::Refused, "check `from` and the server's own log"),
        530..=538 => (Setback::Failed, "check `username` and `password`"),
        _ => (Setback::Failed, "check `from` and the server's own log"),
    };
    error(format!("the server answered {code}; {remedy}")).is(setback)
}
