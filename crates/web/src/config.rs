//! The file that `--config` names.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;

use ipnet::IpNet;
use onsale_engine::people::Limits;
use onsale_node::{BankConfig, Language, Messaging, Services};
use onsale_providers::{
    AlertConfig, AlertHook, Drand, DrandConfig, IdentityConfig, IdentityService, MailConfig,
    Mailer, Payments, PaymentsConfig, ProviderError, SmsConfig, SmsGateway, Webhook, WebhookConfig,
};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::Roles;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The country code of phone numbers that are written without one.
    pub calling_code: u16,
    /// For how long after SIGTERM the server goes on while its health check says that it will stop.
    pub drain_seconds: u16,
    /// The server audits its store when nobody has for so long. 0 means never.
    pub audit_hours: u16,
    /// For how long personal data is kept after its order's last offer has ended.
    pub retention_days: u16,
    /// Whether the role `gate` gets hashes of documents, from which their numbers can be worked out.
    pub gate_documents_offline: bool,
    /// Where buyers and providers reach the server, like `https://tickets.example.org`.
    pub public_url: Option<String>,
    pub limits: LimitsConfig,
    pub payments: PaymentsConfig,
    pub bank: BankConfig,
    pub identity: Option<IdentityConfig>,
    pub sms: Option<SmsConfig>,
    pub mail: Option<MailConfig>,
    pub webhooks: Vec<WebhookConfig>,
    /// Of messages to staff, and to buyers who named none. By default it goes by `calling_code`.
    pub language: Option<Language>,
    pub drand: DrandConfig,
    pub alerts: Option<AlertConfig>,
    pub sellers: BTreeMap<String, SellerConfig>,
    /// From the command line, so that all nodes can share one file.
    #[serde(skip)]
    pub roles: Roles,
}

/// A seller that has a database of its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SellerConfig {
    pub database: String,
    pub standby: Option<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitsConfig {
    #[serde(deserialize_with = "networks")]
    pub exempt_networks: Vec<IpNet>,
    #[serde(deserialize_with = "networks")]
    pub trusted_proxies: Vec<IpNet>,
    pub ipv6_prefix: u8,
    pub requests_per_second: NonZeroU32,
    pub connections_per_network: NonZeroU32,
    /// Beyond this many in all, a connection serves one request and is closed.
    pub connections: NonZeroU32,
    pub queued_forms: NonZeroU32,
    pub unpaid_orders_per_phone: NonZeroU32,
    pub personal_refusals_per_minute: NonZeroU32,
    pub wrong_secrets_per_minute: NonZeroU32,
    pub verifications_per_hour: NonZeroU32,
}

/// A single address is a network too.
fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let parse = |text: &String| {
        let network = text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from));
        network
            .ok_or_else(|| D::Error::custom(format!("`{text}` is not like 10.0.0.1 or 10.0.0.0/8")))
    };
    Vec::<String>::deserialize(deserializer)?.iter().map(parse).collect()
}

fn is_origin(url: &str) -> bool {
    let uri = url.parse::<axum::http::Uri>();
    !url.contains(['?', '#', '@'])
        && uri.is_ok_and(|uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && uri.path() == "/"
        })
}

impl Default for Config {
    fn default() -> Config {
        Config {
            calling_code: 86,
            audit_hours: 24,
            retention_days: 90,
            gate_documents_offline: false,
            drain_seconds: 0,
            public_url: None,
            limits: LimitsConfig::default(),
            payments: PaymentsConfig::default(),
            bank: BankConfig::default(),
            identity: None,
            sms: None,
            mail: None,
            webhooks: Vec::new(),
            language: None,
            drand: DrandConfig::default(),
            alerts: None,
            sellers: BTreeMap::new(),
            roles: Roles::default(),
        }
    }
}

impl Default for LimitsConfig {
    fn default() -> LimitsConfig {
        let positive = |n| NonZeroU32::new(n).expect("no default is zero");
        LimitsConfig {
            exempt_networks: Vec::new(),
            trusted_proxies: Vec::new(),
            ipv6_prefix: 64,
            requests_per_second: positive(1000),
            connections_per_network: positive(10_000),
            connections: positive(100_000),
            queued_forms: positive(Limits::default().queued_forms),
            unpaid_orders_per_phone: positive(Limits::default().unpaid_orders_per_phone),
            personal_refusals_per_minute: positive(30),
            wrong_secrets_per_minute: positive(15),
            verifications_per_hour: positive(300),
        }
    }
}

impl Config {
    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..1000).contains(&self.calling_code) {
            Err("calling_code is a country's, like 86")
        } else if self.public_url.as_ref().is_some_and(|url| !is_origin(url)) {
            Err(
                "public_url is like https://tickets.example.org, with nothing after the host or port",
            )
        } else if !(3..=36_500).contains(&self.retention_days) {
            Err("retention_days is from 3 to 36500")
        } else if !(32..=64).contains(&self.limits.ipv6_prefix) {
            Err("ipv6_prefix is from 32 to 64")
        } else {
            self.bank.check()
        }
    }

    /// Test mode has fakes in place of the services that would send a message or cost money.
    pub fn services(&self, is_test: bool) -> Result<Services, ProviderError> {
        let identity =
            self.identity.as_ref().map(|c| Ok((IdentityService::new(c)?, c.use_in_test_mode)));
        let sms = self.sms.as_ref().map(|c| Ok((SmsGateway::new(c)?, c.use_in_test_mode)));
        fn choose<S>(real: Option<(S, bool)>, is_test: bool, fake: fn() -> S) -> Option<S> {
            let real = real.filter(|(_, also_in_tests)| *also_in_tests || !is_test);
            real.map(|(real, _)| real).or_else(|| is_test.then(fake))
        }
        Ok(Services {
            identity: choose(identity.transpose()?, is_test, IdentityService::fake),
            sms: choose(sms.transpose()?, is_test, SmsGateway::fake),
            payments: Payments::new(&self.payments, self.public_url.as_deref(), is_test)?,
            drand: Drand::new(&self.drand)?,
            alerts: self.alerts.as_ref().map(AlertHook::new).transpose()?,
            messaging: self.messaging(is_test)?,
        })
    }

    /// What test mode leaves out is checked all the same.
    fn messaging(&self, is_test: bool) -> Result<Messaging, ProviderError> {
        let webhooks = Webhook::all(&self.webhooks)?.into_iter().zip(&self.webhooks);
        let webhooks = webhooks.filter(|(_, config)| config.use_in_test_mode || !is_test);
        let mailer = self.mail.as_ref().map(Mailer::new).transpose()?;
        let is_used = self.mail.as_ref().is_some_and(|config| config.use_in_test_mode || !is_test);
        let at_home = match self.calling_code {
            86 | 852 | 853 | 886 => Language::Chinese,
            _ => Language::English,
        };
        Ok(Messaging {
            webhooks: webhooks.map(|(hook, _)| Arc::new(hook)).collect(),
            mailer: mailer.filter(|_| is_used).map(Arc::new),
            language: self.language.unwrap_or(at_home),
            calling_code: self.calling_code,
        })
    }
}

impl LimitsConfig {
    /// The part that the engine enforces.
    pub fn for_engine(&self) -> Limits {
        Limits {
            unpaid_orders_per_phone: self.unpaid_orders_per_phone.get(),
            queued_forms: self.queued_forms.get(),
        }
    }
}
