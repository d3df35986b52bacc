//! Doors, proofs, limits and stock that is held back.

use onsale_engine::catalog::{
    Admission, Allotment, Caps, Door, HeldBack, IdentifyBy, Moment, Pace, Terms, Wave, Wholesale,
};
use onsale_engine::values::Amount;

use crate::catalog_file::{event, gala};
use crate::support::{Railway, SECOND};

pub const OPENS: &str = "sale_opens = 2034-12-01T10:00";

/// The gala, with `settings` from line 8.
pub fn opening(settings: &str) -> Railway {
    gala(&[("#settings", &format!("{OPENS}\n{settings}"))])
}

pub fn terms(settings: &str) -> Terms {
    opening(settings).draft().events.remove(0).terms
}

fn rail(settings: &str) -> Railway {
    Railway::new().settings(&format!("{settings}\n{SECOND}"))
}

/// The gala, with `keys` on its class from line 12.
fn holding(keys: &str) -> Railway {
    gala(&[("#settings", OPENS), ("1000", &format!("1000\n{keys}\n"))])
}

#[test]
fn without_keys_the_engines_defaults_apply() {
    let Terms { admission, caps, wholesale, .. } = terms("[event.limits]\n[event.institutions]");
    assert_eq!((admission, caps, wholesale), Default::default());
    assert!(event(&[]).classes[0].held_back.is_empty());
}

#[test]
fn a_draw_closes_at_a_time_or_after_a_while() {
    let timed = terms("door = 'draw'\ndraw_closes = '2034-12-01 12:00'");
    let noon = opening("").draft().events[0].sale_opens.unwrap().plus(7200);
    assert_eq!(timed.admission.door, Door::Draw { closes: Moment::At(noon), drand: false });
    assert_eq!(timed.hold_seconds, 3600);

    let draw = "door = 'draw'\ndraw_closes = '+30m'\ndraw_randomness = 'drand'";
    let door = Door::Draw { closes: Moment::FromOpening(1800), drand: true };
    assert_eq!(terms(draw).admission.door, door);
    let on_trains = rail(draw).timetable().terms;
    assert_eq!((on_trains.admission.door, on_trains.hold_seconds), (door, 1800));
}

#[test]
fn a_room_has_a_size() {
    assert_eq!(terms("door = 'room'").admission.door, Door::Room { size: 1000 });
    assert_eq!(terms("door = 'Room'\nroom_size = 50").admission.door, Door::Room { size: 50 });
}

#[test]
fn only_a_sale_with_an_opening_has_relative_times() {
    let draw = |closes: &str| format!("door = 'draw'\ndraw_closes = '{closes}'");
    gala(&[("#settings", &draw("+1h"))]).is_refused(&["(draw_closes)", "add `sale_opens`"]);
    assert_eq!(event(&[("#settings", &draw("2034-12-01 12:00"))]).terms.hold_seconds, 3600);
    rail(&draw("2030-01-01 12:00")).is_refused(&["line 7, column 15 (draw_closes)", "\"+30m\""]);
}

#[test]
fn a_trains_draw_closes_before_it_leaves() {
    let draw = |days: u32, closes: &str| {
        rail(&format!("presale_days = {days}\ndoor = 'draw'\ndraw_closes = '{closes}'"))
    };
    draw(2, "+1d8h").is_refused(&["(draw_closes)", "leaves 1d8h after", "`presale_days`"]);
    assert_eq!(draw(2, "+1d7h59m").timetable().terms.admission.door.name(), "draw");
    assert_eq!(draw(0, "+1d8h").timetable().presale_days, 0);
}

#[test]
fn proofs_are_read_and_a_verified_phone_buys_once() {
    let both = terms("verify = ['phone', 'identity']\ncheck_identity = true");
    let proofs = Admission {
        verified_phone: true,
        verified_identity: true,
        checks_identity: true,
        ..Admission::default()
    };
    assert_eq!((both.admission, both.caps.per_phone), (proofs, Some(1)));
    let loose = terms("verify = 'phone'\nper_phone = 3\nidentify_by = ['qq', 'phone', 'qq']");
    assert_eq!(loose.admission.identify_by, [IdentifyBy::Phone, IdentifyBy::Qq]);
    assert_eq!(loose.caps.per_phone, Some(3));
}

#[test]
fn limits_and_terms_for_institutions_are_read() {
    let settings = "[event.limits]\nunpaid_tickets = 8\nunpaid_share = '2%'\nstrikes = 0\n\
                    cool_down = '2h'\nnetwork = { interval = '500ms' }\nphone.per_minute = 3\n\
                    [event.institutions]\nmax_attendees = 20\nmax_total = '9000'\nhold = '2d'\n\
                    unpaid_share = '30%'";
    let caps = Caps {
        per_phone: None,
        unpaid_tickets: 8,
        unpaid_percent: 2,
        strikes: 0,
        cool_down_seconds: 7200,
        network_pace: Pace { interval_ms: 500, ..Pace::NETWORK },
        document_pace: None,
        phone_pace: Some(Pace { per_minute: 3, ..Pace::PERSON }),
    };
    let wholesale = Wholesale {
        max_attendees: 20,
        max_total: Some(Amount(900_000)),
        hold_seconds: Some(172_800),
        unpaid_percent: 30,
    };
    for terms in [terms(settings), rail(&settings.replace("event", "timetable")).timetable().terms]
    {
        assert_eq!((&terms.caps, &terms.wholesale), (&caps, &wholesale));
    }
}

