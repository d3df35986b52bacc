//! Looks through every byte of the store and the log for what orders once had of their people.

use std::collections::{BTreeSet, HashMap};

use onsale_engine::StoredOrder;
use onsale_engine::records::Fact;
use onsale_engine::values::KeyedHash;
use onsale_store::{Seller, Store};
use reqwest::Method;

use super::*;

const CROWD: usize = 120;
const PLAIN: [&str; 8] = [
    "Ouyang Xiu",
    "G98765432",
    "13912345678",
    "xiu@example.org",
    "Nanjing Road",
    "Ouyang Holdings",
    "0622202100112345678",
    SECRET,
];

/// Eight bytes of each thing, with what it is.
#[derive(Default)]
struct Traces(HashMap<[u8; 8], &'static str>);

impl Traces {
    fn add_bytes(&mut self, what: &'static str, bytes: &[u8]) {
        let ends = [bytes.first_chunk(), bytes.last_chunk()];
        self.0.extend(ends.into_iter().flatten().map(|&end| (end, what)));
    }

    fn add_hashes(&mut self, what: &'static str, hashes: impl IntoIterator<Item = KeyedHash>) {
        // Records and SQLite have them one way round, and PostgreSQL's columns the other.
        let both = hashes.into_iter().flat_map(|hash| [hash.0.to_be_bytes(), hash.0.to_le_bytes()]);
        self.0.extend(both.map(|bytes| (bytes, what)));
    }

    fn add_order(&mut self, StoredOrder { order, sealed, .. }: &StoredOrder) {
        let (keys, extra) = (order.keys, order.extra());
        self.add_bytes("sealed people", sealed);
        self.add_hashes("retired key", order.search_keys());
        self.add_hashes("person", order.documents());
        self.add_hashes("form", [keys.form, keys.content]);
        self.add_hashes("secret", [keys.secret]);
        self.add_hashes("contact", [keys.contact]);
        self.add_hashes("network", [keys.network]);
        self.add_hashes("use", extra.uses.iter().map(|used| used.key));
        let beside = [
            ("account", order.payments.iter().find_map(|payment| payment.payer.as_ref())),
            ("invoice", order.bill().invoice.as_ref().map(|request| &request.details)),
            ("parcel", extra.shipment.as_ref().and_then(|shipment| shipment.tracking.as_ref())),
        ];
        for (what, sealed) in beside {
            sealed.inspect(|sealed| self.add_bytes(what, &sealed.0));
        }
    }

    fn found_in(&self, bytes: &[u8]) -> BTreeSet<&'static str> {
        let start = |bytes: &[u8]| usize::from(bytes[0]) << 8 | usize::from(bytes[1]);
        let mut starts = vec![false; 1 << 16];
        self.0.keys().for_each(|trace| starts[start(trace)] = true);
        let candidates = bytes.windows(8).filter(|window| starts[start(window)]);
        candidates.filter_map(|window| self.0.get(window).copied()).collect()
    }
}

/// Only a database's site has a key of its own.
fn is_embedded(site: &Site) -> bool {
    site.key.is_none()
}

fn search_keys(site: &Site) -> Vec<KeyedHash> {
    let query = "SELECT hash FROM search_keys";
    let hashes: Vec<i64> = if is_embedded(site) {
        let tables = site.open("tables.db");
        let mut query = tables.prepare(query).unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    } else {
        site.database().sql(query).lines().map(|hash| hash.parse().unwrap()).collect()
    };
    hashes.into_iter().map(|hash| KeyedHash(hash as u64)).collect()
}

fn traces_in(site: &Site) -> Traces {
    let store = match is_embedded(site) {
        true => Store::open_to_read(&site.store_file("")),
        false => Store::connect_to_read(&site.database().url()),
    };
    let (store, mut traces) = (store.unwrap(), Traces::default());
    traces.add_hashes("search key", search_keys(site));
    let tables = store.tables.snapshot(&Seller::new("default")).unwrap();
    for stored in tables.orders().map(Result::unwrap) {
        traces.add_order(&stored);
        if let Some(photo) = stored.order.application().and_then(|own| own.photo) {
            traces.add_bytes("photo", &tables.photo(&photo).unwrap().unwrap());
        }
    }
    for fact in tables.all_facts().unwrap() {
        match fact {
            Fact::Registration(person) => traces.add_hashes("registration", [person]),
            Fact::Pass(pass) => traces.add_hashes("pass", [pass.visitor]),
            _ => {}
        }
    }
    traces
}

