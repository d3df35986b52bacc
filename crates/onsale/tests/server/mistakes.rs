//! What an operator gets wrong, and is told.

use onsale_testbed::{PASSWORD, Postgres, free_port};

use crate::harness::*;

const HIDDEN: &str = "8675309";

#[track_caller]
fn fails_discreetly(site: &Site, arguments: &[&str], words: &[&str]) {
    let finished = site.run(arguments);
    assert!(!format!("{finished:?}").contains(HIDDEN), "{finished:?}");
    finished.fails(words);
}

fn on_database() -> Site {
    Site::on(Postgres::shared().create_database())
}

fn with_variable(site: &Site, assignment: &str) -> Site {
    let mut site = site.clone();
    site.wrapper = vec!["env".to_owned(), assignment.to_owned()];
    site
}

#[test]
fn a_mistake_in_the_configuration_is_placed_but_not_quoted() {
    for (config, words) in [
        ("[sellers.east]\ndatabse = 'postgres://a:PW@db/b'", ["line 2, column 1", "`databse`"]),
        ("[sellers.east]\ndatabase = postgres://a:PW@db/b", ["line 2, column", "config.toml"]),
        ("[sellers]\neast = 'postgres://a:PW@db/b'", ["line 2, column 8", "string, expected"]),
        ("[sellers.east]\ndatabase = PW", ["sellers.east.database", "expected a string"]),
        ("[sms]\ntoken = \"PW", ["line 2, column", "string"]),
        ("audit_hours = 'a\", expected `PW'", ["audit_hours", "line 1, column 15"]),
        ("[limits]\ntrusted_proxies = ['PW']", ["trusted_proxies", "not like 10.0.0.1"]),
    ] {
        let site = Site::embedded().with_config(&config.replace("PW", HIDDEN));
        fails_discreetly(&site, &["serve", "--data", "store", "--config", "config.toml"], &words);
    }
}

#[test]
fn a_password_in_the_wrong_argument_is_not_repeated() {
    let (site, port) = (Site::embedded(), free_port());
    for address in [
        format!("postgres://onsale:{HIDDEN}@127.0.0.1:{port}/sale"),
        format!("postgres:/onsale:{HIDDEN}, @'{HIDDEN}@127.0.0.1:{port}/sale"),
        format!("postgres://127.0.0.1:{port}/sale?password={HIDDEN}"),
        format!("host=127.0.0.1 port={port} password = 'a {HIDDEN}'"),
    ] {
        fails_discreetly(&site, &["status", "--url", &address], &["is not like http://"]);
        fails_discreetly(&site, &["serve", &address], &["unexpected argument"]);
        fails_discreetly(&site, &["serve", &format!("--roles={address}")], &["invalid value"]);
        fails_discreetly(&site, &["serve", "--config", &address], &["No such file"]);
        for command in ["backup", "restore"] {
            for option in ["--database", "--data"] {
                fails_discreetly(&site, &[command, option, &address, "copy"], &["docs/deploy.md"]);
            }
        }
    }
}

#[test]
fn a_mistyped_address_never_becomes_a_folder() {
    let site = Site::embedded().start().stop();
    for scheme in ["postgres:", "postgresql:", "Postgres:"] {
        let address = format!("{scheme}/onsale:{HIDDEN}@127.0.0.1:{}/sale", free_port());
        let migrate = ["migrate", "--from", "store", "--to", &address];
        fails_discreetly(&site, &migrate, &["--to", "postgres:// URL"]);
        fails_discreetly(&site, &["backup", "--data", "store", &address], &["address of a server"]);
        fails_discreetly(&site, &["serve", "--data", &address], &["use --database"]);
        assert!(!site.path(scheme).exists());
    }
}

#[test]
fn a_store_moves_to_a_database_that_is_named_by_settings() {
    let (site, target) = (Site::embedded().selling_gala(9).stop(), on_database());
    let (port, name) = (Postgres::shared().port(), target.database().name());
    let settings = format!(
        "host=127.0.0.1 port={port} user=onsale password={PASSWORD} dbname={name} client_encoding=UTF8"
    );
    site.run(&["migrate", "--from", "store", "--to", &settings]).succeeds();
    assert_mentions(&target.audit().succeeds(), &["seller default"]);
}

#[test]
fn the_environment_gives_what_the_url_leaves_out() {
    let site = on_database();
    site.node("node", &["--roles", "all"]).apply(&gala_catalog("", "capacity = 9")).succeeds();
    let url = site.database().url();
    let strict = with_variable(&site, "PGSSLMODE=require");
    strict.audit().fails(&["does not support TLS"]);
    strict.with_url(format!("{url}?sslmode=disable")).audit().succeeds();

    let encrypted = site.with_url(format!("{url}?sslmode=require"));
    with_variable(&encrypted, "PGSSLROOTCERT=absent.crt").audit().fails(&["absent.crt"]);
    let half = site.with_url(format!("{url}?sslmode=require&sslcert=own.crt"));
    with_variable(&half, "PGSSLKEY=absent.key").audit().fails(&["absent.key"]);
    with_variable(&encrypted, "PGSSLCERT=own.crt").audit().fails(&["both sslcert and sslkey"]);

    let bare = site.with_url(url.replace(&format!(":{PASSWORD}@"), "@"));
    with_variable(&bare, "PGPASSWORD=").audit().fails(&[
        "URL",
        "PGPASSWORD",
        ".pgpass is not read",
    ]);
    with_variable(&bare, &format!("PGPASSWORD={PASSWORD}")).audit().succeeds();
}

#[test]
fn an_audit_names_the_sellers_that_it_leaves_out() {
    let own = Postgres::shared().create_database();
    let site = on_database().with_config(&format!("[sellers.default]\ndatabase = '{}'", own.url()));
    site.selling_gala(9).stop();
    assert_mentions(&site.audit().succeeds(), &["seller default: not audited"]);
    assert!(!site.with_url(own.url()).audit().succeeds().contains("not audited"));
}
