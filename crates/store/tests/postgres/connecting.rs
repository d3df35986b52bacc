//! First starts, versions and TLS.

use std::process::Command;
use std::{fs, thread};

use onsale_engine::values::Time;
use onsale_store::{AuditResult, Seller, Store, StoreError};
use onsale_testbed::{PASSWORD, Postgres, Relay};

use crate::support::*;

#[test]
fn nodes_that_start_together_agree_on_one_set_of_keys() {
    let url = database().url();
    let start = |number: u8| {
        let tables = Store::connect(&url).unwrap().tables;
        tables.put_settings(&[("keys", &[number]), ("mode", &[number])]).unwrap();
        tables.add_seller(&seller()).unwrap();
        ["keys", "mode"].map(|name| tables.setting(name).unwrap().unwrap())
    };
    let seen = thread::scope(|scope| {
        [1, 2, 3, 4].map(|n| scope.spawn(move || start(n))).map(|node| node.join().unwrap())
    });
    assert!(seen.iter().flatten().all(|value| *value == seen[0][0]), "{seen:?}");
}

#[test]
fn both_stores_keep_their_first_settings_and_the_order_of_their_sellers() {
    let folder = tempfile::tempdir().unwrap();
    for store in [Store::open(folder.path()), Store::connect(&database().url())] {
        let tables = store.unwrap().tables;
        tables.put_settings(&[("keys", b"first")]).unwrap();
        tables.put_settings(&[("mode", b"second"), ("keys", b"second")]).unwrap();
        assert_eq!(tables.setting("keys").unwrap().unwrap(), b"first");
        assert_eq!(tables.setting("mode").unwrap(), None);

        let sellers = ["west", "east", "west"].map(Seller::new);
        sellers.iter().for_each(|seller| tables.add_seller(seller).unwrap());
        assert_eq!(tables.sellers().unwrap(), sellers[..2]);
        let mut others = (0..).map(|number| Seller::new(format!("north{number}")));
        assert!(tables.add_seller(&others.find(|s| s.code == sellers[0].code).unwrap()).is_err());
    }
}

#[test]
fn a_schema_that_an_administrator_made_is_enough() {
    let database = database();
    database.sql("CREATE SCHEMA onsale AUTHORIZATION onsale");
    database.sql(&format!("ALTER DATABASE {} OWNER TO postgres", database.name()));
    assert!(Store::connect(&database.url()).unwrap().journal.is_empty().unwrap());
}

#[test]
fn a_role_that_lacks_a_right_is_told_which() {
    let database = database();
    database.sql(&format!("ALTER DATABASE {} OWNER TO postgres", database.name()));
    assert_says(Store::connect(&database.url()), "CREATE SCHEMA onsale AUTHORIZATION onsale");
    database.sql("CREATE SCHEMA onsale AUTHORIZATION postgres");
    for right in ["USAGE", "CREATE"] {
        let grant = format!("GRANT {right} ON SCHEMA onsale TO onsale");
        assert_says(Store::connect(&database.url()), &grant);
        database.sql(&grant);
    }
    assert!(Store::connect(&database.url()).is_ok());
}

#[test]
fn a_database_of_another_version_is_refused() {
    let database = database();
    let mut node = Node::start(&database.url(), 1);
    database.sql("INSERT INTO refinery_schema_history (version) VALUES (999)");
    assert!(matches!(refusal(Store::connect(&database.url())), StoreError::TooNew(_)));
    assert_says(Store::connect_to_read(&database.url()), "newer onsale");
    assert!(node.report(None).is_ok(), "a running node goes on while the schema allows it");
    database.sql("UPDATE cluster SET oldest_schema = 999");
    assert!(matches!(refusal(node.report(None)), StoreError::TooNew(_)));

    database.sql("DELETE FROM refinery_schema_history WHERE version > 1");
    assert_says(Store::connect_to_read(&database.url()), "older onsale");
}

#[test]
fn a_reader_writes_nothing_but_the_result_of_its_audit() {
    let url = database().url();
    assert_says(Store::connect_to_read(&url), "there is no onsale store in database 127.0.0.1:");
    let (store, reader) = (Store::connect(&url).unwrap(), Store::connect_to_read(&url).unwrap());
    assert_says(reader.tables.add_seller(&seller()), "only to be read");
    assert!(store.tables.last_audit().unwrap().is_none());
    for failure in [Some("a seat is sold twice".to_owned()), None] {
        let result = AuditResult { at: Time(5), failure };
        reader.tables.put_last_audit(&result).unwrap();
        assert!(store.tables.last_audit().unwrap() == Some(result));
    }
}

#[test]
fn a_refusal_has_the_servers_own_words() {
    let url = database().url();
    assert_says(Store::connect(&url.replace(PASSWORD, "wrong")), "password authentication failed");
    assert_says(Store::connect(&format!("{url}_other")), "does not exist");
    assert_says(Store::connect(&format!("{url}?sslmode=require")), "does not support TLS");
    assert!(Store::connect(&format!("{url}?sslmode=prefer")).is_ok());
}

