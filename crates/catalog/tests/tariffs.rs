//! Bands, fare tables, fares, quotas, waves and sale times.

use onsale_catalog::{merge, parse_date};
use onsale_engine::catalog::{BookingTerms, Conditions, Hours, Moment, Quota};
use onsale_engine::values::{Amount, Share};

use crate::support::{HEAD, Railway, SECOND};

const UNPRICED: &str = "[[timetable.class]]\nid = 'second'\ncapacity = 9\n";

/// `settings` are the timetable's, and `class` follows its one class.
fn railway(settings: &str, class: &str) -> Railway {
    Railway::new().settings(&format!("{settings}\n{SECOND}{class}"))
}

fn with_file(mut railway: Railway, name: &str, text: &str) -> Railway {
    railway.0.files.insert(name.into(), text.into());
    railway
}

fn tabled(text: &str) -> Railway {
    let railway = Railway::new().settings(&format!("{UNPRICED}fare_table = 'fares.csv'"));
    with_file(railway, "fares.csv", text)
}

/// Birch has a platform, at which the train calls.
fn with_platform(railway: Railway) -> Railway {
    let stops = "stop_id,stop_name,parent_station\nA,Ash,\nB,Birch,S\nC,Cedar,\nS,Birch,\n";
    railway.file("stops.txt", stops)
}

fn event(rest: &str) -> Railway {
    let mut event = Railway::new();
    event.0.text = format!(
        "{HEAD}[[event]]\nid = 'e'\nname = 'E'\nstarts = '2030-01-10 20:00'\n\
         sale_opens = '2030-01-01 20:00'\n{rest}"
    );
    event
}

const STALLS: &str = "[[event.class]]\nid = 'a'\nprice = '9'\ncapacity = 100\n";

#[test]
fn each_band_starts_at_the_price_where_the_last_one_ended() {
    let bands = "round_to = '0.50'\nbands = [{ up_to_km = 20, price = '2' }, \
                 { up_to_km = 200, per_km = '0.05861' }, { per_km = '0.05' }]";
    let tariff = railway("", bands).timetable().makeups[0][0].tariff.clone();
    let bands = tariff.bands.iter().map(|b| (b.over_metres, b.thousandths, b.thousandths_per_km));
    let expected = [(0, 200_000, 0), (20_000, 200_000, 5861), (200_000, 1_254_980, 5000)];
    assert_eq!((bands.collect::<Vec<_>>(), tariff.round_to), (expected.into(), Some(Amount(50))));
}

#[test]
fn a_fare_table_is_read_as_people_save_it() {
    for text in [
        "from,to,price\nA,C,1318.50\nAsh,Birch,55\nB,C,\nA,C,1318.5\n",
        "\u{feff}Fares 2030\r\n\r\nFrom ;To;Price;SECOND\r\nash;b;1;55,00 €\r\nA;C;2;1.318,50\r\nB;C;3;—\r\n",
        "发站\t到站\t票价\nA\tCedar站\t¥1,318.50\nA\tB\t５５元\n",
    ] {
        let rail = tabled(text).timetable();
        assert_eq!(
            rail.fare_tables[0].0,
            [(0, 1, Amount(5500)), (0, 2, Amount(131_850))],
            "{text}"
        );
        assert!(rail.makeups[0][0].tariff.table_only);
    }
    let text = "from,to,price\nA,Birch,1\n";
    assert_eq!(with_platform(tabled(text)).timetable().fare_tables[0].0, [(0, 3, Amount(100))]);
    let beside = with_file(railway("", "fare_table = 'fares.csv'"), "fares.csv", text);
    assert!(!beside.timetable().makeups[0][0].tariff.table_only);
}

#[test]
fn a_fare_table_is_refused_by_line() {
    for (rows, words) in [
        ("A,B,1\nA,Zed,2", "fares.csv line 3 (to): no station `Zed`"),
        ("A,B,1\nB,A,2\nAsh,B,3", "fares.csv line 4 (price): line 2 gives 1.00"),
        ("A,B,\"1,318\"", "line 2 (price): `1,318` can be read in two ways"),
        ("A,B,1.005", "line 2 (price): cannot use `1.005`"),
        ("A,B,-5", "line 2 (price): cannot use `-5`"),
        ("A,B,5,50", "line 2: the row has more values"),
        (",B,5", "line 2 (from): the station is blank"),
        ("A,B,", "has no prices for `second`"),
    ] {
        tabled(&format!("from,to,price\n{rows}\n")).is_refused(&[words]);
    }
    tabled("from,to,first\nA,B,1\n").is_refused(&["no column `second` or `price`"]);
    let twins = tabled("from,to,price\nAsh,B,1\n").edit("stops.txt", "Cedar", "Ash");
    twins.is_refused(&["line 2 (from): several stations are called `Ash`"]);
}

