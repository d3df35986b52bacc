//! Keys, modes and limits.

use super::*;

fn with_key(key: &str, more: &str) -> Result<Stripe, ProviderError> {
    gateway(&format!("secret_key = '{key}'\nwebhook_secret = 'whsec_hush'\n{more}"))
}

#[test]
fn a_wrong_setting_is_named_and_no_secret_is_shown() {
    let mistakes = [
        (with_key("pk_live_hush", ""), "`secret_key`"),
        (with_key("sk_live_hush ", ""), "`secret_key`"),
        (gateway("secret_key = 'sk_live_hush'\nwebhook_secret = 'hush'"), "`webhook_secret`"),
        (with_key("sk_live_hush", "url = 'http://stripe.example'"), "https://"),
        (with_key("sk_live_hush", "requests_per_second = 5"), "25 to 10000"),
    ];
    for (result, words) in mistakes {
        let error = result.err().expect(words);
        assert_says(&error, words);
        assert!(!error.to_string().contains("hush"));
    }
}

#[tokio::test]
async fn a_key_that_stripe_quotes_back_stays_out_of_the_error() {
    let account = Account::new();
    let stranger = with_key("sk_live_hush", &format!("url = '{}'", account.fake.url)).unwrap();
    let error = stranger.open(&account.opening()).await.unwrap_err().error;
    assert_says(&error, "401 invalid_request_error; check `secret_key`");
    assert!(!error.to_string().contains("hush"));
}

#[test]
fn only_a_live_key_at_stripe_moves_real_money() {
    let is_sandbox = |key, more| with_key(key, more).unwrap().is_sandbox();
    assert!(!is_sandbox("rk_live_a", "") && !is_sandbox("sk_live_a_test_b", ""));
    assert!(is_sandbox("sk_test_a", "") && Account::new().gateway.is_sandbox());
}

#[test]
fn all_four_lanes_at_their_worst_stay_within_both_limits() {
    let fake = fake::Stripe::live("theatre");
    let paces = |key, more: &str| {
        let gateway = with_key(key, &format!("url = '{}'\n{more}", fake.url)).unwrap();
        [Call::Open, Call::Query, Call::Close, Call::Refund].map(|call| gateway.pace(call))
    };
    assert_eq!((paces("sk_live_a", ""), paces("sk_test_a", "")), ([20, 3, 20, 13], [4, 1, 4, 2]));
    let limits = || (25..60).chain([100, 101, 999, 10_000]);
    for (account, endpoint) in
        limits().flat_map(|account| limits().map(move |each| (account, each)))
    {
        let config =
            format!("requests_per_second = {account}\nendpoint_requests_per_second = {endpoint}");
        // A lane may be one call ahead in any second.
        let [open, query, close, refund] = paces("sk_live_a", &config).map(|pace| pace + 1);
        assert!(open + 2 * (query + close + refund) <= account, "{config}");
        assert!(
            [open, query + close, refund].iter().all(|&pace| (2..=endpoint).contains(&pace)),
            "{config}"
        );
    }
}
