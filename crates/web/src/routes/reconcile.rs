//! Compares the ledger with the providers' records.

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::records::Provider;
use onsale_engine::values::{Amount, Currency};
use onsale_node::{Difference, ReconcileError, Reconciled, StatedAt, StatementFile};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::AppState;
use super::export::selection::days;
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::{BodyLimit, json, parse_query};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Options {
    /// The first day. The default is the last, or the file's first.
    from: Option<String>,
    /// The last day. The default is yesterday, or the file's last.
    to: Option<String>,
    /// Only these, with commas between them. A file is that of exactly one.
    provider: Option<String>,
    /// If the file is only one seller's.
    seller: Option<String>,
    /// Of a CSV file that is not in UTF-8, like `GB18030`.
    encoding: Option<String>,
    /// Of a file that names none, where the catalogs have several.
    currency: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Reconciliation {
    /// Whether all real money on these days was compared, and has no difference.
    pub passed: bool,
    pub accounts: Vec<ReconciledAccount>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ReconciledAccount {
    pub provider: String,
    /// If the account or the file is only theirs.
    pub seller: Option<String>,
    pub from: String,
    pub to: String,
    /// Why nothing was compared, if that is so.
    pub not_checked: Option<String>,
    pub matched: u64,
    /// Refunds that the provider lists, and has yet to confirm.
    pub pending: u64,
    pub differences: Vec<DifferenceView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Difference)]
pub struct DifferenceView {
    /// `only_at_provider`, `only_in_ledger`, `other_amount`, `other_currency`,
    /// `twice_at_provider`, `unknown_refund`, `foreign_trade` or `not_checked`.
    pub kind: String,
    pub order: Option<String>,
    /// As the provider has it or, if it does not, should.
    pub id: String,
    pub is_refund: bool,
    pub at_provider: Option<DifferenceSide>,
    pub in_ledger: Option<DifferenceSide>,
    /// For people; it may change.
    pub detail: String,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct DifferenceSide {
    pub amount: String,
    pub currency: String,
    /// A time in UTC, or a line of the file like `line 7`.
    pub at: String,
}

impl DifferenceSide {
    fn new(amount: Amount, currency: Currency, at: StatedAt) -> DifferenceSide {
        let at = match at {
            StatedAt::Time(time) => time.to_string(),
            StatedAt::Line(line) => format!("line {line}"),
        };
        DifferenceSide {
            amount: currency.format(amount).to_string(),
            currency: currency.code().to_owned(),
            at,
        }
    }
}

impl DifferenceView {
    fn of(Difference { kind, order, stated, booked, detail }: Difference) -> DifferenceView {
        let at_provider =
            stated.as_ref().map(|row| DifferenceSide::new(row.amount, row.currency, row.place));
        let in_ledger =
            booked.map(|own| DifferenceSide::new(own.amount, own.currency, StatedAt::Time(own.at)));
        let named = stated.map(|row| (row.id, row.is_refund));
        let (id, is_refund) =
            named.or(booked.map(|own| (own.id.to_string(), own.is_refund))).unwrap_or_default();
        let (kind, order) = (kind.name().to_owned(), order.map(|number| number.to_string()));
        DifferenceView { kind, order, id, is_refund, at_provider, in_ledger, detail }
    }
}

impl Reconciliation {
    fn of(results: Vec<Reconciled>) -> Reconciliation {
        let is_clear = |one: &Reconciled| {
            one.differences.is_empty()
                && (one.not_checked.is_none() || one.provider == Provider::Test)
        };
        let passed = results.iter().all(is_clear);
        let accounts = results.into_iter().map(|one| ReconciledAccount {
            provider: one.provider.name().to_owned(),
            seller: one.owner,
            from: one.days.0.date().to_string(),
            to: one.days.1.date().to_string(),
            not_checked: one.not_checked,
            matched: one.matched,
            pending: one.pending,
            differences: one.differences.into_iter().map(DifferenceView::of).collect(),
        });
        Reconciliation { passed, accounts: accounts.collect() }
    }
}

impl From<ReconcileError> for Problem {
    fn from(error: ReconcileError) -> Problem {
        match error {
            ReconcileError::Node(error) => Problem::for_staff(error),
            ReconcileError::BadFile(detail) => Problem::invalid_file(detail),
            ReconcileError::TooLong => Problem::invalid("from", error),
        }
    }
}

fn provider_named(name: &str) -> Result<Provider, Problem> {
    let known = Provider::ALL.into_iter().find(|one| one.name().eq_ignore_ascii_case(name.trim()));
    known.ok_or_else(|| {
        let names = Provider::ALL.map(Provider::name).join(", ");
        Problem::invalid("provider", format_args!("is one of {names}"))
    })
}

/// Reconcile the ledger with the providers' records
///
/// Without a body, it fetches the statements of Alipay, WeChat Pay and Stripe for up to 366 days.
/// A body is one provider's statement: CSV or xlsx, with at most 1,000,000 rows in 64 MiB.
#[utoipa::path(post, path = "/v1/reconcile", tag = "staff", security(("staff" = ["finance"])), params(Options),
    request_body(content((String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 200, description = "Whether it passed or not.", body = Reconciliation)))]
pub(super) async fn reconcile(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let Options { from, to, provider, seller, encoding, currency } = parse_query(uri.query())?;
    let days = days(from.as_deref(), to.as_deref())?;
    let named = provider.iter().flat_map(|names| names.split(',')).map(provider_named);
    let named = named.collect::<Result<Vec<_>, _>>()?;
    let bytes = Vec::from(BodyLimit::SHEET.read(body).await?);
    let results = if bytes.is_empty() {
        let for_file = [("seller", &seller), ("encoding", &encoding), ("currency", &currency)];
        if let Some((field, _)) = for_file.iter().find(|(_, given)| given.is_some()) {
            return Err(Problem::invalid(*field, "is only for a statement file"));
        }
        // Sellers may share a provider's account.
        staff.check_all_sellers()?;
        app.node.reconcile(days, &named).await?
    } else {
        let [provider] = named[..] else {
            return Err(Problem::invalid("provider", "name the one whose statement this is"));
        };
        let unknown = || Problem::invalid("currency", "write its code, like CNY");
        let currency =
            currency.map(|code| Currency::from_code(&code).ok_or_else(unknown)).transpose()?;
        let seller = staff.narrow_to(seller)?;
        let file = StatementFile { bytes, encoding, currency };
        vec![app.node.reconcile_file(file, provider, seller.as_deref(), days).await?]
    };
    Ok(json(StatusCode::OK, &Reconciliation::of(results)))
}
