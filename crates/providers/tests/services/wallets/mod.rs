//! Alipay and WeChat Pay, against their fakes and against packages that others wrote.

mod alipay;
mod bills;
mod keys;
mod peers;
mod wechat;

use onsale_engine::records::{Checkout, Method};
use onsale_engine::values::{Amount, Currency, Time, TradeId};
use onsale_engine::{RefundNews, Taken};
use onsale_providers::*;
use onsale_testbed::fakes::wallet::{self, Fault, MERCHANT_KEY, PROVIDER_KEY, Wallet};
use onsale_testbed::fakes::{self, Mock};
use serde_json::{Value, json};
use toml::Table;

const TRADE: &str = "KDR000000042_1_9F3A1C";
const REFUND: &str = "KDR000000042_1_9F3A1C_R1_0";
/// 23:50 on 1 March 2130 in Beijing. By the machine's clock, its bills are still to come.
const NOW: Time = Time(5_054_284_200);

struct Account {
    fake: Box<dyn Wallet>,
    gateway: Box<dyn Gateway>,
    trade: Trade,
}

fn id(text: &str) -> TradeId {
    TradeId::parse(text).unwrap()
}

fn yuan() -> Currency {
    Currency::from_code("CNY").unwrap()
}

fn paid() -> Taken {
    let reference = Some(format!("42{:026}", 1));
    Taken { amount: Some(Amount(12_305)), currency: Some(yuan()), reference }
}

#[track_caller]
fn assert_says(failure: impl Into<Failure>, words: &str) {
    let said = failure.into().error.to_string();
    assert!(said.contains(words), "{said}");
}

impl Account {
    fn new(method: Method) -> Account {
        Account::with(method, |_| ()).unwrap()
    }

    fn with(method: Method, change: impl FnOnce(&mut Table)) -> Result<Account, ProviderError> {
        let is_alipay = method.name().starts_with("alipay");
        let fake: Box<dyn Wallet> = if is_alipay {
            Box::new(fakes::Alipay::start())
        } else {
            Box::new(fakes::Wechat::start())
        };
        fake.books().clock.set(NOW.0);
        let mut config: Table = fake.config().parse().unwrap();
        change(&mut config);
        let gateway: Box<dyn Gateway> = match is_alipay {
            true => Box::new(Alipay::new(&config.try_into().unwrap())?),
            false => Box::new(Wechat::new(&config.try_into().unwrap())?),
        };
        let trade = Trade {
            id: id(TRADE),
            method,
            amount: Amount(12_305),
            currency: yuan(),
            reference: None,
        };
        Ok(Account { fake, gateway, trade })
    }

    fn setting(
        method: Method,
        key: &str,
        value: impl Into<toml::Value>,
    ) -> Result<Account, ProviderError> {
        Account::with(method, |config| drop(config.insert(key.into(), value.into())))
    }

    async fn open(&self) -> Result<Checkout, Failure> {
        let opening = Opening {
            id: self.trade.id,
            method: self.trade.method,
            amount: self.trade.amount,
            currency: self.trade.currency,
            subject: "KDR000000042 周杰伦 & AC/DC 🎸, \"live\"",
            now: NOW,
            until: NOW.plus(900),
            payer: Payer { address: Some("2001:db8::1"), openid: Some(fakes::Wechat::OPENID) },
            notice_url: "https://tickets.example/v1/notices/wallet",
            return_url: "https://tickets.example/pay/1/2/done",
        };
        self.gateway.open(&opening).await
    }

    /// As the API shows it.
    fn shown(&self, checkout: &Checkout) -> Value {
        match self.gateway.link(self.trade.method, checkout) {
            Link::Url(url) => json!({"url": url}),
            Link::Qr(text) => json!({"qr": text}),
            Link::Jsapi(argument) => json!({"jsapi": argument.parse::<Value>().unwrap()}),
        }
    }

    async fn scanned(&self) -> Checkout {
        let checkout = self.open().await.unwrap();
        assert_eq!(self.fake.scan(&self.shown(&checkout)).unwrap(), TRADE);
        checkout
    }

