//! The commands and their arguments.

mod examples;
mod place;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use jiff::Timestamp;

#[cfg(test)]
pub use self::examples::EXAMPLES;
pub use self::place::{Embedded, Location, Place, folder, store_at};
use crate::log::LogFormat;

pub const ADMIN_TOKEN: &str = "ONSALE_ADMIN_TOKEN";
pub const ORDER_KEY: &str = "ONSALE_API_KEY";
pub const MASTER_KEY: &str = "ONSALE_KEY";
pub const DATABASE: &str = "ONSALE_DATABASE";
pub const KEY_FILE: &str = "onsale.key";

/// The ticket server that stays up and stays fair.
#[derive(Parser)]
#[command(
    name = "onsale",
    version,
    mut_subcommands = examples::add,
    after_help = "\
Environment:
  ONSALE_ADMIN_TOKEN  The administrator's token, for the server and for the commands that call it
  ONSALE_API_KEY      The key of an institution or a clerk, for `submit`
  ONSALE_DATABASE     The database's URL, where neither --data nor --database is given
  ONSALE_KEY          The master key, 64 hexadecimal digits; without it, DIR/onsale.key is used

Examples:
  onsale demo                                # then open http://127.0.0.1:8080
  onsale serve --data ./store --test-mode    # a server of your own
  onsale apply catalog.toml                  # put something on sale"
)]
pub enum Command {
    /// Serve a built-in railway, concert, flash sale and exam in test mode, with no set-up
    Demo {
        #[command(flatten)]
        listen: Listen,
    },
    /// Run a server
    Serve(Serve),
    /// Create or update what a catalog file describes, on a running server
    Apply {
        /// The catalog, a TOML file
        catalog: PathBuf,
        /// Show what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Reseat or refund the tickets that the change would strand
        #[arg(long)]
        rebook: bool,
        #[command(flatten)]
        server: Server,
    },
    /// Show the nodes, and which of them writes for each seller
    Status(Server),
    /// Show what is live for a sale, and fail if something would stop it
    Check(Target),
    /// Pause a sale: forms are stored, and holders can still pay
    Pause(Target),
    /// Go on with a paused sale, and decide its stored forms first
    Resume(Target),
    /// Stop selling what may not take place, tell the holders, and let them refund without a fee
    Suspend(Target),
    /// End a suspension, and tell the holders
    Reinstate(Target),
    /// Put a wave, or some of a reserve, on sale
    Release(Release),
    /// Refund an order, or some of its tickets
    Refund(crate::refunds::order::Options),
    /// Cancel a whole event or run, refund everyone, and show the progress
    CallOff(crate::refunds::call_off::Options),
    /// List the money that waits for a person, or settle one such task
    Tasks(crate::refunds::tasks::Options),
    /// List, add and remove members of staff, or reset a lost password
    #[command(subcommand)]
    Staff(crate::members::MemberCommand),
    /// Issue, list and revoke the keys of institutions and clerks
    #[command(subcommand)]
    Key(KeyCommand),
    /// Show how far webhooks and messages have come, or send a webhook its events again
    #[command(subcommand)]
    Webhook(crate::webhooks::WebhookCommand),
    /// Give a number to a person who has no documents
    Register(Register),
    /// End the unpaid orders and draw entries on a document, for its owner's sake
    Displace(Displace),
    /// Send a file of forms (CSV, xlsx or NDJSON), and write a result for each row as CSV
    Submit(Submit),
    /// Take over tickets that another system has sold (CSV or xlsx), and write a result for each row as CSV
    Import(Submit),
    /// Mark orders of goods as shipped
    Ship(crate::ship::Options),
    /// Send debits and refunds to the bank in batches, and import its answers
    #[command(subcommand)]
    Bank(crate::bank::BankCommand),
    /// Review applications, assign rooms, and print cards and sign-in sheets
    #[command(subcommand)]
    Exam(crate::exam::ExamCommand),
    /// Recompute a draw from its public record
    VerifyDraw(VerifyDraw),
    /// Play a crowd against a server in test mode, and write a report
    Rehearse {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        options: onsale_rehearse::Options,
    },
    /// Write data from a running server to standard output
    #[command(subcommand)]
    Export(crate::export::Export),
    /// Recheck stock and money from what is stored; a server may be running
    Audit(Place),
    /// Compare the ledger with each provider's records, and list every difference as CSV
    Reconcile(crate::reconcile::Reconcile),
    /// Copy an embedded store, without its master key; a server may be running
    Backup(Backup),
    /// Make a store of a backup, in a new or empty folder
    Restore(Restore),
    /// Move a store between folders and PostgreSQL databases
    Migrate(Migrate),
    /// Let a store that was moved away sell again
    Reopen(Reopen),
    /// Change the master key, and seal new data with a new key; every server must be stopped
    RotateKey(crate::rotate_key::Options),
    /// Write a script with which a shell completes commands and options
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Target {
    /// An event, a timetable or a run
    pub id: String,
    #[command(flatten)]
    pub server: Server,
}

#[derive(Args)]
pub struct Release {
    /// An event, a timetable or a run
    pub id: String,
    pub class: String,
    /// The wave's id
    #[arg(
        long,
        value_name = "ID",
        required_unless_present = "reserve",
        conflicts_with = "reserve"
    )]
    pub wave: Option<String>,
    /// How many of the reserve are on sale from now on, counting those released before
    #[arg(long, value_name = "N")]
    pub reserve: Option<u32>,
    #[command(flatten)]
    pub server: Server,
}

