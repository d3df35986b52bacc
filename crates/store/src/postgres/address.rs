//! The hosts that a URL names, and how to reach each.

use std::net::IpAddr;
use std::time::Duration;

use tokio_postgres::Config;

use super::connection::describe;
use super::tls::{Mode, Tls};
use super::url::{self, Settings};

const SOCKET_FOLDER: &str = "/var/run/postgresql";
/// Each dead host delays a failover by this much.
const CONNECT_TIME: Duration = Duration::from_secs(2);
const DEFAULTS: [(&str, &str); 5] = [
    ("application_name", "onsale"),
    ("keepalives_idle", "5"),
    ("keepalives_interval", "2"),
    ("keepalives_retries", "3"),
    ("tcp_user_timeout", "15000"),
];
/// The settings that the environment gives where the URL does not.
const VARIABLES: [(&str, &str); 5] = [
    ("password", "PGPASSWORD"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
];

pub(super) struct Address {
    /// For messages.
    pub name: String,
    pub hosts: Vec<Host>,
}

pub(super) struct Host {
    pub name: String,
    pub config: Config,
    pub tls: Tls,
    /// For everything up to the first query.
    pub connect_time: Duration,
}

impl Address {
    pub fn parse(
        text: &str,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Address, String> {
        let mut settings = url::parse(text)?;
        // The driver has its own name for the one, and never tries the other.
        if let Some(count) = settings.remove("keepalives_count") {
            settings.insert("keepalives_retries".to_owned(), count);
        }
        if settings.remove("gssencmode").is_some_and(|mode| mode != "disable" && mode != "prefer") {
            return Err("gssencmode must be disable or prefer; encrypt with sslmode".to_owned());
        }
        let inherited = VARIABLES.into_iter().filter_map(|(key, variable)| {
            Some((key, environment(variable).filter(|value| !value.is_empty())?))
        });
        for (key, value) in inherited.chain(DEFAULTS.map(|(key, value)| (key, value.to_owned()))) {
            settings.entry(key.to_owned()).or_insert(value);
        }
        // The driver always asks for UTF-8.
        let is_utf8 = |name: String| matches!(&*name.to_lowercase(), "utf8" | "utf-8" | "unicode");
        if !settings.remove("client_encoding").is_none_or(is_utf8) {
            return Err("client_encoding must be UTF8, or left out".to_owned());
        }
        match settings.get_mut("target_session_attrs") {
            Some(kind) if kind == "primary" => *kind = "read-write".to_owned(),
            Some(kind) if kind == "standby" => *kind = "read-only".to_owned(),
            _ => {}
        }
        let tls = Tls::take_from(&mut settings)?;
        let [names, addresses, ports] = ["host", "hostaddr", "port"].map(|key| {
            let list = settings.remove(key).unwrap_or_default();
            list.split(',').map(str::to_owned).collect::<Vec<_>>()
        });
        let count = names.len().max(addresses.len());
        let fits = |list: &[String]| list.len() == count || list == [""];
        if !(fits(&names) && fits(&addresses) && (fits(&ports) || ports.len() == 1)) {
            return Err("give one port for all hosts, or a port and an address for each".to_owned());
        }
        let hosts = (0..count).map(|index| {
            let parts = [&names, &addresses, &ports].map(|list| &*list[index % list.len()]);
            Host::new(parts, settings.clone(), tls.clone())
        });
        let hosts = hosts.collect::<Result<Vec<_>, _>>()?;
        let names: Vec<_> = hosts.iter().map(|host| &*host.name).collect();
        let database = settings.get("dbname").or(settings.get("user")).map_or("", String::as_str);
        Ok(Address { name: format!("{}/{database}", names.join(",")), hosts })
    }
}

impl Host {
    fn new(
        [name, address, port]: [&str; 3],
        mut settings: Settings,
        mut tls: Tls,
    ) -> Result<Host, String> {
        let first = |texts: &[&str]| texts.iter().find(|t| !t.is_empty()).map(|&t| t.to_owned());
        let name = first(&[name, address]).unwrap_or(SOCKET_FOLDER.to_owned());
        let port = first(&[port]).unwrap_or("5432".to_owned());
        let reached = if address.is_empty() { &name } else { address };
        if reached.starts_with('/') {
            tls.mode = Some(Mode::Disable);
        } else if reached == "localhost" || reached.parse().is_ok_and(|a: IpAddr| a.is_loopback()) {
            tls.mode.get_or_insert(Mode::Disable);
        }
        let place = [("host", &*name), ("hostaddr", address), ("port", &*port)];
        let place = place.into_iter().filter(|(_, value)| !value.is_empty());
        settings.extend(place.map(|(key, value)| (key.to_owned(), value.to_owned())));
        let config: Config = url::join(&settings).parse().map_err(|error| describe(&error))?;
        let connect_time = config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME);
        Ok(Host { name: format!("{name}:{port}"), config, tls, connect_time })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Address {
        let environment =
            |name: &str| (name == "PGPASSWORD").then(|| "from the environment".into());
        Address::parse(text, environment).unwrap()
    }

    #[test]
    fn both_forms_name_the_same_hosts_and_never_the_password() {
        let url = parse("postgres://mei:it%27s%20%5C@db1,[::1]:6432/sale?connect_timeout=4");
        let pairs = r"host=db1,::1 port=,6432 user = mei password='it\'s \\' dbname=sale
                      connect_timeout=4";
        for address in [url, parse(pairs)] {
            assert_eq!(address.name, "db1:5432,::1:6432/sale");
            assert_eq!(address.hosts[1].config.get_password(), Some(&br"it's \"[..]));
            assert_eq!(address.hosts[1].connect_time, Duration::from_secs(4));
        }
        let host = &parse("postgres://mei@db1/sale").hosts[0];
        assert_eq!(host.config.get_password(), Some(&b"from the environment"[..]));
    }

    #[test]
    fn libpqs_names_and_units_reach_the_driver() {
        let config = &parse("host=db1 keepalives_count=7 gssencmode=disable").hosts[0].config;
        assert_eq!(config.get_keepalives_retries(), Some(7));
        assert_eq!(config.get_tcp_user_timeout(), Some(&Duration::from_secs(15)));
    }

    #[test]
    fn only_hosts_on_this_machine_go_plain_unasked() {
        let modes = |text| parse(text).hosts.iter().map(|host| host.tls.mode).collect::<Vec<_>>();
        let plain = Some(Mode::Disable);
        assert_eq!(modes("host=/run/db,localhost,127.0.0.2,db1"), [plain, plain, plain, None]);
        assert_eq!(modes("host=localhost hostaddr=192.0.2.1"), [None]);
        assert_eq!(modes("host=/run/db,localhost sslmode=require"), [plain, Some(Mode::Require)]);
    }

    #[test]
    fn a_mistake_is_refused_without_repeating_the_password() {
        for text in [
            "",
            "mysql://mei:hunter2@db1/sale?a=b",
            "postgres://mei:hunter2?@db1/sale",
            "postgres://mei:hunter2/sale",
            "postgres://mei:hunter2@db1/sale?sslmode=maybe",
            "postgres://mei:hunter2@db1/sale?client_encoding=LATIN1",
            "postgres://mei:hunter2@db1/sale?gssencmode=require",
            "host=a,b,c port=1,2 password=hunter2",
            "host=db1 password='hunter2",
        ] {
            let error = Address::parse(text, |_| None).err().expect(text);
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}