#[test]
fn a_socket_will_do_for_a_host() {
    let (server, database) = (Postgres::shared(), database());
    let (folder, port) = (server.sql("SHOW unix_socket_directories"), server.port());
    let url = format!("postgres:///{}?host={folder}&port={port}&user=onsale", database.name());
    assert!(Store::connect(&url).unwrap().journal.is_empty().unwrap());
}

#[test]
fn one_broken_connection_is_enough_to_give_up_the_idle_ones() {
    let (database, relay) = (database(), Relay::to(Postgres::shared().port()));
    let tables = Node::start(&database.url_through(&[relay.port()]), 1).store.tables;
    drop([(); 3].map(|()| tables.snapshot(&seller()).unwrap()));
    relay.cut();
    assert!((0..3).filter(|_| tables.sellers().is_err()).count() <= 1);
}

#[test]
fn each_tls_mode_checks_what_it_does_in_libpq() {
    let ((server, right), (_other, wrong)) = (Postgres::with_tls(), Postgres::with_tls());
    let (database, port) = (server.create_database(), server.port());
    let [right_ca, wrong_ca] = [&right, &wrong].map(|ca| format!("sslrootcert={}", ca.display()));
    let mut attempts = 0;
    // Gives whether it was encrypted, and who the client proved to be.
    let mut connect = |settings: &str| {
        attempts += 1;
        let url = format!(
            "host=localhost hostaddr=127.0.0.1 port={port} user=onsale password={PASSWORD} \
             dbname={} application_name={attempts} {settings}",
            database.name()
        );
        let store = Store::connect(&url)?;
        store.tables.sellers()?;
        Ok(server.sql(&format!(
            "SELECT DISTINCT ssl, client_dn FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
             WHERE application_name = '{attempts}'"
        )))
    };
    assert_eq!(connect("").unwrap(), "f|");
    assert_eq!(connect("sslmode=disable").unwrap(), "f|");
    assert_eq!(connect("sslmode=prefer").unwrap(), "t|");
    assert_eq!(connect("sslmode=require").unwrap(), "t|");
    for mode in ["require", "verify-ca", "verify-full"] {
        assert_eq!(connect(&format!("sslmode={mode} {right_ca}")).unwrap(), "t|");
        assert_says(connect(&format!("sslmode={mode} {wrong_ca}")), "invalid peer certificate");
    }
    assert_says(connect("sslmode=verify-full"), "invalid peer certificate");
    assert_says(connect("sslmode=verify-full sslrootcert=missing.crt"), "missing.crt");
    assert_eq!(connect(&format!("host=other.test sslmode=verify-ca {right_ca}")).unwrap(), "t|");
    let misnamed = connect(&format!("host=other.test sslmode=verify-full {right_ca}"));
    assert_says(misnamed, "not valid for name");

    server.set("ssl_ca_file", right.to_str().unwrap());
    let [certificate, key] = ["server.crt", "server.key"].map(|name| right.with_file_name(name));
    let own = format!("sslmode=require sslcert={} sslkey={}", certificate.display(), key.display());
    assert_eq!(connect(&own).unwrap(), "t|/CN=server");
}

#[test]
fn a_self_signed_certificate_can_be_its_own_root() {
    let (server, authority) = Postgres::with_tls();
    let (url, file) = (server.create_database().url(), |name| authority.with_file_name(name));
    let openssl = |arguments: &str| {
        let mut command = Command::new("openssl");
        let done = command.args(arguments.split(' ')).current_dir(file("")).output().unwrap();
        assert!(done.status.success(), "{done:?}");
    };
    let connect = |root, settings: &str| {
        Store::connect(&format!("{url}?sslrootcert={}&{settings}", file(root).display()))
    };
    let serve = |name| {
        fs::write(file("server.crt"), fs::read(file(name)).unwrap()).unwrap();
        server.set("ssl", "on");
    };
    let self_sign = "req -x509 -key server.key -subj /CN=db.test -out";
    let named = |host: &str| format!("sslmode=verify-full&hostaddr=127.0.0.1&host={host}");
    openssl(&format!("{self_sign} plain.crt"));
    serve("plain.crt");
    assert!(connect("plain.crt", "sslmode=verify-ca").is_ok());
    assert!(connect("plain.crt", &named("db.test")).is_ok());
    assert_says(connect("plain.crt", &named("other.test")), "not valid for name");

    openssl(&format!("{self_sign} named.crt -addext subjectAltName=DNS:other.test"));
    serve("named.crt");
    assert!(connect("named.crt", &named("other.test")).is_ok());
    assert_says(connect("named.crt", &named("db.test")), "not valid for name");
    assert_says(connect("plain.crt", "sslmode=verify-ca"), "invalid peer certificate");

    openssl("x509 -in plain.crt -signkey server.key -days -1 -out old.crt");
    serve("old.crt");
    assert_says(connect("old.crt", "sslmode=verify-ca"), "Expired");
}
