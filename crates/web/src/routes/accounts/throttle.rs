//! Limits on guessing passwords and codes. They hold for a whole cluster, and alike for names that
//! nobody has.

use std::time::Duration;

use onsale_node::accounts::AccountError;
use onsale_node::{Allowance, Rate, Spending};

use crate::app::App;
use crate::limits::{Client, Limit};
use crate::problem::Problem;

const QUARTER_HOUR: Duration = Duration::from_secs(900);
const PER_NAME_AND_NETWORK: Rate = Rate::of(5, QUARTER_HOUR);
const PER_NETWORK: Rate = Rate::of(50, QUARTER_HOUR);
/// Networks that the account has signed in from are spared this, so strangers cannot lock it.
const PER_NAME: Rate = Rate::of(20, Duration::from_secs(3600));

/// Each try is counted before it runs, so that many at once get no further than one by one.
pub(super) async fn guess<T>(
    app: &App,
    client: Client,
    name: &str,
    check: impl Future<Output = Result<T, AccountError>>,
) -> Result<T, Problem> {
    let account = app.node.keys.form(name);
    let mut rates = vec![(account.with(client.network), PER_NAME_AND_NETWORK)];
    rates.extend(client.limited_site().map(|site| (site, PER_NETWORK)));
    if !app.accounts.has_signed_in_from(name, client.network).await? {
        rates.push((account, PER_NAME));
    }
    let spend = |how| app.node.spend(Allowance::SignIns, how, rates.clone());
    if let Some((_, wait)) = spend(Spending::Take).await? {
        return Err(Problem::rate_limited(Limit::SignIns, wait));
    }
    let result = check.await;
    if !matches!(result, Err(AccountError::WrongPassword | AccountError::WrongCode)) {
        // If this fails, the member has one try less for a while.
        let _ = spend(Spending::GiveBack).await;
    }
    Ok(result?)
}
