//! The result of the last audit. It is a file of its own, since an audit must not write to the
//! databases that it doubts.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use onsale_engine::values::Time;
use tempfile::NamedTempFile;

use crate::error::At;
use crate::{AuditResult, Result};

const FILE: &str = "last-audit";

/// `tables` is the path of the database beside it.
pub(super) fn read(tables: &Path) -> Result<Option<AuditResult>> {
    let path = tables.with_file_name(FILE);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.at(&path)?,
    };
    parse(&text).map(Some).ok_or("it is not the result of an audit").at(&path)
}

fn parse(text: &str) -> Option<AuditResult> {
    let (at, verdict) = text.trim_end().split_once(' ')?;
    let failure = match verdict {
        "passed" => None,
        _ => Some(verdict.strip_prefix("failed: ")?.to_owned()),
    };
    Some(AuditResult { at: Time(at.parse().ok()?), failure })
}

pub(super) fn write(tables: &Path, AuditResult { at, failure }: &AuditResult) -> Result<()> {
    let (path, folder) = (tables.with_file_name(FILE), tables.with_file_name("."));
    let replace = || {
        let mut file = NamedTempFile::new_in(&folder)?;
        // The server must be able to read what an audit under another account wrote.
        file.as_file().set_permissions(Permissions::from_mode(0o644))?;
        match failure {
            Some(failure) => writeln!(file, "{} failed: {failure}", at.0)?,
            None => writeln!(file, "{} passed", at.0)?,
        }
        file.as_file().sync_all()?;
        file.persist(&path)?;
        fs::File::open(&folder)?.sync_all()
    };
    replace().at(&path)
}
