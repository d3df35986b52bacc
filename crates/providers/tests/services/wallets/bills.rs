use onsale_engine::values::Day;

use super::*;

#[tokio::test]
async fn a_bill_has_its_beijing_days_money_once_it_is_ready_and_a_quiet_day_has_none() {
    for method in [Method::Alipay, Method::Wechat] {
        let account = Account::new(method);
        let day = account.gateway.zone().day(NOW);
        let rows = async |day| {
            let row = |m: Movement| (m.id, m.is_refund, m.amount.0, m.at);
            Ok::<Vec<_>, Failure>(
                account.gateway.statement(day).await?.into_iter().map(row).collect(),
            )
        };
        account.bought().await;
        account.fake.books().clock.advance(1200);
        account.refund(2_005, false).await.unwrap();
        let paid_at = Time(account.fake.books().trades[TRADE].paid_at.unwrap());
        let refunded_at = Time(account.fake.books().refunds[REFUND].at);
        for early in [day, day.plus(1)] {
            assert_says(rows(early).await.unwrap_err(), "is not ready");
        }

        account.fake.books().clock.advance(3 * 86_400);
        assert_eq!(rows(day).await.unwrap(), [(TRADE.to_owned(), false, 12_305, paid_at)]);
        assert_eq!(
            rows(day.plus(1)).await.unwrap(),
            [(REFUND.to_owned(), true, 2_005, refunded_at)]
        );
        assert_eq!(rows(day.plus(2)).await.unwrap(), []);
        account.fail("download", Fault::Garbled);
        assert_says(rows(day).await.unwrap_err(), "try again");
    }
}

#[tokio::test]
async fn alipays_missing_bill_of_long_ago_is_a_quiet_day() {
    let account = Account::new(Method::Alipay);
    account.fail("bill", Fault::Refused("isp.bill_not_exist"));
    assert_eq!(account.gateway.statement(Day(20_000)).await, Ok(Vec::new()));
}

#[tokio::test]
async fn a_row_that_cannot_be_read_is_an_error_and_not_a_gap() {
    let account = Account::new(Method::Alipay);
    account.bought().await;
    account.fake.books().clock.advance(86_400);
    account.fake.books().trades.get_mut(TRADE).unwrap().subject = "a,b".into();
    let read = account.gateway.statement(account.gateway.zone().day(NOW)).await;
    assert_says(read.unwrap_err(), "row 1 of the bill has 26 fields");
}
