//! Exports and reports, and here the CSV of all tickets.

mod formats;
mod reports;

use crate::harness::*;

/// Each row as its cells in `columns`, with spaces between them.
fn rows(csv: &str, columns: &[&str]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let rows =
        reader.deserialize::<std::collections::BTreeMap<String, String>>().map(Result::unwrap);
    rows.map(|row| Vec::from_iter(columns.iter().map(|&column| &*row[column])).join(" ")).collect()
}

#[test]
fn the_export_has_a_row_for_each_ticket_up_to_the_moment_of_the_call() {
    let server = railway("rows = 2\nlayout = 'AB'");
    assert!(server.export().is_empty());
    let form = Form::ride(&run("G1"), "B", "D").for_people(2);
    let pair = server.buy(&form.with("/attendees/1/name", "王, \"小\" 明"));
    let cancelled = server.cancel(&server.hold(&Form::ride(&run("K3"), "A", "D").for_mei()));

    let rows = server.export();
    let columns = ["order", "status", "offer", "class", "seat", "from", "to", "name"];
    let rows: Vec<_> = rows.iter().map(|row| columns.map(|column| row[column].as_str())).collect();
    let (g1, k3) = (&run("G1"), &run("K3"));
    assert_eq!(
        rows,
        [
            [pair.id(), "paid", g1, "standard", pair.seats()[0], "B", "D", "Li Wei"],
            [pair.id(), "paid", g1, "standard", pair.seats()[1], "B", "D", "王, \"小\" 明"],
            [cancelled.id(), "cancelled", k3, "standard", cancelled.seats()[0], "A", "D", "Mei"],
        ]
    );
}

#[test]
fn a_long_export_misses_nothing() {
    let server = Site::new().exempt().selling_gala(10_000);
    at_once(8, |_| (0..130).for_each(|_| drop(server.hold(&Form::new(GALA)))));
    let tickets: std::collections::BTreeSet<_> =
        server.export().iter().map(|row| row["ticket"].clone()).collect();
    assert_eq!(tickets.len(), 8 * 130);
}

#[test]
fn a_name_that_looks_like_a_formula_stays_text() {
    let server = gala(5);
    let names = ["=SUM(A1)", "+A1", "-A1", "@A1"];
    for name in names {
        server.hold(&Form::new(GALA).with("/attendees/0/name", name));
    }
    let exported: Vec<_> = server.export().iter().map(|row| row["name"].clone()).collect();
    assert_eq!(exported, names.map(|name| format!("'{name}")));
    assert!(server.run(&["export", "tickets", "--bom"]).succeeds().starts_with("\u{feff}order,"));
}
