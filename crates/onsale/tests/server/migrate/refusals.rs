//! What is not moved. The source sells on, and the target is as it was.

use onsale_store::Store;
use rustix::process::Signal;

use super::*;

fn tables_of(home: &Home) -> rusqlite::Connection {
    rusqlite::Connection::open(home.site.store_file("tables.db")).unwrap()
}

#[test]
fn a_store_is_not_moved_from_under_its_server() {
    let (folder, database) = (Home::folder(), Home::database());
    let server = folder.site.selling_gala(9);
    folder.move_to(&database).fails(&["another onsale process"]);
    server.buy(&Form::new(GALA));
    server.stop();
    folder.move_to(&database).succeeds();

    let (node, next) = (database.site.node("east", &[]), Home::folder());
    database.move_to(&next).fails(&["nodes are running", "east"]);
    node.signal(Signal::STOP);
    database.site.database().sql("UPDATE nodes SET seen_at = now() - interval '1 minute'");
    database.move_to(&next).fails(&["nodes are running", "east"]);
    node.signal(Signal::CONT);
    assert!(!next.site.path("store").exists());
}

#[test]
fn promised_forms_have_to_be_decided_first() {
    let ((source, order), target) = (Home::database().after_a_sale(), Home::folder());
    let sql = |sql| source.site.database().sql(sql);
    sql("INSERT INTO inbox (id, seller, is_promised, content) VALUES (1, 'default', true, '')");
    source.move_to(&target).fails(&["promised", "run a node"]);
    sql("UPDATE inbox SET is_promised = false");
    source.move_to(&target).succeeds();
    target.sells_on_after(&order);
}

#[test]
fn only_a_store_is_moved_and_only_to_an_empty_place() {
    let homes = KINDS.map(|kind| kind().after_a_sale());
    for (source, _) in &homes {
        homes.iter().for_each(|(target, _)| source.move_to(target).fails(&["not empty"]));
    }
    KINDS.iter().for_each(|kind| kind().move_to(&kind()).fails(&["no onsale store"]));
    for address in ["mysql://mei:PASSWORD@127.0.0.1/sale", "./host=db password=PASSWORD"] {
        let target = Home { address: address.replace("PASSWORD", PASSWORD), ..Home::folder() };
        homes[0].0.move_to(&target).fails(&["--to", "postgres:// URL"]);
    }
    homes.iter().for_each(|(home, order)| home.sells_on_after(order));
}

#[test]
fn a_cluster_that_spans_databases_is_not_moved() {
    let (mut first, other) = (Home::database(), Home::database());
    first.site =
        first.site.with_config(&format!("[sellers.agent]\ndatabase = '{}'", other.address));
    first.site.selling(&format!("seller = 'agent'\n{}", gala_catalog("", "capacity = 9"))).stop();
    first.move_to(&Home::folder()).fails(&["seller `agent`", "a database of its own"]);
}

/// This is what makes every test of a move fail if a migration reaches only one kind of store.
#[test]
fn a_table_or_column_that_one_side_lacks_stops_the_move() {
    for (change, column) in [
        ("ALTER TABLE orders ADD note text", "orders.note"),
        ("CREATE TABLE scans (gate text)", "scans.gate"),
    ] {
        let ((folder, _), (database, _)) = KINDS.map(|kind| kind().after_a_sale()).into();
        tables_of(&folder).execute_batch(change).unwrap();
        folder.move_to(&Home::database()).fails(&[column, "would not be whole"]);
        database.site.database().sql(&format!("SET ROLE onsale; {change}"));
        database.move_to(&Home::folder()).fails(&[column, "would not be whole"]);
    }
}

#[test]
fn a_table_that_both_sides_have_is_moved_unasked() {
    let ((source, _), target) = (Home::folder().after_a_sale(), Home::database());
    let (table, database) = ("CREATE TABLE scans (gate text)", target.site.database());
    tables_of(&source)
        .execute_batch(&format!("{table}; INSERT INTO scans VALUES ('北门')"))
        .unwrap();
    Store::connect(&target.address).unwrap();
    database.sql(&format!("SET ROLE onsale; {table}"));
    source.move_to(&target).succeeds();
    assert_eq!(database.sql("SELECT gate FROM scans"), "北门");
}

#[test]
fn a_copy_that_fails_its_audit_is_thrown_away() {
    for target in KINDS.map(|kind| kind()) {
        let (source, order) = Home::folder().after_a_sale();
        tables_of(&source).execute_batch("UPDATE orders SET paid = paid + 1").unwrap();
        source.move_to(&target).fails(&["table `orders` disagrees", "nothing was moved"]);
        source.sells_on_after(&order);

        let (other, order) = Home::folder().after_a_sale();
        other.move_to(&target).succeeds();
        target.sells_on_after(&order);
    }
}

#[test]
fn a_copy_that_differs_from_its_source_is_thrown_away() {
    let ((source, order), target) = (Home::folder().after_a_sale(), Home::database());
    Store::connect(&target.address).unwrap();
    target.site.database().sql(
        "CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql
             AS 'BEGIN NEW.value := reverse(NEW.name)::bytea; RETURN NEW; END';
         CREATE TRIGGER spoil BEFORE INSERT ON settings FOR EACH ROW WHEN (NEW.name = 'keys')
             EXECUTE FUNCTION spoil()",
    );
    source.move_to(&target).fails(&["table `settings` differs"]);
    assert_eq!(target.site.database().sql("SELECT count(*) FROM orders"), "0");
    source.sells_on_after(&order);
}