    async fn bought(&self) -> Checkout {
        let checkout = self.scanned().await;
        self.fake.books().pay(TRADE).unwrap();
        checkout
    }

    async fn query(&self, checkout: &Checkout) -> Result<Standing, Failure> {
        self.gateway.query(&self.trade, checkout, NOW).await
    }

    async fn refund(&self, fen: i64, is_accepted: bool) -> Result<RefundNews, Failure> {
        let notice_url = "https://tickets.example/v1/notices/wallet".into();
        let refund = RefundOrder {
            id: id(REFUND),
            amount: Amount(fen),
            is_accepted,
            is_retry: false,
            notice_url,
        };
        self.gateway.refund(&self.trade, &refund).await
    }

    fn read<N: AsRef<str>>(
        &self,
        headers: &[(N, String)],
        body: &str,
    ) -> Result<Notice, ProviderError> {
        let parsed =
            |(name, value): &(N, String)| (name.as_ref().parse().unwrap(), value.parse().unwrap());
        self.gateway.read_notice(&headers.iter().map(parsed).collect(), body.as_bytes())
    }

    fn hear(&self, notice: &wallet::Notice) -> Result<Notice, ProviderError> {
        self.read(&notice.headers, &notice.body)
    }

    fn fail(&self, call: &'static str, fault: Fault) {
        self.fake.books().faults = [(call, fault)].into();
    }
}

#[tokio::test]
async fn each_flow_gives_its_provider_the_sum_and_the_deadline_in_its_own_terms() {
    use Method::*;
    let lives =
        [(Alipay, 840), (AlipayMobile, 840), (Wechat, 900), (WechatH5, 300), (WechatJsapi, 900)];
    for (method, link_seconds) in lives {
        let account = Account::new(method);
        let checkout = account.scanned().await;
        assert_eq!((checkout.until, checkout.link_until), (NOW.plus(900), NOW.plus(link_seconds)));
        let trade = account.fake.books().trades[TRADE].clone();
        assert_eq!((trade.fen, trade.until), (12_305, NOW.0 + 900));
        assert_eq!(trade.subject, "KDR000000042 周杰伦 AC DC live");
        assert_eq!(account.query(&checkout).await, Ok(Standing::Open));

        account.fake.books().pay(TRADE).unwrap();
        let closed = account.gateway.close(&account.trade, &checkout, NOW).await;
        assert_eq!(closed, Ok(Standing::Paid(paid())));
        assert_eq!(account.hear(&account.fake.notice(TRADE)), Ok(Notice::Paid(id(TRADE), paid())));
    }
}

#[tokio::test]
async fn only_yuan_are_taken_and_a_reply_that_fails_its_signature_decides_nothing() {
    for method in [Method::Alipay, Method::Wechat] {
        let mut account = Account::new(method);
        let checkout = account.bought().await;
        account.fail("query", Fault::Garbled);
        assert_says(account.query(&checkout).await.unwrap_err(), "not signed by");

        account.trade.currency = Currency::from_code("JPY").unwrap();
        assert_eq!(account.gateway.methods(account.trade.currency), []);
        assert_eq!(account.open().await.unwrap_err().retry, Retry::Never);
    }
}

#[tokio::test]
async fn a_close_can_be_repeated_and_a_call_over_the_rate_is_put_off() {
    for (method, code) in
        [(Method::Alipay, "isv.app-call-limited"), (Method::Wechat, "FREQUENCY_LIMITED")]
    {
        let account = Account::new(method);
        let checkout = account.scanned().await;
        let close = async || account.gateway.close(&account.trade, &checkout, NOW).await;
        account.fail("close", Fault::Refused(code));
        assert!(matches!(close().await.unwrap_err().retry, Retry::After(_)));
        account.fail("close", Fault::LostReply);
        assert_eq!(close().await.unwrap_err().retry, Retry::Soon);
        account.fake.books().faults.clear();
        assert_eq!(close().await, Ok(Standing::Closed));
    }
}
