//! Why a store cannot be copied or moved, or may not sell. Places are named without passwords.

#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    #[error("{0} exists already, and a backup never overwrites; give a new name")]
    Exists(String),
    #[error("{0} is not empty, and nothing is ever overwritten; name a new or empty one")]
    Occupied(String),
    #[error("{place} needs {needed_mib} MiB of free space and has {free_mib}; use another disk")]
    NoRoom { place: String, needed_mib: u64, free_mib: u64 },
    #[error(
        "{0} is not a backup: it has no file `manifest`; name a folder that `onsale backup` made"
    )]
    NoBackup(String),
    #[error("the backup is damaged: {file} {cause}; use another copy of it, or another backup")]
    DamagedBackup { file: String, cause: String },
    #[error("{0} is a backup; make a store of it with `onsale restore`")]
    IsBackup(String),
    #[error(
        "the store in {place} has moved to {to}; use it there. Two copies would sell each seat \
         twice, so only if that one will never sell again, undo this with `onsale reopen`"
    )]
    Moved { place: String, to: String },
    #[error("{place} has an unfinished copy of {from}; run the command that began it again")]
    Unfinished { place: String, from: String },
    #[error("the store in {0} has not been moved, so there is nothing to undo")]
    NotMoved(String),
    #[error("{0} is locked by `onsale migrate` or another session; wait for that to end")]
    Busy(String),
    #[error("nodes are running on {place}: {nodes}; stop them all first")]
    NodesRunning { place: String, nodes: String },
    #[error(
        "{0} has forms that were promised to buyers but not yet decided; \
         run a node on it until they are, then stop it"
    )]
    Promised(String),
    #[error(
        "{place} is part of a cluster whose seller `{seller}` has a database of its own, \
         and a store that spans several databases cannot be moved"
    )]
    SellerElsewhere { place: String, seller: String },
    #[error("{has} has `{column}` and {lacks} does not, so a copy would not be whole")]
    Unmatched { column: String, has: String, lacks: String },
    #[error("table `{0}` differs from its source after the copy; nothing was moved")]
    Differs(String),
    #[error("{0}. The move is all but done: run this command again to finish it")]
    Interrupted(Box<crate::StoreError>),
}
