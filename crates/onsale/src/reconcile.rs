//! The `reconcile` command: the differences go to stdout as CSV, and a summary to stderr.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use onsale_web::{ReconciledAccount, Reconciliation, spreadsheet_text};
use reqwest::Method;

use crate::cli::Server;
use crate::output::byte_order_mark;
use crate::remote::{read_upload, request, wait_for};

const COLUMNS: [&str; 12] = [
    "provider",
    "difference",
    "order",
    "id",
    "type",
    "provider_amount",
    "provider_currency",
    "provider_at",
    "ledger_amount",
    "ledger_currency",
    "ledger_at",
    "detail",
];

#[derive(Args)]
pub struct Reconcile {
    /// The first day, like 2030-03-01 [default: the last day, or the file's first]
    #[arg(long, value_name = "DAY")]
    from: Option<String>,
    /// The last day [default: yesterday, or the file's last]
    #[arg(long, value_name = "DAY")]
    to: Option<String>,
    /// Only these, with commas between them: alipay, wechat, stripe, bank, shop, cash
    #[arg(long, value_name = "NAMES")]
    provider: Option<String>,
    /// That provider's statement, as CSV or xlsx
    #[arg(long, requires = "provider")]
    file: Option<PathBuf>,
    /// If the file has only this seller's money
    #[arg(long, requires = "file")]
    seller: Option<String>,
    /// Of a CSV file that is not in UTF-8, like GB18030
    #[arg(long, requires = "file")]
    encoding: Option<String>,
    /// Of a file that names none, where the catalogs have several
    #[arg(long, requires = "file")]
    currency: Option<String>,
    /// Start the differences with a byte-order mark, which Excel needs to read UTF-8
    #[arg(long)]
    bom: bool,
    #[command(flatten)]
    server: Server,
}

pub fn run(options: Reconcile) -> Result<()> {
    let Reconcile { from, to, provider, file, seller, encoding, currency, bom, server } = options;
    let body = file.as_deref().map(read_upload).transpose()?;
    ensure!(body.as_ref().is_none_or(|bytes| !bytes.is_empty()), "the statement file is empty");
    let request = request(&server, Method::POST, "/v1/reconcile")?
        .query(&[("from", from), ("to", to), ("provider", provider)])
        .query(&[("seller", seller), ("encoding", encoding), ("currency", currency)]);
    let Reconciliation { passed, accounts } =
        wait_for("Comparing", &server, request.body(body.unwrap_or_default()))?.json()?;

    let mut out = std::io::stdout().lock();
    out.write_all(byte_order_mark(bom))?;
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(COLUMNS)?;
    accounts.iter().try_for_each(|account| write_differences(&mut csv, account))?;
    csv.flush()?;

    accounts.iter().for_each(|account| eprintln!("{}", summary(account)));
    let differences: usize = accounts.iter().map(|account| account.differences.len()).sum();
    let unchecked = accounts.iter().filter(|account| account.not_checked.is_some());
    let unchecked = unchecked.map(|account| &*account.provider).collect::<Vec<_>>().join(", ");
    match (passed, &*unchecked) {
        (false, "") => bail!("differences: {differences}"),
        (false, _) => bail!("differences: {differences}; not checked: {unchecked}"),
        _ if accounts.iter().all(|account| account.not_checked.is_some()) => {
            eprintln!(
                "Nothing was compared: no provider has an account, or real money on these days."
            );
        }
        _ => eprintln!("No differences in what was compared."),
    }
    Ok(())
}

fn summary(account: &ReconciledAccount) -> String {
    let ReconciledAccount { provider, seller, from, to, matched, pending, .. } = account;
    let whose = seller.as_ref().map(|seller| format!(" of seller {seller}")).unwrap_or_default();
    let outcome = match (&account.not_checked, account.differences.len()) {
        (Some(cause), _) => format!("not checked: {cause}"),
        (None, differences) => {
            format!("matched {matched}, refunds under way {pending}, differences {differences}")
        }
    };
    format!("{provider}{whose}, {from} to {to}: {outcome}")
}

fn write_differences(
    csv: &mut csv::Writer<impl Write>,
    account: &ReconciledAccount,
) -> csv::Result<()> {
    for difference in &account.differences {
        let blank = Default::default();
        let [theirs, ours] = [&difference.at_provider, &difference.in_ledger]
            .map(|side| side.as_ref().unwrap_or(&blank));
        let row: [&str; COLUMNS.len()] = [
            &account.provider,
            &difference.kind,
            difference.order.as_deref().unwrap_or(""),
            &difference.id,
            if difference.is_refund { "refund" } else { "payment" },
            &theirs.amount,
            &theirs.currency,
            &theirs.at,
            &ours.amount,
            &ours.currency,
            &ours.at,
            &difference.detail,
        ];
        csv.write_record(row.map(spreadsheet_text))?;
    }
    Ok(())
}
