//! Moving a store between folders and databases.

mod interruptions;
mod refusals;

use onsale_testbed::{PASSWORD, Postgres};

use crate::harness::*;

/// A place for a store, and what `migrate` calls it.
#[derive(Clone)]
struct Home {
    site: Site,
    address: String,
}

impl Home {
    fn database() -> Home {
        let database = Postgres::shared().create_database();
        Home { address: database.url(), site: Site::on(database) }
    }

    /// With the key that the databases have.
    fn folder() -> Home {
        let mut site = Site::embedded();
        site.key = Some("5a".repeat(32));
        Home { address: site.path("store").to_str().unwrap().to_owned(), site }
    }

    /// Sells one ticket, and stops.
    fn after_a_sale(self) -> (Home, Reply) {
        let server = self.site.selling_gala(9);
        let order = server.buy(&Form::new(GALA));
        server.stop();
        (self, order)
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> Finished {
        let finished = self.site.run(arguments);
        assert!(!format!("{finished:?}").contains(PASSWORD), "{finished:?}");
        finished
    }

    #[track_caller]
    fn move_to(&self, target: &Home) -> Finished {
        self.run(&["migrate", "--from", &self.address, "--to", &target.address])
    }

    #[track_caller]
    fn reopen(&self, more: &[&str]) -> Finished {
        let option = if self.address.starts_with('/') { "--data" } else { "--database" };
        self.run(&[&["reopen", option, &self.address], more].concat())
    }

    #[track_caller]
    fn sells_on_after(&self, order: &Reply) {
        let server = self.site.start();
        assert_eq!(server.refresh(order).json, order.json);
        server.buy(&Form::new(GALA));
        server.stop();
    }
}

const KINDS: [fn() -> Home; 2] = [Home::folder, Home::database];

/// Gives forms whose orders are retired, paid, held, refunded, drawn and queued, at two sellers.
fn sell_all_sorts(server: &Server) -> Vec<Form> {
    let forms = std::cell::RefCell::new(Vec::new());
    let form = |offer| {
        forms.borrow_mut().push(Form(Form::new(offer).dated(server.now())));
        forms.borrow().last().unwrap().clone()
    };
    let next_year = |id, terms, stock| event(id, terms, stock).replace("2030-03-10", "2031-03-10");
    let draw = "door = 'draw'\ndraw_closes = '2030-03-15T05:59'";
    let events = [
        event("matinee", "", "capacity = 5"),
        next_year(GALA, "", "rows = 5\nlayout = 'ABC'"),
        next_year("final", draw, "capacity = 1"),
    ];
    server.apply(&format!("{HEADER}{}", events.concat())).succeeds();
    let fair = next_year("fair", "", "capacity = 9");
    server.apply(&format!("seller = 'agent'\n{HEADER}{fair}")).succeeds();

    server.buy(&form("matinee"));
    let entries = [(); 3].map(|()| server.queue(&form("final")));
    server.advance(14 * DAY);
    entries.iter().for_each(|entry| drop(server.decided(entry)));
    server.buy(&form(GALA));
    server.hold(&form(GALA));
    server.cancel(&server.buy(&form(GALA))).is(200);
    server.buy(&form("fair"));
    server.run(&["pause", "fair"]).succeeds();
    server.queue(&form("fair"));
    assert_eq!(server.metric("onsale_orders_in_memory{seller=\"default\"}"), 6, "one is retired");
    wait_until("the refund is sent", || server.is_outbox_empty());
    forms.into_inner()
}

/// What buyers and staff can see of those forms.
fn outlook(server: &Server, forms: &[Form]) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut orders: Vec<_> =
        forms.iter().map(|form| server.look_up(form.id()).is(200).json).collect();
    // That is advice, which depends on the server's load.
    orders.iter_mut().for_each(|order| order["retry_after_ms"] = 0.into());
    let counts = ["matinee", GALA, "fair"].map(|offer| server.counts(offer));
    (orders, counts, server.get("/v1/draws/final/record").is(200).json, server.export())
}

