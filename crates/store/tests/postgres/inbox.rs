//! Parcels on their way to the writer, and batches on their way back.

use onsale_store::{Consumed, Following, checksum_of};
use onsale_testbed::{Postgres, wait_until};

use crate::support::*;

fn answered(id: i64, was_promised: bool) -> Consumed {
    Consumed { id, was_promised, answer: format!("answer {id}").into() }
}

#[test]
fn a_parcel_that_commits_after_a_later_one_is_not_skipped() {
    let database = database();
    let [writer, follower] = [1, 2].map(|id| Node::start(&database.url(), id));
    let epoch = writer.take_lease().unwrap();
    let slow =
        Frozen::after(&database, "INSERT INTO inbox VALUES (5, 'default', now(), false, '')");
    follower.post(7);
    follower.post(6);
    follower.post(7);
    let inbox = writer.inbox(epoch, &[6]);
    assert_eq!(ids(&inbox), [7, 6]);
    assert_eq!([&inbox[0].content, &inbox[1].content], [&Some(b"parcel 7".into()), &None]);

    assert!(slow.wake());
    assert!(writer.commit(epoch, 1, &[answered(7, false), answered(6, false)]).unwrap());
    assert_eq!(ids(&writer.inbox(epoch, &[])), [5]);
    let answers = follower.follow(Following { awaited: &[5, 6], ..<_>::default() }).answers;
    assert_eq!(answers, [(6, b"answer 6".into())]);
}

#[test]
fn a_parcel_is_either_promised_or_answered_and_never_both() {
    let database = database();
    let [writer, follower] = [1, 2].map(|id| Node::start(&database.url(), id));
    let epoch = writer.take_lease().unwrap();
    let all = [1, 2, 3, 4];
    all.into_iter().for_each(|id| follower.post(id));
    let promise = |promise| follower.follow(Following { promise, awaited: &all, ..<_>::default() });

    // The writer has read them all. Before it commits, one is promised and another is about to be.
    assert_eq!(promise(&[1]).promised_now, [1]);
    let promising = Frozen::after(&database, "UPDATE inbox SET is_promised = true WHERE id = 2");
    assert!(writer.commit(epoch, 1, &[1, 2, 3].map(|id| answered(id, false))).unwrap());
    assert!(promising.wake());
    let consuming = Frozen::after(&database, "DELETE FROM inbox WHERE id = 4");
    let followed = promise(&[3, 4]);
    assert!(consuming.wake());
    assert!(followed.promised_now.is_empty());
    assert_eq!(followed.answers, [(3, b"answer 3".into())]);
    assert_eq!(ids(&followed.promised), [1, 2]);

    assert!(writer.inbox(epoch, &[]).iter().all(|parcel| parcel.is_promised));
    assert!(writer.commit(epoch, 2, &[1, 2].map(|id| answered(id, true))).unwrap());
    assert!(writer.inbox(epoch, &[]).is_empty());
}

#[test]
fn a_parcel_can_be_promised_as_it_is_posted() {
    let mut node = Node::start(&database().url(), 1);
    assert!(!node.report(None).unwrap().leases[0].has_parcels);
    let asked =
        || Following { post: const { &[(1, Vec::new())] }, promise: &[1], ..<_>::default() };
    assert_eq!(node.follow(asked()).promised_now, [1]);
    assert_eq!(node.follow(asked()).promised_now, [1]);
    let promised = node.follow(Following { known: &[1], ..<_>::default() }).promised;
    assert_eq!((ids(&promised), &promised[0].content), (vec![1], &None));
    assert!(node.report(None).unwrap().leases[0].has_parcels);
}

#[test]
fn a_follower_catches_up_in_steps_and_can_tell_when_its_batch_is_gone() {
    let database = database();
    let node = Node::start(&database.url(), 1);
    let (journal, seller) = (&node.store.journal, seller());
    (1..=70).for_each(|sequence| journal.append(&seller, &batch(sequence)).unwrap());
    let after = |after| node.follow(Following { after, ..<_>::default() });
    assert_eq!(sequences(&after(2).batches), Vec::from_iter(3..=66));
    assert_eq!((after(2).head, after(2).checksum), (70, Some(checksum_of(&batch(2)))));
    assert_eq!(sequences(&journal.read(&seller, 3, 15).unwrap()), [3, 4, 5]);

    journal.trim(&seller, 60).unwrap();
    assert!(after(1).checksum.is_some(), "young batches stay");
    database.sql("UPDATE journal SET written_at = now() - interval '6 minutes'");
    journal.trim(&seller, 60).unwrap();
    assert_eq!((after(59).checksum, after(0).batches[0].sequence), (None, 60));

    database.sql("UPDATE journal SET batch = 'other' WHERE batch = 'batch 65'");
    assert_says(node.cluster.follow(&seller, Following::default()), "batch 65");
    assert_says(journal.read(&seller, 60, usize::MAX), "fails its checksum");
}

#[test]
fn a_long_report_does_not_make_each_turn_pass_all_earlier_parcels() {
    const PARCELS: i64 = 400;
    let postgres = Postgres::start(&[]);
    let database = postgres.create_database();
    let [mut writer, follower] = [1, 2].map(|id| Node::start(&database.url(), id));
    let epoch = writer.take_lease().unwrap();
    let _report =
        Frozen::after(&database, "SET transaction_isolation = 'repeatable read'; SELECT 1");
    for id in 1..=PARCELS {
        follower.post(id);
        assert!(writer.attendance.survey(None).unwrap().leases[0].has_parcels);
        assert!(writer.commit(epoch, id as u64, &[answered(id, false)]).unwrap());
    }

    // A session's figures are counted when it ends.
    drop((writer, follower));
    let sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'onsale'";
    wait_until("the nodes have left", || database.sql(sessions) == "0");
    let read = "SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = 'inbox'";
    let read: i64 = database.sql(read).parse().unwrap();
    assert!((PARCELS..30 * PARCELS).contains(&read), "{read} entries were read");
}
