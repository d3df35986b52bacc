//! The faults of the Patroni cluster.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use onsale_testbed::{Patroni, Relay};

use super::Wound;
use super::plan::{DatabaseFault, Fault};
use crate::cluster::Cluster;
use crate::wait::keep_trying;

/// Several, so that a node that took a cancelled commit for a success would build on it.
const CANCELLATIONS: usize = 3;
const MOMENT: Duration = Duration::from_millis(150);

/// No cluster of three goes on without two of them.
pub fn needs_all_members(fault: Fault) -> bool {
    matches!(fault, Fault::Database(_))
}

pub fn strike(fault: DatabaseFault, cluster: &Cluster) -> Result<Wound> {
    let patroni = &cluster.patroni;
    let (primary, standby) = (patroni.primary(), patroni.sync_standby());
    let after = |cure: fn(&Patroni, usize), member| {
        Wound::new(0..1000, move |cluster| {
            cure(&cluster.patroni, member);
            Ok(())
        })
    };
    let kill = |member| {
        patroni.kill(member);
        after(Patroni::start_member, member)
    };
    let freeze = |member| {
        patroni.freeze(member);
        after(Patroni::thaw, member)
    };
    Ok(match fault {
        DatabaseFault::KillPrimary => kill(primary),
        DatabaseFault::KillStandby => kill(standby),
        DatabaseFault::FreezePrimary => freeze(primary),
        DatabaseFault::FreezeStandby => freeze(standby),
        DatabaseFault::Switchover => {
            patroni.switchover();
            Wound::none()
        }
        // The commits land after their senders have lost the connection.
        DatabaseFault::CutCommits => {
            patroni.freeze(standby);
            let found = with_waiting_commits(patroni, "true");
            cluster.nodes.iter().flat_map(|node| &node.relays).for_each(Relay::cut);
            sleep(MOMENT);
            patroni.thaw(standby);
            found.map(|()| Wound::none())?
        }
        // The commits are visible, and then vanish.
        DatabaseFault::CancelCommits => {
            patroni.freeze(standby);
            let cancel = |_| with_waiting_commits(patroni, "pg_cancel_backend(pid)");
            (0..CANCELLATIONS).try_for_each(cancel)?;
            sleep(MOMENT);
            let wound = kill(primary);
            // If it were woken, it would find them in its socket.
            patroni.kill(standby);
            patroni.start_member(standby);
            wound
        }
    })
}

/// Waits until a node's commit waits for the standby, and evaluates `action` for each that does.
fn with_waiting_commits(patroni: &Patroni, action: &str) -> Result<()> {
    let query = format!(
        "SELECT {action} FROM pg_stat_activity WHERE usename = 'onsale' AND wait_event = 'SyncRep'"
    );
    sleep(MOMENT);
    keep_trying(|| {
        ensure!(patroni.sql(&query).contains('t'), "no commit waits for the frozen standby");
        Ok(())
    })
}
