//! Clears a file of what was deleted from it.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use rusqlite::Connection;

use super::database::Database;
use crate::Result;
use crate::error::At;

/// Rewriting more than this would keep a sale waiting.
const MOST_REWRITTEN_PAGES: u64 = 256;
const PAGES_AT_ONCE: u64 = 1024;
/// From here on, the first byte of a page's number could pass for the kind of a page.
const MOST_PAGES: u64 = 1 << 25;
/// For a reader to end, before it gives up.
const WAIT: Duration = Duration::from_millis(20);
const MOST_WAITS: u32 = 100;
/// What rusqlite gives every connection.
const PATIENCE: Duration = Duration::from_secs(5);

/// For the journal, which is all but empty outside a rush. `secure_delete` would make each trim
/// write as much as it deletes.
pub(super) fn rewrite(database: &Database) -> Result<bool> {
    database.alone(|db| {
        let in_use = pragma(db, "page_count")? - pragma(db, "freelist_count")?;
        if in_use > MOST_REWRITTEN_PAGES {
            return Ok(false);
        }
        db.execute_batch("VACUUM")?;
        Ok(empty_log(db)?)
    })
}

/// For the tables. `secure_delete` zeroes what is deleted, but when SQLite rearranges a page it
/// leaves copies of rows in the page's unused middle, which it never reads again.
pub(super) fn clear_gaps(database: &Database) -> Result<bool> {
    let path = &database.path;
    let (mut next, mut waits) = (1, 0);
    loop {
        let is_over = database.alone(|db| {
            if !empty_log(db)? {
                return Ok(None);
            }
            if database.file.get().is_none() {
                let opened = File::options().read(true).write(true).open(path).at(path)?;
                database.file.get_or_init(|| opened);
            }
            let file = database.file.get().expect("it was just opened");
            let (count, page_bytes) = (pragma(db, "page_count")?, pragma(db, "page_size")?);
            // Somebody may have turned `auto_vacuum` on, whose map pages would pass for others too.
            if count >= MOST_PAGES || pragma(db, "auto_vacuum")? != 0 {
                return Ok(Some(true));
            }
            let (first, mut page) = (next, vec![0; page_bytes as usize]);
            next = count.min(first + PAGES_AT_ONCE);
            for start in (first..next).map(|index| index * page_bytes) {
                file.read_exact_at(&mut page, start).at(path)?;
                let Some((at, gap)) = gap_of(&mut page) else { continue };
                if gap.iter().any(|&byte| byte != 0) {
                    gap.fill(0);
                    file.write_all_at(gap, start + at as u64).at(path)?;
                }
            }
            file.sync_data().at(path)?;
            // Or else it would write back the pages that it remembers.
            db.execute_batch("PRAGMA shrink_memory")?;
            Ok(Some(next == count))
        })?;
        match is_over {
            Some(true) => return Ok(true),
            Some(false) => waits = 0,
            None if waits == MOST_WAITS => return Ok(false),
            None => {
                waits += 1;
                std::thread::sleep(WAIT);
            }
        }
    }
}

/// The room between the pointers of a b-tree page and its cells, with where it starts. See
/// <https://sqlite.org/fileformat.html#b_tree_pages>. Other pages start with a page's number.
fn gap_of(page: &mut [u8]) -> Option<(usize, &mut [u8])> {
    let header = match page[0] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let [cells, content] =
        [3, 5].map(|at| usize::from(u16::from_be_bytes([page[at], page[at + 1]])));
    let start = header + 2 * cells;
    Some((start, page.get_mut(start..content)?))
}

/// False if a reader, such as a backup or an export, still needs the log. It waits for none.
pub(super) fn empty_log(db: &Connection) -> rusqlite::Result<bool> {
    db.busy_timeout(Duration::ZERO)?;
    let is_busy = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
    db.busy_timeout(PATIENCE)?;
    Ok(!is_busy?)
}

fn pragma(db: &Connection, name: &str) -> rusqlite::Result<u64> {
    db.pragma_query_value(None, name, |row| row.get(0))
}
