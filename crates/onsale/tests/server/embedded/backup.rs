//! Backing up a store while it sells, and making a store of the backup.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rusqlite::Connection;

use super::*;

const BACK_UP: [&str; 4] = ["backup", "--data", "store", "backup"];

/// A new site with the key of `old`, and a store that is restored from its backup.
fn restored(old: &Site, backup: &str) -> Site {
    let mut site = Site::embedded().exempt();
    site.key = Some(old.read("store/onsale.key"));
    site.run(&["restore", old.path(backup).to_str().unwrap(), "--data", "store"]).succeeds();
    site
}

fn names_in(folder: &Path) -> Vec<String> {
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[track_caller]
fn assert_no_backup_appeared(site: &Site) {
    let names = names_in(&site.path(""));
    assert!(!names.iter().any(|name| name == "backup" || name.contains("partial")), "{names:?}");
}

#[test]
fn a_backup_in_mid_sale_has_every_order_and_catalog_acknowledged_before_it() {
    let server = Site::embedded().exempt().selling_gala(1_000_000);
    let staff = Site::embedded();
    let (orders, shows, is_over) = (Mutex::new(vec![]), Mutex::new(vec![]), AtomicBool::new(false));
    let buy = |_| {
        while !is_over.load(Relaxed) {
            let order = server.buy(&Form::new(GALA));
            orders.lock().unwrap().push(order.json);
        }
    };
    let add_shows = || {
        for number in (0..).take_while(|_| !is_over.load(Relaxed)) {
            let (show, seller) = (format!("show-{number}"), format!("agent-{}", number % 3));
            let event = event(&show, "", "capacity = 1");
            staff.write("catalog.toml", format!("seller = '{seller}'\n{HEADER}{event}"));
            staff.run(&["apply", "catalog.toml", "--url", &server.url("")]).succeeds();
            shows.lock().unwrap().push(show);
        }
    };
    let back_up = |round: usize| {
        let sold = orders.lock().unwrap().len();
        wait_until("more is sold", || orders.lock().unwrap().len() >= sold + 20);
        let before = (orders.lock().unwrap().clone(), shows.lock().unwrap().clone());
        server.site.run(&["backup", "--data", "store", &format!("backup-{round}")]).succeeds();
        before
    };
    let backups = std::thread::scope(|scope| {
        scope.spawn(|| at_once(3, buy));
        scope.spawn(add_shows);
        let backups = scope.spawn(|| [0, 1, 2].map(back_up)).join();
        is_over.store(true, Relaxed);
        backups.unwrap()
    });

    for (round, (orders, shows)) in backups.into_iter().enumerate() {
        let copy = restored(&server.site, &format!("backup-{round}")).start();
        for order in orders {
            assert_eq!(copy.look_up(text(&order["order"])).json, order);
        }
        shows.iter().for_each(|show| drop(copy.offer(show)));
        copy.buy(&Form::new(GALA));
        copy.passes_audit();
    }
}

#[test]
fn a_backup_has_the_catalogs_and_orders_that_only_the_journal_knows() {
    let server = gala(9);
    let halt = "CREATE TRIGGER halt BEFORE UPDATE ON sellers BEGIN SELECT raise(ABORT, 'no'); END";
    server.site.open(TABLES).execute_batch(halt).unwrap();
    let orders = ["opera", "ballet"].map(|show| {
        server.apply(&format!("{HEADER}{}", event(show, "", "capacity = 1"))).succeeds();
        server.buy(&Form::new(show))
    });
    server.site.run(&BACK_UP).succeeds();

    let site = restored(&server.site, "backup");
    assert_eq!(count(&site, TABLES, "orders"), 0);
    site.open(TABLES).execute_batch("DROP TRIGGER halt").unwrap();
    let copy = site.start();
    orders.iter().for_each(|order| assert_eq!(copy.refresh(order).json, order.json));
}

#[test]
fn a_backup_is_private_and_has_no_key_and_a_restore_says_what_is_lost() {
    let server = gala(9);
    let kept = server.buy(&Form::new(GALA));
    let said = server.site.run(&BACK_UP).succeeds();
    assert_mentions(&said, &["orders 1,", "key is not in the backup", "store/onsale.key"]);
    let lost = server.buy(&Form::new(GALA));
    let site = server.stop();
    let files = names_in(&site.path("backup"));
    assert_eq!(files, [JOURNAL, "manifest", TABLES]);
    assert_eq!(mode(&site.path("backup")), 0o700);
    files.iter().for_each(|name| assert_eq!(mode(&site.path("backup").join(name)), 0o600));
    site.run(&["serve", "--data", "backup", "--listen", "127.0.0.1:0"]).fails(&["onsale restore"]);

    fs::rename(site.path("store"), site.path("old")).unwrap();
    let said = site.run(&["restore", "backup", "--data", "store"]).succeeds();
    assert_mentions(
        &said,
        &["audit passed", "store/onsale.key", "numbers will be given out again"],
    );
    assert_eq!([mode(&site.path("store")), mode(&site.store_file(TABLES))], [0o700, 0o600]);
    site.refuses_to_start(&["needs its master key"]);
    fs::copy(site.path("old/onsale.key"), site.store_file("onsale.key")).unwrap();
    let server = site.start();
    assert_eq!(server.refresh(&kept).json, kept.json);
    assert_eq!(server.buy(&Form::new(GALA)).id(), lost.id());
}

#[test]
fn neither_command_overwrites_anything() {
    let site = gala(9).stop();
    site.run(&BACK_UP).succeeds();
    site.write("papers/letter", "Dear Mei");
    let manifest = site.read("backup/manifest");
    for taken in ["backup", "store", "papers"] {
        site.run(&["backup", "--data", "store", taken]).fails(&[taken, "exists already"]);
        site.run(&["restore", "backup", "--data", taken]).fails(&[taken, "not empty"]);
    }
    assert_eq!(site.read("backup/manifest"), manifest);
    assert_eq!(names_in(&site.path("papers")), ["letter"]);

    site.write("disk/onsale.key", "the key came first");
    fs::create_dir(site.path("disk/lost+found")).unwrap();
    site.run(&["restore", "backup", "--data", "disk"]).succeeds();
    assert_eq!(site.read("disk/onsale.key"), "the key came first");
}

#[test]
fn a_damaged_backup_is_refused_with_the_cause_and_leaves_no_store() {
    let site = gala(9).stop();
    site.run(&BACK_UP).succeeds();
    let restore = || site.run(&["restore", "backup", "--data", "new"]);
    for file in [JOURNAL, TABLES, "manifest"] {
        let (path, is_manifest) = (format!("backup/{file}"), file == "manifest");
        let whole = fs::read(site.path(&path)).unwrap();
        let mut changed = whole.clone();
        changed[whole.len() / 2] ^= 1;
        site.write(&path, changed);
        restore().fails(&["damaged", file, if is_manifest { "changed" } else { "checksum" }]);
        site.write(&path, &whole[..whole.len() / 2]);
        restore().fails(&["damaged", file, "cut off"]);
        fs::remove_file(site.path(&path)).unwrap();
        restore().fails(&[file, if is_manifest { "not a backup" } else { "missing" }]);
        site.run(&["audit", "--data", "new"]).fails(&["no onsale store"]);
        site.write(&path, whole);
    }
    site.run(&["restore", "store", "--data", "new"]).fails(&["not a backup"]);
    restore().succeeds();
}

#[test]
fn a_backup_from_a_newer_version_is_refused() {
    let site = gala(9).stop();
    site.run(&BACK_UP).succeeds();
    let restore = || site.run(&["restore", "backup", "--data", "new"]);
    let manifest = site.read("backup/manifest");
    site.write("backup/manifest", manifest.replace("onsale backup 1", "onsale backup 2"));
    restore().fails(&["backup was written by a newer onsale"]);

    let hash = |bytes: &[u8]| blake3::hash(bytes).to_string();
    let hash_of_tables = || hash(&fs::read(site.path("backup/tables.db")).unwrap());
    let before = hash_of_tables();
    let upgrade = "UPDATE refinery_schema_history SET version = version + 1000";
    Connection::open(site.path("backup/tables.db")).unwrap().execute_batch(upgrade).unwrap();
    let lines = manifest.trim_end().rsplit_once('\n').unwrap().0;
    let lines = format!("{}\n", lines.replace(&before, &hash_of_tables()));
    site.write("backup/manifest", format!("{lines}{}\n", hash(lines.as_bytes())));
    restore().fails(&["backup was written by a newer onsale"]);
    assert_eq!(names_in(&site.path("new")), ["lock"]);
}

#[test]
fn a_store_with_a_fault_is_still_backed_up_and_restored_but_not_with_success() {
    let server = gala(9);
    let order = server.buy(&Form::new(GALA));
    let site = server.stop();
    site.open(TABLES).execute_batch("UPDATE orders SET paid = 1").unwrap();
    site.run(&BACK_UP).fails(&["table `orders` disagrees", "kept as a true copy"]);

    let mut new = Site::embedded();
    new.key = Some(site.read("store/onsale.key"));
    new.run(&["restore", site.path("backup").to_str().unwrap(), "--data", "store"])
        .fails(&["table `orders` disagrees", "is restored"]);
    assert_eq!(new.start().refresh(&order).json, order.json);
}

#[test]
fn a_backup_that_cannot_be_whole_does_not_appear() {
    let site = gala(9).stop();
    fs::copy(site.store_file(JOURNAL), site.path("older")).unwrap();
    let server = site.start();
    server.buy(&Form::new(GALA));
    server.stop();

    let mut cramped = site.clone();
    let small_files = "trap '' XFSZ; ulimit -f 100; exec \"$0\" \"$@\"";
    cramped.wrapper = ["sh", "-c", small_files].map(String::from).into();
    cramped.run(&BACK_UP).fails(&["copying store/", "disk"]);
    assert_no_backup_appeared(&site);

    site.open(TABLES).execute_batch("UPDATE orders SET personal = x''").unwrap();
    site.run(&BACK_UP).fails(&["fails its checksum"]);
    fs::copy(site.path("older"), site.store_file(JOURNAL)).unwrap();
    site.run(&BACK_UP).fails(&["the journal has lost its end"]);
    site.run(&["backup", "--data", "nowhere", "backup"]).fails(&["no onsale store"]);
    assert_no_backup_appeared(&site);
}

#[test]
fn a_restore_that_is_killed_cannot_be_served_and_can_be_run_again() {
    let server = gala(9);
    let order = server.buy(&Form::new(GALA));
    server.site.run(&BACK_UP).succeeds();
    let (mut site, backup) = (Site::embedded(), server.site.path("backup"));
    let restore = ["restore", backup.to_str().unwrap(), "--data", "store"];
    // Its first file that grows past this limit ends the process.
    site.wrapper =
        ["sh", "-c", "ulimit -c 0; ulimit -f 100; exec \"$0\" \"$@\""].map(String::from).into();
    site.run(&restore);
    site.wrapper.clear();
    site.refuses_to_start(&["unfinished copy", "backup"]);

    site.key = Some(server.site.read("store/onsale.key"));
    site.run(&restore).succeeds();
    assert_eq!(site.start().refresh(&order).json, order.json);
}