#[test]
fn a_store_goes_to_a_database_and_back_with_all_that_it_had() {
    let mut home = Home::folder();
    home.site.key = None;
    let mut server = home.site.start();
    let mut forms = sell_all_sorts(&server);
    let school = server.issue_key(&["school", "--seller", "default"]);
    let key = home.site.read("store/onsale.key");

    for (mut next, key_was) in [(Home::database(), "onsale.key"), (Home::folder(), "nodes'")] {
        let before = outlook(&server, &forms);
        server.stop();
        let said = home.move_to(&next).succeeds();
        assert_mentions(&said, &["seller agent: orders 2,", "key was not moved", key_was]);
        next.site.refuses_to_start(&["not the one that this store was made with"]);
        next.site.key = None;
        next.site.refuses_to_start(&["ONSALE_KEY"]);
        next.site.key = Some(key.clone());
        next.site.clone().live().refuses_to_start(&["test mode"]);

        (server, home) = (next.site.start(), next);
        assert_eq!(outlook(&server, &forms), before);
        for form in &forms {
            assert_eq!(server.order(form).id(), server.look_up(form.id()).id());
        }
        forms.push(Form(Form::new(GALA).dated(server.now())));
        server.buy(forms.last().unwrap());
        server.with_key(&school).cancel(&server.with_key(&school).hold(&Form::new(GALA))).is(200);
        server.passes_audit();
    }
    server.run(&["resume", "fair"]).succeeds();
    let queued = server.look_up(forms[8].id());
    assert_eq!(server.decided(&queued)["status"], "held");
}

#[test]
fn what_only_the_journal_has_is_moved_too() {
    let (folder, database, last) = (Home::folder(), Home::database(), Home::folder());
    let server = folder.site.selling_gala(9);
    let tables = rusqlite::Connection::open(folder.site.store_file("tables.db")).unwrap();
    tables.busy_timeout(PATIENCE).unwrap();
    tables.execute_batch("BEGIN IMMEDIATE").unwrap();
    let first = server.buy(&Form::new(GALA));
    server.kill();
    drop(tables);
    folder.move_to(&database).succeeds();
    let sql = |sql| database.site.database().sql(sql);
    assert_eq!(sql("SELECT count(*) FROM orders"), "0");
    assert_eq!(sql("SELECT head_of(code) > 0 FROM leases"), "t");

    sql("ALTER TABLE orders ADD CONSTRAINT no_folding CHECK (false)");
    let server = database.site.start();
    let second = server.buy(&Form::new(GALA));
    server.kill();
    wait_until("the node is gone", || {
        sql("SELECT count(*) FROM nodes WHERE is_alive(id, now(), 1000000)") == "0"
    });
    database.move_to(&last).succeeds();
    [first, second].iter().for_each(|order| last.sells_on_after(order));
}

#[test]
fn a_store_that_has_moved_says_where_and_sells_again_only_if_told_to() {
    for (old, new) in [(Home::folder(), Home::database()), (Home::database(), Home::database())] {
        let (old, order) = old.after_a_sale();
        old.reopen(&["--abandon-copy"]).fails(&["has not been moved"]);
        old.move_to(&new).succeeds();
        let moved =
            ["has moved to database 127.0.0.1", new.site.database().name(), "onsale reopen"];
        old.site.refuses_to_start(&moved);
        assert!(!old.site.read("command.err").contains(PASSWORD));
        KINDS.iter().for_each(|other| old.move_to(&other()).fails(&moved));
        old.move_to(&new).fails(&moved);
        new.move_to(&old).fails(&["not empty"]);
        old.site.audit().succeeds();

        old.reopen(&[]).fails(&["--abandon-copy"]);
        assert_mentions(&old.reopen(&["--abandon-copy"]).succeeds(), &["never be served again"]);
        old.sells_on_after(&order);
    }
    let (old, _) = Home::folder().after_a_sale();
    old.move_to(&Home::folder()).succeeds();
    old.run(&["backup", "--data", "store", "backup"]).fails(&["has moved to"]);
}

#[test]
fn a_database_is_audited_on_its_primary_or_a_standby() {
    let primary = Postgres::start(&[]);
    let database = primary.create_database();
    let mut home = Home { address: database.url(), site: Site::on(database) };
    Home::folder().after_a_sale().0.move_to(&home).succeeds();
    let (standby, database) = (primary.add_standby("reports"), home.site.database().clone());
    let copy = standby.copy_of(&database);
    for url in [database.url(), copy.url()] {
        assert_mentions(&home.run(&["audit", "--database", &url]).succeeds(), &["orders 1,"]);
    }
    database.sql("UPDATE orders SET paid = 1");
    wait_until("the standby has it", || copy.sql("SELECT paid FROM orders") == "1");
    home.run(&["audit", "--database", &copy.url()]).fails(&["table `orders` disagrees"]);

    home.run(&["audit", "--database", &primary.create_database().url()])
        .fails(&["no onsale store"]);
    home.run(&["audit", "--database", &format!("{}x", database.url())]).fails(&["does not exist"]);
    home.run(&["audit", "--data", &database.url()]).fails(&["use --database"]);
    home.run(&["audit"]).fails(&["--data", "ONSALE_DATABASE"]);
    home.site.wrapper = vec!["env".into(), format!("ONSALE_DATABASE={}", database.url())];
    home.run(&["audit"]).fails(&["table `orders` disagrees"]);
    home.run(&["audit", "--data", "nowhere"]).fails(&["no onsale store in nowhere"]);
}
