//! What passes between a follower and the writer is not lost, whatever its order or delay.

use super::*;

#[test]
fn a_form_that_is_committed_after_a_later_one_is_still_decided() {
    let site = site();
    let [a, b, c] = gala_nodes(&site, 9);
    // Each node numbers its own rows, so one of the two rounds has the lower number come last.
    for (slow, quick) in [(&b, &c), (&c, &b)] {
        let (mut gate, overtaken) = (Gate::on(&site, "inbox"), Form::new(GALA));
        let request = slow.leave(&overtaken.dated(a.now()));
        gate.await_arrival();
        quick.hold(&Form::new(GALA));
        a.look_up(overtaken.id()).refused(404, "unknown_order");

        gate.open();
        answer_to(request);
        wait_until("it is decided", || a.look_up(overtaken.id())["status"] == "held");
    }
    assert_eq!(site.database().sql("SELECT count(*) FROM inbox"), "0");
    assert_eq!(a.export().len(), 4);
}

#[test]
fn a_follower_whose_next_batches_were_trimmed_loads_the_seller_again() {
    let site = site();
    let ([a, b], database) = (gala_nodes(&site, 9), site.database());
    let first = b.hold(&Form::new(GALA));
    b.signal(Signal::STOP);
    let missed = [(); 3].map(|()| a.hold(&Form::new(GALA)));
    database.sql("UPDATE journal SET written_at = written_at - interval '1 hour'");
    a.cancel(&first).is(200);
    wait_until("the journal is trimmed", || database.sql("SELECT count(*) FROM journal") == "2");

    b.signal(Signal::CONT);
    await_held(&b, 3);
    b.await_health("ok");
    assert_eq!(b.status(&first), "cancelled");
    assert_eq!(b.pay(&missed[1])["status"], "paid");
    wait_until("it says why", || b.log().contains("no longer has this node's last batch"));
    b.passes_audit();
}

#[test]
fn sold_out_refusals_share_their_queries() {
    const CROWD: u64 = 400;
    let site = site().exempt();
    let (watched, relay) = relayed(&site);
    let ([a], b) = (gala_nodes(&site, 1), watched.node("b", &[]));
    let now = a.now();
    b.hold(&Form::new(GALA));

    b.signal(Signal::STOP);
    let requests: Vec<_> = (0..CROWD).map(|_| b.leave(&Form::new(GALA).dated(now))).collect();
    let before = relay.statements();
    b.signal(Signal::CONT);
    requests.into_iter().for_each(|request| assert_eq!(answer_to(request), 409));
    let statements = relay.statements() - before;
    assert!((1..CROWD / 2).contains(&statements), "{statements} statements");
}

#[test]
fn a_follower_need_not_load_again_when_a_sale_begins_after_a_quiet_time() {
    let site = site();
    let ([a, b], database) = (gala_nodes(&site, 9), site.database());
    b.hold(&Form::new(GALA));
    b.signal(Signal::STOP);
    database.sql("UPDATE journal SET written_at = written_at - interval '1 hour'");
    let order = a.hold(&Form::new(GALA));
    let old = "SELECT count(*) FROM journal WHERE written_at < now() - interval '30 minutes'";
    wait_until("the journal is trimmed", || ["0", "1"].contains(&&*database.sql(old)));

    b.signal(Signal::CONT);
    assert_eq!(b.status(&order), "held");
    assert!(!b.log().contains("no longer has"), "{}", b.log());
}
