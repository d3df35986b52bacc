//! Nodes go by the database's clock.

use super::*;

#[test]
#[cfg(target_os = "linux")]
fn a_writer_whose_machine_is_years_ahead_ends_no_hold() {
    let site = site();
    let [a] = gala_nodes(&site, 5);
    let order = a.hold(&Form::new(GALA));
    let b = site.with_faketime("FAKETIME=@2041-01-01 00:00:00").node("b", &[]);
    assert!(b.now().duration_since(a.now()).abs().as_mins() < 2);

    a.kill();
    b.await_writer("b");
    wait_until("its log shows its own time", || b.log().contains("2041-01-01"));
    assert_eq!(b.status(&order), "held");
    let later = b.hold(&Form::new(GALA));
    assert!(time(&later["pay_by"]).duration_since(time(&order["pay_by"])).as_mins() < 5);
}

#[test]
fn a_node_that_joins_takes_the_clusters_test_clock() {
    let site = site();
    let [a] = gala_nodes(&site, 5);
    a.advance(DAY);
    let (before, b) = (a.now(), site.node("b", &[]));
    assert!(b.now() >= before && a.now() >= before);
}
