//! The commands and their arguments.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use jiff::Timestamp;

pub const ADMIN_TOKEN: &str = "ONSALE_ADMIN_TOKEN";
pub const MASTER_KEY: &str = "ONSALE_KEY";

/// The ticket server that stays up and stays fair.
#[derive(Parser)]
#[command(
    name = "onsale",
    version,
    after_help = "\
Environment:
  ONSALE_ADMIN_TOKEN  The administrator's token, for the server and for the commands that call it
  ONSALE_KEY          The master key, 64 hexadecimal digits; without it, DIR/onsale.key is used"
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
        #[command(flatten)]
        server: Server,
    },
    /// Write data from a running server to standard output
    #[command(subcommand)]
    Export(Export),
    /// Recheck stock and money from what is stored; a server may be running
    Audit {
        /// The folder of the store
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum Export {
    /// CSV, with a row for each ticket
    Tickets {
        /// Start with a byte-order mark, which Excel needs to read UTF-8
        #[arg(long)]
        bom: bool,
        #[command(flatten)]
        server: Server,
    },
}

#[derive(Args)]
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

#[derive(Args)]
pub struct Serve {
    /// The folder of the store; it is made if it does not exist
    #[arg(long, value_name = "DIR")]
    pub data: PathBuf,
    #[command(flatten)]
    pub listen: Listen,
    /// A TOML file with limits and other settings
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Add the test payment method and a movable clock; a store keeps the mode that made it
    #[arg(long)]
    pub test_mode: bool,
    /// Where the test clock starts, in RFC 3339; it never goes back behind the store's
    #[arg(long, value_name = "TIME", requires = "test_mode")]
    pub now: Option<Timestamp>,
}
