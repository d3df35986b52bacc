//! The programs that `crates/testbed` runs.

use crate::Result;
use crate::install::{self, Tool};

/// A Patroni cluster, and what skews a node's clock.
pub fn ensure_for_chaos() -> Result {
    install::ensure(&[
        Tool { program: "initdb", package: "postgresql" },
        Tool { program: "patroni", package: "patroni" },
        Tool { program: "etcd", package: "etcd-server" },
        Tool { program: "openssl", package: "openssl" },
        Tool { program: "curl", package: "curl" },
        Tool { program: "faketime", package: "faketime" },
    ])
}

pub fn ensure_for_tests() -> Result {
    ensure_for_chaos()?;
    install::ensure(&[
        Tool { program: "haproxy", package: "haproxy" },
        Tool { program: "nginx", package: "nginx" },
        Tool { program: "prometheus", package: "prometheus" },
    ])
}
