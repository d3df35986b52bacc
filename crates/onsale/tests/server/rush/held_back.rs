//! Waves and the reserve.

use crate::harness::*;

fn release(server: &Server, id: &str, option: &str, value: &str) -> Finished {
    server.run(&["release", id, "standard", option, value])
}

#[test]
fn waves_open_by_the_clock_or_by_hand_and_latecomers_are_told_of_the_next() {
    let stock = "capacity = 6\n[[event.class.wave]]\nsize = 2\nat = '2030-03-01T08:00'\n\
                 [[event.class.wave]]\nid = 'last'\nsize = 3";
    let server = gala_with("", stock);
    server.buy(&Form::new(GALA));
    let refusal = server.order(&Form::new(GALA)).refused(409, "sold_out");
    assert_eq!(refusal["next_wave_at"], "2030-03-01T08:00:00+08:00");
    let class = &server.offer(GALA)["classes"][0];
    assert_eq!(
        (&class["held_back"], &class["next_wave_at"]),
        (&5.into(), &refusal["next_wave_at"])
    );

    server.advance_to("08:00");
    server.buy(&Form::new(GALA).for_people(2));
    assert!(server.order(&Form::new(GALA)).refused(409, "sold_out")["next_wave_at"].is_null());

    release(&server, GALA, "--wave", "first").fails(&["no such wave"]);
    (0..2).for_each(|_| drop(release(&server, GALA, "--wave", "last").succeeds()));
    let server = server.crash_and_restart();
    assert_eq!(server.counts(GALA), Counts { available: 3, held: 0, sold: 3 });
    server.passes_audit();
}

#[test]
fn a_reserve_of_100_in_1000_is_released_in_steps_that_are_safe_to_repeat() {
    let stock = "capacity = 1000\nreserve = 100";
    let server = gala_with("", stock);
    assert_eq!(server.counts(GALA).available, 900);
    (0..2).for_each(|_| drop(release(&server, GALA, "--reserve", "40").succeeds()));
    release(&server, GALA, "--reserve", "101").fails(&["from 40 to 100"]);
    release(&server, GALA, "--reserve", "10").fails(&["from 40 to 100"]);

    server.apply(&gala_catalog("hold = '5m'", stock)).succeeds();
    let server = server.crash_and_restart();
    assert_eq!(server.counts(GALA).available, 940);
    release(&server, GALA, "--reserve", "100").succeeds();
    assert_eq!(server.counts(GALA).available, 1000);
}

#[test]
fn nobody_buys_from_the_reserve_however_many_try_at_once() {
    let server = gala_with("", "rows = 2\nlayout = 'ABCDE'\nreserve = 4");
    let statuses = at_once(12, |_| server.order(&Form::new(GALA)).status);
    assert_eq!(statuses.iter().filter(|&&status| status == 201).count(), 6);
    server.institution("school").order(&Form::new(GALA)).refused(409, "sold_out");
    server.passes_audit();
}

#[test]
fn a_trains_reserve_holds_on_each_leg_and_is_released_for_one_run_or_all() {
    let server = railway("rows = 1\nlayout = 'ABC'\nreserve = 2");
    let ride = |from, to| server.order(&Form::ride(&run("G1"), from, to));
    ride("A", "B").is(201);
    ride("B", "D").is(201);
    ride("A", "B").refused(409, "sold_out");
    let left = || ["G1", "K3"].map(|train| server.counts(&run(train)).available);
    release(&server, &run("G1"), "--reserve", "1").succeeds();
    assert_eq!(left(), [1, 1]);
    release(&server, "rail", "--reserve", "2").succeeds();
    assert_eq!(left(), [2, 3]);
    server.passes_audit();
}