/// In a database: the files of its tables and indexes, and not its write-ahead log.
fn all_bytes(site: &Site) -> Vec<u8> {
    let log = site.log().into_bytes();
    if is_embedded(site) {
        return [site.stored_bytes(), log].concat();
    }
    site.database().sql("CHECKPOINT");
    let files = site.database().sql(
        "SELECT encode(pg_read_binary_file(pg_relation_filepath(oid)), 'hex') FROM pg_class
         WHERE relkind IN ('r', 'i', 't') AND (oid >= 16384 OR relname = 'pg_statistic')",
    );
    files.lines().flat_map(|file| hex::decode(file).unwrap()).chain(log).collect()
}

fn catalog() -> String {
    let bank = "bank = { cut_off = '48h', per_person = 2, per_offer = 50 }";
    let events = [
        event(GALA, bank, "capacity = 500"),
        event("kettle", "delivery = true", "capacity = 1"),
        event("final", "door = 'room'\nroom_size = 5", "capacity = 5"),
    ];
    format!(
        "{HEADER}{}[[exam]]\nid = 'civil'\nname = 'Civil service'\nstarts = '2030-03-10T09:00'\n\
         sale_closes = '2030-03-04T06:00'\nposts = 'posts.csv'\nfee = '0'\n\
         photo = {{ max_kb = 64, smallest = '295x413', largest = '600x800' }}\n",
        events.concat()
    )
}

/// One order of each kind that has something personal, and a crowd to fill some pages.
fn sell_everything(server: &Server) {
    let xiu = Form::new("kettle")
        .carrying("passport", "G98765432")
        .with("/attendees/0/name", "Ouyang Xiu")
        .with("/contact/phone", "+8613912345678")
        .with("/contact/email", "xiu@example.org")
        .with("/address", "1 Nanjing Road");
    let goods = server.buy(&xiu);
    call(server, &goods, "invoice", json!({"title": "Ouyang Holdings"})).is(200);
    call(&server.staff(), &goods, "ship", json!({"tracking": "SF100"})).is(200);
    server.buy_by_debit();
    let number = server.run(&["register", "Li Wei", "--born", "1940-01-31"]).succeeds();
    server.buy(&Form::new(GALA).carrying("registration", number.trim()));

    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x27\0\0\x01\x9d\x08\x02\0\0\0a face";
    let photo = server.send(Method::POST, "/v1/exams/civil/photos", png).is(201);
    let application = Form::new("civil.tax").with("/class", "post");
    server.order(&application.with("/photo", photo["photo"].clone())).is(201);

    at_once(4, |_| {
        for index in 0..CROWD / 4 {
            let order = server.hold(&Form::new(GALA).for_people(1 + index % 3));
            (index % 4 > 0).then(|| server.pay(&order));
        }
    });
    let visitor = Form::new("final");
    let turn =
        server.post("/v1/rooms/final/join", &json!({"document": visitor.document()})).is(200);
    server.buy(&visitor.with_pass(&turn));
}

#[test]
fn no_file_or_log_has_anything_of_the_people_afterwards() {
    let site = Site::new().exempt();
    site.write("posts.csv", "id,name,capacity\ntax,Tax officer,5\n");
    let server = site.selling(&catalog());
    sell_everything(&server);
    server.export();
    wait_until("the search index has the crowd", || search_keys(&site).len() > 4 * CROWD);
    let mut traces = traces_in(&site);
    PLAIN.iter().for_each(|text| traces.add_bytes("plain text", text.as_bytes()));
    let mut before = traces.found_in(&all_bytes(&site));
    server.advance(days_after_the_gala(3));
    server.export();
    before.extend(traces.found_in(&all_bytes(&site)));
    let expected = "account, contact, form, invoice, network, parcel, pass, person, photo, \
                    registration, retired key, sealed people, search key, secret, use";
    assert_eq!(Vec::from_iter(before).join(", "), expected);

    // The photos that no order names are deleted once a day.
    server.advance(90 * DAY);
    wait_until("all are erased", || server.export().iter().all(|row| row["name"].is_empty()));
    server.advance(DAY);
    let mut left = BTreeSet::new();
    wait_until("no trace is left", || {
        if !is_embedded(&site) {
            // What docs/privacy.md asks of an operator, once the journal's five minutes are over.
            site.tamper("UPDATE journal SET written_at = now() - interval '1 hour'");
            server.advance(1);
            server.export();
            site.database().sql("VACUUM FULL");
        }
        let found = traces.found_in(&all_bytes(&site));
        if found != left {
            println!("left: {found:?}");
        }
        left = found;
        left.is_empty()
    });
    server.passes_audit();
    let site = server.stop();
    assert_eq!(traces.found_in(&all_bytes(&site)), left);
}
