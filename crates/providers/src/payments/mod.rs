//! Payment providers behind one interface, and which seller has which account.

mod alipay;
mod china;
mod gateway;
mod rsa;
mod shop;
mod stripe;
mod wechat;

use std::collections::BTreeMap;
use std::sync::Arc;

use onsale_engine::records::Provider;
use serde::Deserialize;

pub use alipay::{Alipay, AlipayConfig};
pub use gateway::{
    Call, Failure, Gateway, Link, Movement, Notice, Opening, Payer, RefundOrder, Retry, Standing,
    Trade,
};
pub use rsa::KeySource;
pub use shop::{Shop, ShopConfig};
pub use stripe::{Stripe, StripeConfig};
pub use wechat::{Wechat, WechatConfig};

use crate::ProviderError;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PaymentsConfig {
    pub alipay: Option<AlipayConfig>,
    pub wechat: Option<WechatConfig>,
    pub stripe: Option<StripeConfig>,
    pub shop: Option<ShopConfig>,
    /// A seller that is named here has only its own accounts.
    pub sellers: BTreeMap<String, PaymentsConfig>,
}

#[derive(Default)]
pub struct Accounts {
    /// None for those that all other sellers share.
    pub owner: Option<String>,
    gateways: BTreeMap<Provider, Arc<dyn Gateway>>,
    pub shop: Option<Shop>,
}

#[derive(Default)]
pub struct Payments {
    shared: Accounts,
    own: BTreeMap<String, Accounts>,
    /// Where buyers and providers reach the server, without a slash at its end.
    pub public_url: String,
}

impl Accounts {
    /// Test mode leaves out the accounts that could move real money.
    fn new(
        owner: Option<&str>,
        config: &PaymentsConfig,
        is_test: bool,
    ) -> Result<Accounts, ProviderError> {
        let mut gateways = BTreeMap::<Provider, Arc<dyn Gateway>>::new();
        if let Some(config) = &config.alipay {
            gateways.insert(Provider::Alipay, Arc::new(Alipay::new(config)?));
        }
        if let Some(config) = &config.wechat {
            gateways.insert(Provider::Wechat, Arc::new(Wechat::new(config)?));
        }
        if let Some(config) = &config.stripe {
            gateways.insert(Provider::Stripe, Arc::new(Stripe::new(config)?));
        }
        if let Some((provider, _)) =
            gateways.iter().find(|(_, gateway)| !is_test && gateway.is_sandbox())
        {
            let problem = format!(
                "the {} account is a sandbox's, so its tickets would cost nothing; set the live one, or use --test-mode",
                provider.name()
            );
            return Err(ProviderError::new("payments", problem));
        }
        gateways.retain(|_, gateway| gateway.is_sandbox() == is_test);
        let shop = config.shop.as_ref().map(Shop::new).transpose()?;
        Ok(Accounts { owner: owner.map(str::to_owned), gateways, shop })
    }

    pub fn gateway(&self, provider: Provider) -> Option<&Arc<dyn Gateway>> {
        self.gateways.get(&provider)
    }

    pub fn gateways(&self) -> impl Iterator<Item = (Provider, &Arc<dyn Gateway>)> {
        self.gateways.iter().map(|(provider, gateway)| (*provider, gateway))
    }
}

impl Payments {
    pub fn new(
        config: &PaymentsConfig,
        public_url: Option<&str>,
        is_test: bool,
    ) -> Result<Payments, ProviderError> {
        let mut own = BTreeMap::new();
        for (seller, config) in &config.sellers {
            if !config.sellers.is_empty() {
                return Err(ProviderError::new("payments", "a seller has no `sellers` of its own"));
            }
            own.insert(seller.clone(), Accounts::new(Some(seller), config, is_test)?);
        }
        let shared = Accounts::new(None, config, is_test)?;
        if public_url.is_none()
            && own.values().chain([&shared]).any(|accounts| !accounts.gateways.is_empty())
        {
            let problem = "providers send notices and buyers back to this server; set `public_url` at the top of the file";
            return Err(ProviderError::new("payments", problem));
        }
        let public_url = public_url.unwrap_or_default().trim_end_matches('/').to_owned();
        Ok(Payments { shared, own, public_url })
    }

    pub fn of_seller(&self, seller: &str) -> &Accounts {
        self.own.get(seller).unwrap_or(&self.shared)
    }

    pub fn of_owner(&self, owner: Option<&str>) -> Option<&Accounts> {
        owner.map_or(Some(&self.shared), |owner| self.own.get(owner))
    }

    pub fn all(&self) -> impl Iterator<Item = &Accounts> {
        self.own.values().chain([&self.shared])
    }

    pub fn notice_url(&self, accounts: &Accounts, provider: Provider) -> String {
        let owner = accounts.owner.iter().flat_map(|owner| ["/", owner]).collect::<String>();
        format!("{}/v1/notices/{}{owner}", self.public_url, provider.name())
    }
}