#[test]
fn fares_and_booking_terms_are_read() {
    let settings = "waitlist = false\nwaitlist_passing = '0s'\nfree_refunds = '14d'\n\
                    [timetable.fares]\ninfant = '0%'\n[timetable.fares.student]\npays = '75%'\n\
                    from_age = 6\nunder_age = 26\nclasses = ['second']\ncard = true\n\
                    dates = ['2030-06-01..2030-09-30']";
    let terms = railway(settings, "").timetable().terms;
    let conditions = Conditions {
        from_age: Some(6),
        under_age: Some(26),
        classes: vec!["second".into()],
        periods: vec![["2030-06-01", "2030-09-30"].map(|day| parse_date(day).unwrap()).into()],
        needs_card: true,
    };
    let fares: Vec<_> = terms.fares.into_iter().map(|f| (f.percent, f.conditions)).collect();
    assert_eq!(fares, [(75, conditions), (0, Conditions::default())]);
    let expected = BookingTerms {
        has_waitlist: false,
        passing_seconds: 0,
        has_seat_choice: false,
        free_refund_seconds: Some(14 * 86_400),
        ..BookingTerms::default()
    };
    assert_eq!(terms.booking, expected);
    let show = event(&format!("limit_group = 'tour'\ndelivery = true\n{STALLS}")).draft();
    let expected =
        BookingTerms { limit_group: Some("tour".into()), is_delivered: true, ..Default::default() };
    assert_eq!(show.events[0].terms.booking, expected);
}

#[test]
fn quotas_and_repeated_waves_are_read() {
    let class = "[[timetable.class.quota]]\nsize = '30%'\nfrom = 'Ash'\nleast = '60%'\n\
                 until = '48h before'\n[[timetable.class.wave]]\nid = 'w'\nsize = 2\nprice = '7'\n\
                 at = '6h before'\nevery = '2h'\ntimes = 3\n";
    let held = railway("", class).timetable().makeups[0][0].held_back.clone();
    let hours = |hours: u32| Some(Moment::BeforeStart(hours * 3600));
    let from = Some("A".into());
    assert_eq!(
        held.quotas,
        [Quota { size: 2, from, to: None, least: Share(6000), until: hours(48) }]
    );
    let waves: Vec<_> = held.waves.iter().map(|wave| (wave.id.as_str(), wave.at)).collect();
    assert_eq!(waves, [("w-1", hours(6)), ("w-2", hours(4)), ("w-3", hours(2))]);
    assert_eq!(held.waves[0].price, Some(Amount(700)));
}

#[test]
fn stations_open_at_their_own_times() {
    let settings =
        "sale_time = '9:00'\nsale_stops = '30m'\nchange_time = '5m'\nstations = 's.csv'\n";
    let hours = |more: &str| {
        let rail = with_platform(railway(&format!("{settings}{more}"), ""));
        with_file(rail, "s.csv", "id,sale_time\nS,12:45\nC,01:00\n").timetable().hours
    };
    // No train leaves from C, and B is a platform of S.
    let later = vec![(1, 13_500)];
    assert_eq!(
        hours(""),
        Hours { opens: 32_400, later, closes: 1800, change: 300, ..Hours::default() }
    );
    let early = hours("sale_times = { Birch = 08:00:00 }");
    assert_eq!((early.opens, early.later), (28_800, vec![(0, 3600)]));
}

