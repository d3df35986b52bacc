//! Sales through the whole deployment.

use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use onsale_testbed::{Postgres, wait_until};

use crate::buyer::{Buyer, SECRET, refusal};
use crate::cluster::{Cluster, ONSALE, output_of};
use crate::watch::Watch;

#[test]
fn a_ticket_is_sold_and_pushed_over_tls_and_nobody_can_borrow_an_address() {
    let cluster = Cluster::start();
    let mei = Buyer::at("127.0.0.2", &cluster.nginx);
    let order = mei.order(1);
    let mut watch = Watch::open(&cluster.nginx, &order);
    watch.hears("held");
    mei.pay(&order);
    watch.hears("paid");
    assert!(cluster.run(&["export", "tickets"]).contains(",paid,"));

    // A guesser claims Mei's address, and is the one who is stopped.
    let guesser = Buyer::at("127.0.0.3", &cluster.nginx);
    let guess = |buyer: &Buyer| {
        let request = buyer.get("/v1/orders/form-that-nobody-sent").bearer_auth("a-wrong-secret");
        refusal(request.header("x-forwarded-for", "127.0.0.2")).0
    };
    wait_until("every node has stopped the guesser", || (0..6).all(|_| guess(&guesser) == 429));
    assert_eq!([(); 3].map(|()| guess(&mei)), [404; 3]);

    wait_until("nginx has logged the refusals", || cluster.nginx.log().contains("GET 429"));
    let logs = cluster.nginx.log() + &cluster.haproxy.log();
    for private in [SECRET, "form-", "127.0.0.2", "Li Wei"] {
        assert!(!logs.contains(private), "`{private}` is in: {logs}");
    }
}

#[test]
fn nodes_restart_one_at_a_time_and_no_purchase_fails() {
    let mut cluster = Cluster::start();
    let (begun, is_over) = (AtomicU32::new(0), AtomicBool::new(false));
    let buyers = ["127.0.0.2", "127.0.0.3", "127.0.0.4"].map(|at| Buyer::at(at, &cluster.nginx));
    std::thread::scope(|scope| {
        // Also when a restart fails, so that the buyers go home.
        let _end = SetOnDrop(&is_over);
        let buying = buyers.each_ref().map(|buyer| {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    let order = buyer.order(begun.fetch_add(1, Relaxed));
                    buyer.pay(&order);
                    assert_eq!(buyer.status_of(&order), "paid");
                    // Under the limit on forms for each network.
                    std::thread::sleep(std::time::Duration::from_millis(20));
                }
            })
        });
        for node in &mut cluster.nodes {
            node.restart();
            cluster.haproxy.wait_until_up("nodes", 3);
            let enough = begun.load(Relaxed) + 10;
            wait_until("sales go on", || {
                assert!(!buying.iter().any(|buyer| buyer.is_finished()), "a purchase has failed");
                begun.load(Relaxed) >= enough
            });
        }
    });

    let tickets = cluster.run(&["export", "tickets"]);
    assert_eq!(tickets.matches(",paid,").count(), begun.into_inner() as usize);
    // Each node was out of the rotation before it closed, so no retry has covered for it.
    assert_eq!(cluster.haproxy.column("nodes", "wredis"), ["0", "0", "0"]);
}

#[test]
fn sales_outlive_the_primary_and_a_dump_from_a_standby_restores_them() {
    let cluster = Cluster::start();
    let mei = Buyer::at("127.0.0.2", &cluster.nginx);
    let order = mei.order(1);
    cluster.patroni.kill(cluster.patroni.primary());
    cluster.patroni.wait_until_healthy();
    let is_served = || mei.get(&order).bearer_auth(SECRET).send().unwrap().status() == 200;
    wait_until("every node is back", || (0..6).all(|_| is_served()));
    mei.pay(&order);
    assert!(cluster.run(&["export", "tickets"]).contains(",paid,"));

    let folder = tempfile::tempdir().unwrap();
    let (dump, copy) = (folder.path().join("dump"), Postgres::shared().create_database().url());
    output_of(Command::new("pg_dump").args(["-Fc", "-d", &cluster.standby_url, "-f"]).arg(&dump));
    output_of(Command::new("pg_restore").args(["--single-transaction", "-d", &copy]).arg(&dump));
    let audit = output_of(Command::new(ONSALE).args(["audit", "--database", &copy]));
    assert!(audit.contains("orders 1,"), "{audit}");
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