#[test]
fn a_wrong_rule_is_named_with_its_place() {
    for (settings, place, cause) in [
        ("door = 'gate'", "line 8, column 8 (door)", "\"open\" or \"draw\" or \"room\""),
        ("door = 'draw'", "(door)", "add `draw_closes`"),
        ("draw_closes = '+1h'", "(draw_closes)", "for door = \"draw\""),
        ("door = 'room'\ndraw_randomness = 'seed'", "(draw_randomness)", "for door = \"draw\""),
        ("door = 'draw'\nroom_size = 5", "(room_size)", "for door = \"room\""),
        ("door = 'room'\nroom_size = 10001", "(room_size)", "1 to 10,000"),
        ("door = 'draw'\ndraw_closes = '30m'", "(draw_closes)", "\"+30m\""),
        ("door = 'draw'\ndraw_closes = '+367d'", "(draw_closes)", "366 days"),
        ("door = 'draw'\ndraw_closes = '-1h'", "(draw_closes)", "after the sale opens"),
        ("door = 'draw'\ndraw_closes = 2034-12-01T10:00", "line 9", "after the sale opens"),
        ("door = 'draw'\ndraw_closes = 2035-01-01T19:30", "line 9", "before the sale closes"),
        ("door = 'draw'\ndraw_closes = '+32d'", "line 9", "before the sale closes"),
        ("door = 'draw'\ndraw_closes = '+1h'\ndraw_randomness = 'dice'", "line 10", "\"drand\""),
        ("verify = ['email']", "(verify)", "any of phone, identity"),
        ("identify_by = []", "(identify_by)", "nobody could buy"),
        ("verify = ['identity']\nidentify_by = ['document', 'qq']", "(identify_by)", "`qq`"),
        ("check_identity = true\nidentify_by = ['email']", "line 9", "remove `check_identity`"),
        ("per_phone = 0", "(per_phone)", "from 1"),
        ("encoding = 'klingon'", "(encoding)", "\"GB18030\""),
        ("limits.unpaid_share = 5", "(limits.unpaid_share)", "\"100%\""),
        ("limits.network = 60", "(limits.network)", "`per_minute` or `interval`"),
        ("limits.phone = { per_minute = 0 }", "(per_minute)", "from 1"),
        ("limits.phone = { interval = '1us' }", "(interval)", "whole milliseconds"),
        ("limits.phone = { per_hour = 1 }", "line 8", "unknown field `per_hour`"),
        ("[event.institutions]\nmax_attendees = 51", "line 9", "to 50"),
    ] {
        opening(settings).is_refused(&[place, cause]);
    }
}

#[test]
fn a_whole_class_may_be_held_back() {
    let keys = "reserve = 100\n[[event.class.wave]]\nid = 'early'\nsize = 500\nat = '+1h'\n\
                [[event.class.wave]]\nsize = 350\n\
                [[event.class.allotment]]\ninstitution = 'school'\nsize = 50\nuntil = '-1d'";
    let wave = |id: &str, size, at| Wave { id: id.into(), size, at, price: None };
    let until = Some(Moment::FromOpening(-86_400));
    let held = HeldBack {
        quotas: Vec::new(),
        reserve: 100,
        waves: vec![wave("early", 500, Some(Moment::FromOpening(3600))), wave("2", 350, None)],
        allotments: vec![Allotment { institution: "school".into(), size: 50, until }],
    };
    assert_eq!(holding(keys).draft().events[0].classes[0].held_back, held);
    let class = SECOND.replace('9', "1000") + &keys.replace("event", "timetable");
    assert_eq!(Railway::new().settings(&class).timetable().makeups[0][0].held_back, held);
    holding(&keys.replace("350", "351")).is_refused(&["line 9", "up to 1,001", "has 1,000"]);
}

#[test]
fn waves_and_allotments_are_checked() {
    let wave = "[[event.class.wave]]\nsize = 1\n";
    let allotment =
        |name| format!("[[event.class.allotment]]\ninstitution = 's{name}'\nsize = 1\n");
    for (keys, place, cause) in [
        (format!("{wave}at = '+0s'"), "line 14, column 6 (at)", "after the sale opens"),
        (format!("{wave}id = '2'\n{wave}"), "line 16", "another wave is called `2`"),
        (wave.replace('1', "0"), "(size)", "from 1"),
        (wave.replace("size = 1", ""), "line 12", "missing field `size`"),
        (wave.repeat(1001), "(size)", "1,000 waves"),
        (allotment(1).repeat(2), "line 16", "`s1` has another allotment"),
        ((0..101).map(allotment).collect(), "(institution)", "100 allotments"),
    ] {
        holding(&keys).is_refused(&[place, cause]);
    }
}