#[test]
fn mistakes_in_terms_and_tariffs_are_refused() {
    let quota = |keys| format!("[[timetable.class.quota]]\n{keys}");
    let wave = |keys| format!("[[timetable.class.wave]]\nsize = 1\n{keys}");
    for (class, words) in [
        ("bands = [{ up_to_km = 9, price = '1' }]".into(), "longer trips would have no price"),
        ("bands = [{ price = '1' }, { price = '2' }]".into(), "add `up_to_km`"),
        (
            "bands = [{ up_to_km = 9, price = '1' }, { up_to_km = 9, price = '2' }, {}]".into(),
            "from 10 to",
        ),
        ("bands = [{ per_km = '0.058611' }]".into(), "up to 5 decimals"),
        ("round_to = '0'".into(), "above zero"),
        (quota("size = 10\nto = 'B'"), "the class's 9 places"),
        (quota("size = 1"), "add `from`, `to` or `least`"),
        (quota("size = 1\nfrom = 'Z'"), "(from): no station `Z`"),
        (wave("at = '+1h'\ntimes = 2"), "give all three"),
        (wave("at = '1h before'\nevery = '1h'\ntimes = 3"), "after the sale"),
        (wave("at = '+1h'\nevery = '1h'\ntimes = 10"), "add up to 10"),
    ] {
        railway("", &class).is_refused(&[words]);
    }
    let draw = |closes| format!("door = 'draw'\ndraw_closes = '{closes}'\nsale_times.B = '02:00'");
    for (settings, words) in [
        ("fares.child = { pays = '5%', classes = ['x'] }", "no class `x`"),
        ("fares.child = { pays = '5%', from_age = 6, under_age = 6 }", "(under_age)"),
        ("fares.child.under = 6", "unknown field `under`"),
        ("fares.child = 50", "like \"50%\""),
        ("delivery = true", "is for events"),
        ("sale_time = '24:00'", "a time of day"),
        ("sale_times.Z = '08:00'", "no station `Z`"),
        ("sale_times.B = '08:00'\npresale.codes = ['ABCD']", "together with a presale"),
        (&draw("+1h"), "after every station has opened"),
        (&draw("20d before"), "after every station has opened"),
        (&draw("0s before"), "close the draw sooner"),
    ] {
        railway(settings, "").is_refused(&[words]);
    }
    let wave = format!("{STALLS}[[event.class.wave]]\nsize = 1\nat = '9d before'");
    event(&wave).is_refused(&["after the sale opens"]);
    event(&format!("{STALLS}[[event.class.quota]]\nsize = 1")).is_refused(&["for timetables"]);
}

#[test]
fn every_new_setting_is_described_when_it_changes() {
    let before = railway("", "").catalog();
    for (settings, class, line) in [
        ("waitlist = false", "", "waitlist true -> false"),
        ("waitlist_passing = '2h'", "", "waitlist_passing 1h -> 2h"),
        ("seat_choice = true", "", "seat_choice false -> true"),
        ("free_refunds = '1d'", "", "free_refunds until the start -> 1d"),
        (
            "fares.child = { pays = '5%', under_age = 9, card = true }",
            "",
            "fares none -> child 5% (under 9, card)",
        ),
        ("sale_time = '08:00'", "", "sale_time 00:00 -> 08:00"),
        ("sale_times.B = '08:00'", "", "sale times change at 1 stop (B 00:00 -> 08:00)"),
        ("sale_stops = '5m'", "", "sale_stops 0s -> 5m"),
        ("change_time = '5m'", "", "change_time 15m -> 5m"),
        ("change_across_town = '1h'", "", "change_across_town 1h30m -> 1h"),
        ("", "kept_for = 'club'", "class second: kept_for none -> club"),
        ("", "wheelchair = true", "class second: wheelchair false -> true"),
        ("", "round_to = '1'", "class second: round_to none -> 1.00"),
        (
            "",
            "bands = [{ up_to_km = 10, per_km = '0.0586' }, { per_km = '0.05' }]",
            "class second: bands none -> [0.0586 per km, over 10 km 0.586 + 0.05 per km]",
        ),
        (
            "",
            "quota = [{ size = 2, to = 'C', until = '2d before' }]",
            "class second: added quota 1 (2 to C until 2d before)",
        ),
        (
            "",
            "wave = [{ size = 2, at = '+1h', price = '7' }]",
            "class second: added wave 1 (2 at +1h, price 7.00)",
        ),
    ] {
        assert_eq!(merge(&before, railway(settings, class).draft()).1[0].details, [line]);
    }
    let before = tabled("from,to,price\nA,B,1\nA,C,2\n").catalog();
    let changes = merge(&before, tabled("from,to,price\nA,B,3\nB,C,2\n").draft()).1;
    assert_eq!(
        changes[0].details,
        ["class second: fare_table has 1 price changed, 1 added, 1 removed"]
    );
}