#[derive(Subcommand)]
pub enum KeyCommand {
    /// Print a new key; an earlier one of that name stops working
    Issue {
        /// What allotments and exports call its holder
        name: String,
        /// For a clerk, who sells for cash, and not for an institution
        #[arg(long)]
        clerk: bool,
        /// Needed where the server has several
        #[arg(long)]
        seller: Option<String>,
        #[command(flatten)]
        server: Server,
    },
    /// Print each key's seller, role and name
    List {
        #[command(flatten)]
        server: Server,
    },
    /// Make a key stop working
    Revoke {
        name: String,
        /// Needed where the server has several
        #[arg(long)]
        seller: Option<String>,
        #[command(flatten)]
        server: Server,
    },
}

#[derive(Args)]
pub struct Register {
    pub name: String,
    /// Their birth date, like 1950-01-31
    #[arg(long, value_name = "DATE")]
    pub born: String,
    /// What tells them from a namesake born on the same day, like a home village
    #[arg(long)]
    pub mark: Option<String>,
    /// Make their number stop working
    #[arg(long)]
    pub remove: bool,
    /// Needed where the server has several
    #[arg(long)]
    pub seller: Option<String>,
    #[command(flatten)]
    pub server: Server,
}

#[derive(Args)]
pub struct Displace {
    /// The document's type, like resident_id or passport
    pub r#type: String,
    pub number: String,
    /// Only on this offer
    #[arg(long)]
    pub offer: Option<String>,
    #[command(flatten)]
    pub server: Server,
}

#[derive(Args)]
pub struct Submit {
    pub file: PathBuf,
    /// For rows that name none
    #[arg(long)]
    pub offer: Option<String>,
    /// For rows that name none
    #[arg(long)]
    pub class: Option<String>,
    /// Of a CSV file that is not in UTF-8, like GB18030
    #[arg(long)]
    pub encoding: Option<String>,
    /// Start the results with a byte-order mark, which Excel needs to read UTF-8
    #[arg(long)]
    pub bom: bool,
    #[command(flatten)]
    pub server: Server,
}

#[derive(Args)]
pub struct VerifyDraw {
    /// A file saved from /v1/draws/OFFER/record
    #[arg(required_unless_present = "offer", conflicts_with = "offer")]
    pub record: Option<PathBuf>,
    /// Fetch this offer's record from --url instead
    #[arg(long)]
    pub offer: Option<String>,
    /// Find your entry by the id of your form
    #[arg(long, conflicts_with = "entry")]
    pub form_id: Option<String>,
    /// Find your entry by the code that your order shows
    #[arg(long)]
    pub entry: Option<String>,
    /// The commitment that you noted before the draw closed
    #[arg(long, value_name = "HASH")]
    pub commitment: Option<String>,
    /// The hash of the entries that you noted before the randomness was known
    #[arg(long, value_name = "HASH")]
    pub entries_hash: Option<String>,
    /// Print the entries in the order drawn
    #[arg(long)]
    pub order: bool,
    #[command(flatten)]
    pub server: Server,
}

#[derive(Args)]
pub struct Backup {
    #[command(flatten)]
    pub store: Embedded,
    /// The folder to make; it must not exist
    pub target: PathBuf,
}

#[derive(Args)]
pub struct Restore {
    /// A folder that `backup` made
    pub backup: PathBuf,
    #[command(flatten)]
    pub store: Embedded,
}

#[derive(Args)]
pub struct Migrate {
    /// A folder or a postgres:// URL, on which no server is running
    #[arg(long, value_name = "STORE")]
    pub from: OsString,
    /// A new or empty folder, or the postgres:// URL of an empty database
    #[arg(long, value_name = "STORE")]
    pub to: OsString,
}

#[derive(Args)]
pub struct Reopen {
    #[command(flatten)]
    pub place: Place,
    /// Confirm that the store's other copy will never sell again
    #[arg(long, required = true)]
    abandon_copy: bool,
}

#[derive(Args, Default)]
pub struct Listen {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: String,
}

#[derive(Args)]
pub struct Server {
    /// The server's address
    #[arg(long, default_value = "http://127.0.0.1:8080")]
    pub url: String,
}

#[derive(Args, Default)]
pub struct Serve {
    #[arg(skip)]
    pub is_demo: bool,
    #[command(flatten)]
    pub place: Place,
    /// The URL of a PostgreSQL standby, for exports and audits
    #[arg(long, value_name = "URL", conflicts_with = "data")]
    pub standby: Option<String>,
    /// What this node does [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    pub roles: Vec<Role>,
    /// What the other nodes and `onsale status` call this one [default: HOSTNAME:PORT]
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub listen: Listen,
    /// A TOML file with limits and other settings
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// How the log on stderr is written
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    pub log_format: LogFormat,
    /// Add the test payment method and a movable clock; a store keeps the mode that made it
    #[arg(long)]
    pub test_mode: bool,
    /// Where the test clock starts, in RFC 3339; it never goes back behind the store's
    #[arg(long, value_name = "TIME", requires = "test_mode")]
    pub now: Option<Timestamp>,
    /// The time now, in RFC 3339: vouches for a clock that is far from the store's last time
    #[arg(long, value_name = "TIME", conflicts_with = "test_mode")]
    pub confirm_time: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Role {
    /// Do all of the following
    All,
    /// Serve buyers, institutions and clerks
    Buy,
    /// Take the notices of payment providers
    Payments,
    /// Serve the administrator
    Console,
    /// Decide for sellers; other nodes do so only while none with this role is alive
    Writer,
}
