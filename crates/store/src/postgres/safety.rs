//! Whether a database could lose a commit that it has acknowledged.

use super::connection::Connection;
use crate::Result;

/// It uses only what a role without `pg_monitor` may see. A logical sender has a database.
const QUERY: &str = "
    WITH senders AS (
        SELECT lower(sender.application_name) AS name, datid IS NULL AS is_physical
        FROM pg_stat_replication sender, pg_stat_get_activity(sender.pid)
    )
    SELECT current_setting('fsync')::boolean, current_setting('synchronous_standby_names'),
        ARRAY(SELECT name FROM senders WHERE is_physical),
        ARRAY(SELECT name FROM senders WHERE NOT is_physical),
        EXISTS (
            SELECT FROM pg_stat_get_activity(NULL)
            WHERE wait_event = 'SyncRep' AND query_start < clock_timestamp() - interval '3 s'
                AND application_name = current_setting('application_name')
        )";
/// They stream the log like a standby, but are never promoted.
const BACKUP_TOOLS: [&str; 4] =
    ["pg_basebackup", "pg_receivewal", "barman_receive_wal", "barman_streaming_backup"];

pub(super) enum Finding {
    Safe,
    /// Commits hang, and each one keeps a connection until the standby answers.
    Stuck,
    Unsafe(String),
}

pub(super) fn check(db: &Connection) -> Result<Finding> {
    let row = db.query_one(QUERY, &[])?;
    let (tools, standbys): (Vec<&str>, _) =
        row.get::<_, Vec<&str>>(2).into_iter().partition(|name| BACKUP_TOOLS.contains(name));
    let others = [tools, row.get(3)].concat();
    Ok(match danger(row.get(0), row.get(1), &standbys, &others) {
        Some(cause) => Finding::Unsafe(cause),
        None if row.get(4) => Finding::Stuck,
        None => Finding::Safe,
    })
}

fn danger(syncs: bool, setting: &str, standbys: &[&str], others: &[&str]) -> Option<String> {
    if !syncs {
        return Some("`fsync` is off; turn it on".to_owned());
    }
    if setting.trim().is_empty() {
        let cause = "it has standbys, but none is synchronous; name one in \
                     `synchronous_standby_names`, or turn on Patroni's `synchronous_mode_strict`";
        return (!standbys.is_empty()).then(|| cause.to_owned());
    }
    let (needed, names) = required(setting);
    let is_named = |sender: &str| names.iter().any(|name| name == sender);
    let present = standbys.iter().filter(|name| is_named(name) || is_named("*")).count()
        + others.iter().filter(|name| is_named(name)).count();
    (present < needed).then(|| {
        format!(
            "`synchronous_standby_names` is `{setting}`, which needs {needed} attached, and it has \
             {present}; start a standby, or correct the setting"
        )
    })
}

/// How many standbys a valid `synchronous_standby_names` waits for, and their names in lower case.
fn required(setting: &str) -> (usize, Vec<String>) {
    let (mut needed, mut words) = (1, vec![String::new()]);
    let (mut is_quoted, mut previous) = (false, ' ');
    for letter in setting.to_lowercase().chars() {
        let word = words.last_mut().expect("there is always one");
        match letter {
            '"' => {
                word.extend((!is_quoted && previous == '"').then_some('"'));
                is_quoted = !is_quoted;
            }
            _ if is_quoted => word.push(letter),
            '(' => {
                needed = words.iter().rev().find_map(|word| word.parse().ok()).unwrap_or(1);
                words = vec![String::new()];
            }
            _ if letter.is_whitespace() || ",)".contains(letter) => words.push(String::new()),
            _ => word.push(letter),
        }
        previous = letter;
    }
    words.retain(|word| !word.is_empty());
    (needed, words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_the_setting_is_compared_with_who_is_attached() {
        let is_safe = |setting, standbys, others| danger(true, setting, standbys, others).is_none();
        assert!(is_safe("", &[], &["pg_basebackup"]));
        assert!(!is_safe("", &["east"], &[]));
        assert!(is_safe("West, EAST", &["east"], &[]));
        assert!(!is_safe("west", &["east"], &[]));
        assert!(is_safe("*", &["east"], &[]));
        assert!(!is_safe("*", &[], &["pg_basebackup"]));
        assert!(is_safe("pg_receivewal", &[], &["pg_receivewal"]));
        assert!(is_safe(r#"ANY 2 ("db-1", "a ""b"", (c)")"#, &["db-1", r#"a "b", (c)"#], &[]));
        assert!(!is_safe("FIRST 2(east,west)", &["east", "first"], &[]));
        assert!(!is_safe("2 (*)", &["east"], &[]));
    }
}
