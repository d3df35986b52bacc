//! Every service, against a mock on loopback.

mod configs;
mod drand;
mod failures;
mod hooks;
mod stripe;
mod wallets;

fn config<T: serde::de::DeserializeOwned>(url: &str, more: &str) -> T {
    toml::from_str(&format!("url = {url:?}\n{more}")).unwrap()
}

const MEI: onsale_providers::Person = onsale_providers::Person {
    key: "order-7-0",
    name: "王梅",
    document_type: "passport",
    document_number: "E12345678",
    phone: Some("+8613800138000"),
    phone_verified: true,
    evidence: None,
};
