//! Makes up a railway, tours, goods and exams with few places, and what the seller changes in them.

use std::sync::Arc;

use onsale_engine::catalog::{
    Access, Capacity, Catalog, Class, Conditions, Door, Event, Exam, ExamRoom, Fare, FareRate,
    FareTable, Ladder, Moment, Post, Quota, Review, Service, Shared, Step, Terms, Timetable, Train,
    Wave,
};
use onsale_engine::values::{Amount, Share, Time};

use crate::dice::Dice;
use crate::sale;
use crate::world::{self, DAY, HOUR, START, class, grid};

pub const SPONSOR: &str = "sponsor";
pub const INFANTS_UNDER: u8 = 6;
pub const CHILDREN_UNDER: u8 = 14;
pub const SENIORS_FROM: u8 = 65;

pub fn catalog(dice: &mut Dice) -> Catalog {
    let mut railway = world::railway(dice);
    railway.terms = terms(dice);
    railway.makeups = vec![makeup(dice)];
    // Tomorrow's runs then open during the day, station by station.
    (railway.presale_days, railway.hours.later) = (2, vec![(3, 10 * HOUR as u32)]);
    let pairs = [(0, 1, 700), (0, world::STATION, 800), (3, 4, 900), (4, 0, 2000), (4, 3, 950)];
    let table = FareTable(pairs.map(|(from, to, price)| (from, to, Amount(price))).into());
    railway.fare_tables = vec![table];
    railway.network.trains = ["day", "night"].map(|key| train(dice, key)).into();
    with_new_events(dice, &Catalog::new(Vec::new(), vec![railway.into()]), START)
}

fn train(dice: &mut Dice, key: &str) -> Train {
    let mut train = world::train(dice, key);
    train.trips.iter_mut().for_each(|trip| trip.access.fill(Access::Both));
    train
}

fn makeup(dice: &mut Dice) -> Vec<Class> {
    let mut second = class("second", 500, 46, grid(&[1, 2], 1..2, "AB"));
    let mut standing = class("standing", 300, 7, Capacity::Counted(4));
    let until = dice.percent(50).then_some(Moment::BeforeStart(20 * HOUR as u32));
    let through = Quota { size: 1, from: None, to: None, least: Share(6000), until };
    let local = Quota {
        from: Some("s1".into()),
        to: Some("s3".into()),
        least: Share::NONE,
        ..through.clone()
    };
    second.tariff.table = Some(0);
    second.held_back.quotas.extend(dice.percent(50).then_some(through.clone()));
    standing.held_back.quotas = vec![through, local];
    vec![second, standing, class("first", 900, 90, grid(&[3], 1..2, "A CD"))]
}

fn terms(dice: &mut Dice) -> Terms {
    let mut terms = sale::event("plain", Door::Open, 0).terms;
    let rate = |fare, percent, conditions| FareRate { fare, percent, conditions };
    let under = |age| Conditions { under_age: Some(age), ..Conditions::default() };
    terms.fares = vec![
        rate(Fare::Infant, 0, under(INFANTS_UNDER)),
        rate(Fare::Child, 50, under(CHILDREN_UNDER)),
        rate(Fare::Senior, 70, Conditions { from_age: Some(SENIORS_FROM), ..Default::default() }),
        rate(Fare::Student, 75, Conditions { needs_card: true, ..Default::default() }),
    ];
    terms.booking.passing_seconds = dice.pick(&[0, 3600, 20 * 3600]);
    terms.booking.free_refund_seconds = dice.pick(&[None, Some(3600)]);
    let steps = vec![Step { until_seconds: 0, fee: Share(1000) }];
    terms.money.refund_fees = Some(Ladder { steps, round_to: Amount(1), least: Amount::ZERO });
    (terms.money.fee_per_order, terms.money.changes) = (Amount(dice.pick(&[0, 200])), 2);
    terms.money.late_review_seconds = dice.percent(20).then_some(900);
    terms
}

/// A tour of two shows, some goods, and an exam with three posts.
fn with_new_events(dice: &mut Dice, catalog: &Catalog, now: Time) -> Catalog {
    let (mut events, mut exams) = (catalog.events().to_vec(), catalog.exams().to_vec());
    let (round, starts) = (exams.len(), now.plus(DAY));
    let event = |id: String, terms: &Terms, classes| Event {
        terms: terms.clone(),
        starts,
        sale_closes: starts,
        classes,
        ..sale::event(&id, Door::Open, 0)
    };

    let mut tour = terms(dice);
    tour.booking.limit_group = Some(format!("tour{round}").into());
    tour.money.change_group = tour.booking.limit_group.clone();
    for night in ["a", "b"] {
        events.push(event(format!("show{round}{night}"), &tour, hall(dice, now)).into());
        if dice.percent(30) {
            tour.admission.door = Door::Draw { closes: Moment::At(now.plus(HOUR)), drand: false };
        }
    }

    let mut goods = terms(dice);
    goods.booking.is_delivered = true;
    let boxes = vec![class("parcel", dice.pick(&[0, 999, 999]), 0, Capacity::Counted(8))];
    events.push(event(format!("goods{round}"), &goods, boxes).into());

    let (exam, mut of_posts) = (exam(dice, round, starts), terms(dice));
    (of_posts.per_person, of_posts.booking.limit_group) = (1, Some(exam.id.clone()));
    for (number, capacity) in
        [Capacity::Counted(2), Capacity::Counted(4), Capacity::UNCAPPED].into_iter().enumerate()
    {
        let classes = vec![class("post", dice.pick(&[0, 600, 600]), 0, capacity)];
        let post = Some(Post { exam: exam.id.clone(), details: Vec::new() });
        let plain = event(format!("{}.{number}", exam.id), &of_posts, classes);
        events.push(Event { post, sale_closes: starts.plus(-8 * HOUR), ..plain }.into());
    }
    exams.push(exam.into());
    Catalog::new(events, catalog.timetables().to_vec()).with_exams(exams)
}

