//! Fees, taxes, discounts and the other terms about money.

use onsale_catalog::{compile, merge};
use onsale_engine::catalog::{BankTerms, Catalog, CodeHash, MoneyTerms, Off};
use onsale_engine::values::{Amount, Share};

use crate::sale_rules::{opening, terms};
use crate::support::{Railway, SECOND, assert_says};

const LADDER: &str = "refund_fees = { steps = [{ until = '8d', fee = '0%' }, \
    { until = '48h', fee = '5.5%' }, { fee = '20%' }], round_to = '0.50', least = '2.00' }";
const CODES: &str = "discounts = [{ code = 'SPRING', off = '10%', uses = 100, \
    until = '2034-12-02T10:00' }, { code = 'TEN', off = '10.00' }, { code = 'ALL', off = '100%' }]";

#[test]
fn without_keys_nothing_costs_more_and_the_bank_is_off() {
    assert_eq!(terms("").money, MoneyTerms::default());
    let bank = BankTerms { cut_off_seconds: 48 * 3600, per_person: 2, per_offer: 100 };
    assert_eq!(terms("[event.bank]").money.bank, Some(bank));
    assert_eq!(terms("late_payments = 'staff'").money.late_review_seconds, Some(86_400));
}

#[test]
fn events_and_timetables_take_every_key() {
    let keys = format!(
        "booking_fee = '2.00'\nticket_fee = '1'\ntax = '9%'\nfee_tax = '6.25 %'\nchanges = 3\n\
         change_group = 'tour'\nlate_payments = 'staff'\nlate_review = '2h'\n{LADDER}\n{CODES}\n\
         bank = {{ cut_off = '3d', per_person = 4, per_offer = 50 }}"
    );
    let money = terms(&keys).money;
    assert_eq!(
        Railway::new().settings(&format!("{keys}\n{SECOND}")).timetable().terms.money,
        money
    );
    assert_eq!([money.fee_per_order, money.fee_per_ticket], [Amount(200), Amount(100)]);
    assert_eq!([money.tax, money.fee_tax], [Share(900), Share(625)]);
    assert_eq!((money.changes, money.late_review_seconds), (3, Some(7200)));
    assert_eq!(money.change_group, Some("tour".into()));
    let bank = BankTerms { cut_off_seconds: 3 * 86_400, per_person: 4, per_offer: 50 };
    assert_eq!(money.bank, Some(bank));

    let ladder = money.refund_fees.as_ref().unwrap();
    let steps: Vec<_> = ladder.steps.iter().map(|s| (s.until_seconds / 3600, s.fee.0)).collect();
    assert_eq!(steps, [(192, 0), (48, 550), (0, 2000)]);
    assert_eq!([ladder.round_to, ladder.least], [Amount(50), Amount(200)]);

    let [spring, ten, all] =
        ["spr-ing", "ten", "All"].map(|typed| *money.discount(CodeHash::of(typed)).unwrap());
    let opens = opening("").draft().events[0].sale_opens.unwrap();
    assert_eq!((spring.uses, spring.until), (Some(100), Some(opens.plus(86_400))));
    let offs = [Off::Share(Share(1000)), Off::Amount(Amount(1000)), Off::Share(Share::ALL)];
    assert_eq!([spring.off, ten.off, all.off], offs);
}

#[test]
fn a_mistake_is_refused_at_its_place_with_its_remedy() {
    let steps = |steps: &str| format!("refund_fees = {{ steps = [{steps}] }}");
    for (keys, words) in [
        ("booking_fee = 2.0".to_owned(), "quote it"),
        ("ticket_fee = '-1'".into(), "digits with an optional point"),
        ("changes = 4".into(), "from 0 to 3"),
        ("change_group = 'a b'".into(), "A-Z"),
        ("late_payments = 'keep'".into(), "\"refund\" or \"staff\""),
        ("late_review = '1h'".into(), "is for late_payments = \"staff\""),
        ("bank = true".into(), "a table"),
        ("bank = { per_person = 0 }".into(), "from 1 to"),
        ("bank = { cut_off = '-1h' }".into(), "how long before the start"),
        (steps(""), "list 1 to 10 steps"),
        (steps(&"{ fee = '1%' },".repeat(11)), "list 1 to 10 steps"),
        (steps("{ until = '1d' }"), "missing field `fee`"),
        (steps("{ fee = '5%' }, { until = '1d', fee = '9%' }"), "give it an `until`"),
        (steps("{ until = '1d', fee = '9%' }, { until = '24h', fee = '5%' }"), "earliest first"),
        (LADDER.replace("0.50", "0"), "multiple of 0"),
        (LADDER.replace("0.50", "0.005"), "2 decimal places"),
    ] {
        opening(&keys).is_refused(&["line 8", words]);
    }
    for rate in ["9", "0.09", "'9'", "'100.01%'", "'9.125%'", "'+9%'", "'.5%'", "'9,5%'", "'700%'"]
    {
        opening(&format!("tax = {rate}")).is_refused(&["line 8, column 7 (tax)", "like \"9%\""]);
    }
}

#[test]
fn a_mistake_in_a_discount_never_shows_its_code() {
    for (discounts, words) in [
        ("{ code = 'K7Q2', off = '1%' }, { code = 'k7q2-', off = '2%' }", "listed twice"),
        ("{ code = 'K7', off = '1%' }", "3 to 64 characters"),
        ("{ code = ['K7Q2'], off = '1%' }", "in quotes"),
        ("{ code = 'K7Q2', off = '0%' }", "takes nothing off"),
        ("{ code = 'K7Q2', off = 10 }", "a share like"),
        ("{ code = 'K7Q2', off = '101%' }", "to \"100%\""),
        ("{ code = 'K7Q2', off = '1', uses = 0 }", "from 1 to"),
        ("{ code = 'K7Q2', off = '1', until = '2035-01-01' }", "no time of day"),
    ] {
        let error = compile(&opening(&format!("discounts = [{discounts}]")).0).unwrap_err();
        assert_says(&error.to_string(), &["line 8", words]);
        assert!(!error.to_string().to_uppercase().contains("K7"), "{error}");
    }
}

#[test]
fn applying_tells_the_terms_and_only_counts_the_codes() {
    let keys = format!("tax = '9%'\n{LADDER}\n{CODES}");
    let (catalog, changes) = merge(&Catalog::default(), opening(&keys).draft());
    let ladder = "refund_fees 0% until 8d before, 5.5% until 2d before, 20% until the start, \
                  rounded to 0.50, at least 2.00";
    assert_eq!(changes[0].details[1..4], ["tax 9%", "discounts 3", ladder]);

    let revised = keys.replace("SPRING", "SUMMER").replace("'9%'", "'6%'\nbank = {}");
    let bank = "bank none -> until 2d before, 2 a person, 100 an offer";
    let details = merge(&catalog, opening(&revised).draft()).1.remove(0).details;
    assert_eq!(details, ["tax 9% -> 6%", bank, "discounts changed (still 3)"]);
}
