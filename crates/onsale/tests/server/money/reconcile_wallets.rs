//! `onsale reconcile`, against the bills of Alipay and WeChat Pay.

use onsale_testbed::fakes::wallet::{self, Wallet};
use onsale_testbed::fakes::{Alipay, Wechat, post};

use super::accounting::*;
use super::card_sale::*;
use crate::harness::*;

const FIRST_DAY: [&str; 4] = ["--from", "2030-03-01", "--to", "2030-03-01"];

struct WalletSale {
    server: Server,
    wallet: Box<dyn Wallet>,
    method: &'static str,
}

fn with_each_wallet(story: impl Fn(&WalletSale)) {
    let wallets: [(_, Box<dyn Wallet>); 2] =
        [("alipay", Box::new(Alipay::start())), ("wechat", Box::new(Wechat::start()))];
    for (method, wallet) in wallets {
        let config = format!(
            "public_url = '{PUBLIC_URL}'\n[limits]\nexempt_networks = ['127.0.0.0/8']\n[payments.{method}]\n{}",
            wallet.config()
        );
        let server = Site::new().with_config(&config).selling_gala(20);
        wallet.books().clock.set(server.now().as_second());
        story(&WalletSale { server, wallet, method });
    }
}

impl WalletSale {
    fn advance(&self, seconds: u32) {
        self.wallet.books().clock.advance(seconds.into());
        self.server.advance(seconds);
    }

    /// Gives the order, and its trade's id.
    fn scanned(&self) -> (Reply, String) {
        let order = self.server.hold(&Form::new(GALA));
        let checkout = self.server.wait_in_line(&self.server.agree_to(self.method, &order));
        (order, self.wallet.scan(&checkout.json).unwrap())
    }

    fn notify(&self, id: &str) {
        let notice = self.wallet.notice(id);
        let headers: Vec<_> =
            notice.headers.iter().map(|(name, value)| (*name, &**value)).collect();
        let url = notice.url.replace(PUBLIC_URL, &self.server.url(""));
        assert!(matches!(post(&url, &headers, &notice.body).unwrap().0, 200 | 204));
    }

    fn bought(&self) -> (Reply, String) {
        let (order, id) = self.scanned();
        self.wallet.books().pay(&id).unwrap();
        self.notify(&id);
        (order, id)
    }

    /// Its hold runs out, and yet the provider takes the money without a word.
    fn paid_unnoticed(&self) -> (Reply, String) {
        let (order, id) = self.scanned();
        self.advance(HOLD);
        wait_until("its checkout is closed", || self.server.status(&order) == "expired");
        let mut books = self.wallet.books();
        let trade = books.trades.get_mut(&id).unwrap();
        (trade.is_closed, trade.paid_at) = (false, Some(trade.opened_at));
        (order, id)
    }

    /// Gives the refund's id, once the provider has it.
    fn refunded(&self, order: &Reply) -> String {
        let id = text(&self.server.cancel(order).is(200)["refunds"][0]["refund"]).to_owned();
        wait_until("the refund is sent", || {
            self.server.refresh(order)["refunds"][0]["status"] != "owed"
        });
        id
    }

    fn confirm_refund(&self, id: &str) {
        self.wallet.books().refunds.get_mut(id).unwrap().status = "SUCCESS";
        self.notify(id);
    }
}

#[test]
fn every_difference_from_a_wallets_bill_is_listed() {
    with_each_wallet(|sale| {
        let [refunded, short, lost, doubled, returned] = [(); 5].map(|()| sale.bought());
        let refund = sale.refunded(&refunded.0);
        sale.confirm_refund(&refund);
        let unnoticed = sale.paid_unnoticed();
        sale.advance(DAY + 6 * HOUR);
        {
            let mut books = sale.wallet.books();
            books.trades.get_mut(&short.1).unwrap().fen = 9900;
            books.trades.remove(&lost.1);
            let copy = books.trades[&doubled.1].clone();
            let of_another_store = format!("{}_1_000000", doubled.0.id());
            for id in [doubled.1.to_lowercase(), "=coffee_17".to_owned(), of_another_store] {
                books.trades.insert(id, copy.clone());
            }
            let mut by_staff = books.refunds[&refund].clone();
            (by_staff.trade, by_staff.fen) = (returned.1, 2500);
            books.refunds.insert("dashboard1".to_owned(), by_staff);
        }

        let Verdict { differences, summary } = sale.server.reconciled(&[], false);
        assert_eq!(
            shown(&differences, &FOUND),
            [
                "only_at_provider payment 100.00",
                "only_in_ledger payment 100.00",
                "other_amount payment 99.00 100.00",
                "twice_at_provider payment 100.00 100.00",
                "unknown_refund refund 25.00",
                "foreign_trade payment 100.00",
                "foreign_trade payment 100.00",
            ]
        );
        let orders = [unnoticed.0.id(), lost.0.id(), short.0.id(), doubled.0.id(), "", "", ""];
        assert_eq!(shown(&differences, &["order"]), orders);
        assert_eq!(differences[5]["id"], "'=coffee_17");
        assert_mentions(
            &summary,
            &[sale.method, "2030-03-01 to 2030-03-01: matched 4,", "differences: 7"],
        );
    });
}

#[test]
fn money_that_crossed_midnight_or_was_reported_days_late_is_no_difference() {
    with_each_wallet(|sale| {
        let (_, late) = sale.paid_unnoticed();
        sale.advance(17 * HOUR + 47 * 60);
        // At 23:57, by our clock. The provider's has passed midnight.
        let (_, ahead) = sale.bought();
        *sale.wallet.books().trades.get_mut(&ahead).unwrap().paid_at.as_mut().unwrap() += 240;
        sale.advance(12 * HOUR);
        let Verdict { differences, .. } = sale.server.reconciled(&FIRST_DAY, false);
        assert_eq!(
            shown(&differences, &["difference", "id"]),
            [format!("only_at_provider {late}"), format!("not_checked {ahead}")]
        );

        sale.advance(2 * DAY);
        sale.notify(&late);
        sale.advance(DAY);
        for (day, matched) in [("01", 2), ("02", 1), ("03", 0), ("04", 1)] {
            let day = format!("2030-03-{day}");
            let verdict = sale.server.reconciled(&["--from", &day, "--to", &day], true);
            assert_mentions(&verdict.summary, &[&format!("matched {matched},"), "No differences"]);
        }
        let bills = sale.wallet.books().count("bill");
        assert_mentions(
            &sale.server.reconciled(&["--from", "2030-03-01"], true).summary,
            &["to 2030-03-04: matched 2,"],
        );
        assert_eq!(sale.wallet.books().count("bill"), bills + 4);
    });
}

#[test]
fn a_provider_whose_bill_cannot_be_had_is_named_and_nothing_is_said_to_match() {
    with_each_wallet(|sale| {
        sale.bought();
        let not_checked = || {
            let Verdict { differences, summary } = sale.server.reconciled(&FIRST_DAY, false);
            assert!(differences.is_empty() && !summary.contains("matched"), "{summary}");
            assert_mentions(
                &summary,
                &["no statement for 2030-03-01", &format!("not checked: {}", sale.method)],
            );
        };
        not_checked();
        sale.advance(2 * DAY);
        sale.wallet.books().faults.insert("download", wallet::Fault::Garbled);
        not_checked();
        sale.wallet.books().faults.clear();
        sale.server.reconciled(&FIRST_DAY, true);
    });
}
