//! Takes the fencing out of the run's own database, to show that the checks notice.

use anyhow::{Result, ensure};
use onsale_testbed::Patroni;

const EDITS: [(&str, &str); 4] = [
    (" AND epoch = _epoch FOR", " FOR"),
    (" OR head_of(_lease.code) <> _sequence - 1", ""),
    (" AND epoch = _epoch);", ");"),
    (
        "_batch, _taken, _answers);",
        "_batch, _taken, _answers) ON CONFLICT (id) DO UPDATE SET checksum = excluded.checksum,
        batch = excluded.batch, parcels = excluded.parcels, answers = excluded.answers;",
    ),
];

pub fn remove(database: &Patroni) -> Result<()> {
    let append = database.sql("SELECT pg_get_functiondef('onsale.append'::regproc)");
    database.sql(&unfenced(append)?);
    Ok(())
}

fn unfenced(mut append: String) -> Result<String> {
    for (old, new) in EDITS {
        let is_found = append.matches(old).count() == 1;
        ensure!(is_found, "onsale.append no longer has `{old}` once; update {}", file!());
        append = append.replace(old, new);
    }
    Ok(append)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edits_fit_the_migration_and_nothing_else() {
        let migration = include_str!("../../../store/migrations/postgres/V2__cluster.sql");
        let append = migration.split("CREATE FUNCTION ").find(|f| f.starts_with("append("));
        let edited = unfenced(append.unwrap().to_owned()).unwrap();
        assert!(!edited.contains("= _epoch"));
        assert!(unfenced(edited).is_err());
    }
}