fn hall(dice: &mut Dice, now: Time) -> Vec<Class> {
    let mut classes = vec![
        class("early", 1000, 0, Capacity::Counted(6)),
        class("late", 1500, 0, Capacity::Counted(4)),
        class("stalls", 3000, 0, grid(&[], 1..3, "ABC")),
        class("box", 5000, 0, Capacity::Counted(3)),
        class("wheelchair", 1000, 0, Capacity::Counted(2)),
    ];
    let floor =
        Shared { id: "floor".into(), size: 5, classes: vec!["early".into(), "late".into()] };
    classes[..2].iter_mut().for_each(|class| class.bounds.shared.push(floor.clone()));
    for class in [0, 2] {
        let at = Some(Moment::At(now.plus(dice.within(HOUR..12 * HOUR))));
        classes[class].held_back.waves.push(Wave {
            id: "dearer".into(),
            size: 2,
            at,
            price: Some(Amount(3333)),
        });
    }
    classes[3].bounds.kept_for = Some(SPONSOR.into());
    classes[4].bounds.for_wheelchairs = true;
    classes
}

fn exam(dice: &mut Dice, round: usize, starts: Time) -> Exam {
    let review = Review { closes: starts.plus(-4 * HOUR), approves_the_rest: dice.percent(50) };
    Exam {
        id: format!("exam{round}").into(),
        name: "Exam".into(),
        zone: world::zone(),
        fields: Vec::new(),
        photo: None,
        review: dice.percent(75).then_some(review),
        corrections_close: starts.plus(-6 * HOUR),
        payment_closes: dice.percent(50).then_some(starts.plus(-2 * HOUR)),
        rechoosing_closes: starts.plus(-5 * HOUR),
        rooms: vec![ExamRoom {
            id: "gym".into(),
            name: "Gym".into(),
            site: String::new(),
            desks: 3,
        }],
        instructions: String::new(),
        columns: Vec::new(),
    }
}

pub fn is_running_out(catalog: &Catalog, now: Time) -> bool {
    catalog.events().iter().all(|event| event.starts < now.plus(HOUR))
}

/// With the name of what has changed.
pub fn revise(dice: &mut Dice, catalog: &Catalog, now: Time) -> (Catalog, &'static str) {
    if is_running_out(catalog, now) {
        return (with_new_events(dice, catalog, now), "new events");
    }
    let (mut events, mut timetables) = (catalog.events().to_vec(), catalog.timetables().to_vec());
    let case = if dice.percent(60) {
        revise_railway(dice, Arc::make_mut(&mut timetables[0]), now)
    } else {
        let index = events.len() - dice.pick(&[6, 6, 5, 5, 3, 2]);
        revise_event(dice, Arc::make_mut(&mut events[index]))
    };
    (Catalog::new(events, timetables).with_exams(catalog.exams().to_vec()), case)
}

fn revise_event(dice: &mut Dice, event: &mut Event) -> &'static str {
    let index = dice.pick(&[0, 1, 2, 2]) % event.classes.len();
    let class = &mut event.classes[index];
    match (dice.within(0..6), &mut class.capacity) {
        (0, _) => class.base_price = Amount(dice.within(0..4000)),
        (1, _) => event.starts = event.starts.plus(HOUR),
        (_, Capacity::Counted(size)) => {
            *size = dice.within(2..5);
            return "a smaller class";
        }
        (_, seats) => *seats = grid(&[], dice.pick(&[1..2, 2..3, 2..4, 1..3]), "ABC"),
    }
    "a dropped row"
}

/// Other coaches are for tomorrow alone, since nothing is taken from a train that is on its way.
fn revise_railway(dice: &mut Dice, railway: &mut Timetable, now: Time) -> &'static str {
    let (network, tomorrow) = (&mut railway.network, world::local_day(now).plus(1));
    let index = dice.pick(&[0, 0, 1]);
    let train = &mut network.trains[index];
    let mut classes = makeup(dice);
    let case = match dice.within(0..12) {
        0..2 => {
            classes[0].capacity = grid(dice.pick(&[&[1][..], &[2], &[2, 4]]), 1..2, "AB");
            "a dropped coach"
        }
        2 => {
            classes[1].capacity = Capacity::Counted(1);
            "a smaller class"
        }
        3 | 4 => {
            classes.remove(dice.within(0..2));
            "a dropped class"
        }
        5 | 6 if train.calls.len() > 3 => {
            let at = dice.within(1..train.calls.len() - 1);
            train.calls.remove(at);
            for trip in &mut train.trips {
                trip.access.remove(at);
            }
            return "a dropped stop";
        }
        5 | 6 => {
            *train = self::train(dice, &train.key);
            return "a new timetable";
        }
        7 => {
            let removed =
                if network.services[0].removed.is_empty() { vec![tomorrow] } else { Vec::new() };
            network.services.iter_mut().for_each(|service| service.removed = removed.clone());
            return "a dropped train";
        }
        8 | 9 => {
            let seconds = dice.pick(&[-1200, 600, 1200]);
            for call in &mut train.calls {
                call.arrives = call.arrives.saturating_add_signed(seconds);
                call.departs = call.departs.saturating_add_signed(seconds);
            }
            return "a retiming";
        }
        _ => "a whole train",
    };
    let day = Service { added: vec![tomorrow], ..Default::default() };
    train.dated.insert(0, (day, railway.makeups.len() as u32));
    railway.makeups.push(classes);
    case
}
