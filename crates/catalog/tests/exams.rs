//! Exams: their posts, deadlines and forms, and what applying one again changes.

use std::sync::Arc;

use onsale_catalog::{Bundle, Draft, compile, merge};
use onsale_engine::catalog::{Capacity, Catalog, FieldKind, PhotoRule};
use onsale_engine::values::Amount;

use crate::support::{HEAD, assert_says};

const POSTS: &str = "ID,Name,Capacity,Fee,Group,Office,Degree\n\
                     1,Clerk,,,,Tax,BA\n2,\"Senior\nauditor\",30.0,90,City,Audit,\n3,Guide,0,0,ｃｉｔｙ.,,MA\n";

fn bundle(keys: &str, posts: &str) -> Bundle {
    let exam =
        "[[exam]]\nid = 'gk'\nname = 'Exam'\nstarts = '2035-12-01T09:00'\nposts = 'posts.csv'";
    Bundle {
        name: "catalog.toml".into(),
        text: format!("{HEAD}{exam}\nfee = '60'\n{keys}"),
        files: [("posts.csv".to_owned(), posts.into())].into(),
    }
}

fn draft(keys: &str, posts: &str) -> Draft {
    compile(&bundle(keys, posts)).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn is_refused(bundle: Bundle, words: &[&str]) {
    assert_says(&compile(&bundle).expect_err("it compiled").to_string(), words);
}

fn details(catalog: &Catalog, offer: &str) -> Vec<String> {
    catalog.event(offer).unwrap().post.clone().unwrap().details
}

#[test]
fn each_post_is_an_event_for_one_person() {
    let draft = draft("", POSTS);
    assert_eq!(draft.exams[0].columns, ["Office", "Degree"]);
    let [clerk, auditor, guide] = &draft.events[..] else { panic!("{:?}", draft.events) };
    assert_eq!((&*auditor.id, &*auditor.name), ("gk.2", "Senior auditor"));
    assert_eq!(auditor.post.as_ref().unwrap().details, ["Audit", ""]);
    assert_eq!((clerk.terms.per_person, clerk.terms.max_attendees), (1, 1));
    let posts = [clerk, auditor, guide];
    assert_eq!(posts.map(|post| post.classes[0].base_price), [6000, 9000, 0].map(Amount));
    let capacities = [Capacity::UNCAPPED, Capacity::Counted(30), Capacity::Counted(0)];
    assert_eq!(posts.map(|post| post.classes[0].capacity.clone()), capacities);
    let groups = posts.map(|post| post.terms.booking.limit_group.as_deref().unwrap());
    assert_eq!(groups, ["gk", "gk/city", "gk/city"]);
}

#[test]
fn a_faulty_post_is_refused_with_its_line() {
    for (row, words) in [
        ("1.0,Twin,,", "line 3 (id): line 2 has the id `1` too"),
        ("a/b,Slash,,", "line 3 (id): cannot use `a/b`"),
        ("3.00110E+11,Rounded,,", "line 3 (id): the spreadsheet has shortened"),
        ("2,,,", "line 3 (name): the value is blank"),
        ("2,Many,1.000,", "line 3 (capacity): cannot use `1.000`"),
        ("2,Dear,,6.001", "line 3 (fee): cannot use `6.001`"),
        ("2,Clerk, senior,5,60", "line 3: the row has more values"),
    ] {
        is_refused(bundle("", &format!("id,name,capacity,fee\n1,Clerk,,\n{row}\n")), &[words]);
    }
    is_refused(bundle("", "id,name\n"), &["(posts): the file has no rows"]);
    let mut feeless = bundle("", POSTS);
    feeless.text = feeless.text.replace("fee = '60'", "");
    is_refused(feeless, &["line 2 (Fee): the post has no fee"]);
}

#[test]
fn ids_differ_from_those_of_events() {
    let event =
        "name = 'E'\nstarts = '2035-01-01T10:00'\nclass = [{id='a', price='1', capacity=1}]";
    for id in ["gk", "gk.1"] {
        let keys = format!("[[event]]\nid = '{id}'\n{event}");
        is_refused(bundle(&keys, POSTS), &[&format!("is called `{id}`")]);
    }
}

#[test]
fn deadlines_have_defaults_that_keep_their_order() {
    let plain = draft("sale_closes = '30d before'", POSTS);
    let (exam, post) = (&plain.exams[0], &plain.events[0]);
    assert_eq!(post.sale_closes.0, post.starts.0 - 30 * 86_400);
    assert_eq!((exam.corrections_close, exam.rechoosing_closes), (post.sale_closes, post.starts));
    assert_eq!((exam.review, exam.payment_closes, post.terms.hold_seconds), (None, None, 600));

    let reviewed = draft("review_closes = '2035-11-01T18:00'\nunreviewed = 'reject'", POSTS);
    let (exam, post) = (&reviewed.exams[0], &reviewed.events[0]);
    let review = exam.review.unwrap();
    assert_eq!([post.sale_closes, exam.corrections_close], [review.closes; 2]);
    assert_eq!((review.approves_the_rest, post.terms.hold_seconds), (false, 2 * 86_400));
}

#[test]
fn deadlines_out_of_order_are_refused() {
    for (first, then) in [
        ("sale_opens", "sale_closes"),
        ("sale_closes", "corrections_close"),
        ("sale_closes", "payment_closes"),
        ("sale_closes", "rechoosing_closes"),
        ("corrections_close", "review_closes"),
        ("review_closes", "payment_closes"),
    ] {
        let keys = format!("{first} = '2035-11-02T10:00'\n{then} = '2035-11-01T10:00'");
        is_refused(bundle(&keys, POSTS), &[&format!("({then})"), first]);
    }
    is_refused(bundle("payment_closes = '2035-12-02T10:00'", POSTS), &["no later than starts"]);
}

#[test]
fn questions_and_the_photo_rule_are_read() {
    let keys = "photo = { max_kb = 50, smallest = '295×413' }\n\
                question = [{ id = 'a', choices = ['x', 'y'] }, { id = 'b', max_chars = 9 },\n\
                { id = 'c', type = 'yes_no', required = false }]";
    let exam = draft(keys, POSTS).exams.remove(0);
    let rule = PhotoRule { most_bytes: 51_200, smallest: (295, 413), largest: (20_000, 20_000) };
    assert_eq!(exam.photo, Some(rule));
    let fields: Vec<_> = exam.fields.into_iter().map(|f| (f.kind, f.is_required)).collect();
    let (choice, text) = (vec!["x".into(), "y".into()], FieldKind::Text { most_chars: 9 });
    assert_eq!(
        fields,
        [(FieldKind::Choice(choice), true), (text, true), (FieldKind::YesNo, false)]
    );
}

#[test]
fn keys_that_cannot_work_are_refused() {
    for (keys, words) in [
        ("per_person = 2", "give posts a `group`"),
        ("limit_group = 'x'", "this key is for events"),
        ("delivery = true", "not for exams"),
        ("unreviewed = 'reject'", "add `review_closes`"),
        ("photo = { smallest = '9x9', largest = '8x90' }", "no photo fits"),
        ("photo = { max_kb = 2049 }", "from 1 to 2,048"),
        ("question = [{ id = 'a' }, { id = 'a' }]", "another question"),
        ("question = [{ id = 'a', type = 'choice' }]", "add `choices`"),
        ("question = [{ id = 'a', choices = ['x', 'x'] }]", "listed twice"),
        ("question = [{ id = 'a', type = 'date', max_chars = 5 }]", "for type = \"text\""),
    ] {
        is_refused(bundle(keys, POSTS), &["line 9", words]);
    }
}

#[test]
fn rooms_are_read_in_order() {
    let with_rooms = |rows| with_rooms("", rows);
    let exam = compile(&with_rooms("b;East;30\na;;5\n")).unwrap().exams.remove(0);
    let rooms: Vec<_> = exam.rooms.iter().map(|r| (&*r.name, &*r.site, r.desks)).collect();
    assert_eq!(rooms, [("b", "East", 30), ("a", "", 5)]);
    is_refused(with_rooms("a;;0\n"), &["rooms.csv line 2 (desks)"]);
    is_refused(with_rooms("a;;1\na;;1\n"), &["line 3 (id): line 2 has"]);
}

#[test]
fn twenty_thousand_posts_are_one_change() {
    let posts = |count: u32| {
        (1..=count).fold("id,name\n".to_owned(), |text, id| text + &format!("{id},Post {id}\n"))
    };
    let (first, changes) = merge(&Catalog::default(), draft("", &posts(20_000)));
    assert_eq!((changes.len(), changes[0].kind, changes[0].created), (1, "exam", true));
    assert_says(&changes[0].details.join("\n"), &["20,000 posts, 20,000 uncapped"]);

    let (same, changes) = merge(&first, draft("", &posts(20_000)));
    assert!(changes.is_empty() && Arc::ptr_eq(&same.events()[7], &first.events()[7]));

    let (_, changes) = merge(&first, draft("hold = '1h'", &posts(20_002)));
    let lines = ["2 posts added", "20,000 posts changed", "20,000 posts: hold 10m -> 1h"];
    assert_eq!((changes.len(), &changes[0].details), (1, &lines.map(String::from).to_vec()));
}

#[test]
fn posts_that_a_file_lacks_stay_with_their_details_under_the_right_columns() {
    let first = merge(&Catalog::default(), draft("", POSTS)).0;
    let shorter = || draft("", "id,name,Town,Degree\n1,Clerk,Wuhan,BA\n");
    let (second, changes) = merge(&first, shorter());
    assert_says(&changes[0].details.join("\n"), &["2 posts not in the file", "gk.2, gk.3"]);
    assert_eq!(second.exam("gk").unwrap().columns, ["Town", "Degree", "Office"]);
    assert_eq!(details(&second, "gk.1"), ["Wuhan", "BA", ""]);
    assert_eq!(details(&second, "gk.2"), ["", "", "Audit"]);
    assert_eq!(details(&second, "gk.3"), ["", "MA", ""]);
    assert_eq!(merge(&second, shorter()).0.encode(), second.encode());
}

#[test]
fn an_exam_outlives_a_file_without_it_and_reports_its_own_changes() {
    let first = merge(&Catalog::default(), draft("question = [{ id = 'a' }]", POSTS)).0;
    let empty = compile(&Bundle { text: HEAD.into(), ..Bundle::default() }).unwrap();
    assert_eq!(merge(&first, empty).0.exams(), first.exams());
    let keys = "question = [{ id = 'a', required = false }]";
    let (_, changes) = merge(&first, draft(keys, &POSTS.replace("30.0", "")));
    let lines = ["questions changed", "1 post changed", "gk.2: capacity 30 -> uncapped"];
    assert_eq!(changes[0].details, lines);
}

fn with_rooms(keys: &str, rows: &str) -> Bundle {
    let mut bundle = bundle(&format!("rooms = 'rooms.csv'\n{keys}"), POSTS);
    bundle.files.insert("rooms.csv".into(), format!("id;site;desks\n{rows}").into());
    bundle
}

#[test]
fn a_total_is_skipped_if_it_is_the_sum_and_refused_if_not() {
    for rows in [
        "a;;30\nb;;5\nTotal;;35\n",
        "合 计;;35.0\na;;30\nb;;5\n",
        "a;;30\n;小计;30\nb;;5\n;小计;5\n总计：;;35\n",
    ] {
        let exam = compile(&with_rooms("", rows)).unwrap().exams.remove(0);
        assert_eq!(Vec::from_iter(exam.rooms.iter().map(|room| &*room.id)), ["a", "b"]);
    }
    is_refused(with_rooms("", "a;;30\nTotal;;35\n"), &["rooms.csv line 3", "not the sum"]);
    let posts = "id,name,capacity,Vacancies\n1,Clerk,,2\n2,Total quality lead,9,3\n";
    for total in ["Total,,9,", ",合计,,5"] {
        assert_eq!(draft("", &format!("{posts}{total}\n")).events.len(), 2);
    }
    for total in ["Total,All,8,5", "3,Total,,"] {
        is_refused(bundle("", &format!("{posts}{total}\n")), &["line 4", "not the sum"]);
    }
    is_refused(bundle("", "id,name,capacity\nTotal,All,0\n"), &["line 2", "not the sum"]);
}

#[test]
fn a_heading_may_have_a_remark_and_one_in_doubt_is_refused() {
    let read =
        draft("", "id,name,Capacity (max),Fee（CNY）,招考人数,Name (local)\n1,Clerk,7,90,2,x\n");
    let class = &read.events[0].classes[0];
    assert_eq!((&class.capacity, class.base_price), (&Capacity::Counted(7), Amount(9000)));
    assert_eq!(read.exams[0].columns, ["招考人数", "Name (local)"]);
    for (headings, words) in [
        ("招考人数,x", "`招考人数` may or may not be the `capacity`"),
        ("Max capacity,x", "may not be the `capacity`"),
        ("Exam fee,x", "may not be the `fee`"),
        ("Fee (full),Fee (reduced)", "both `Fee (full)` and `Fee (reduced)`"),
        ("Fee (USD),x", "headed USD"),
    ] {
        is_refused(
            bundle("", &format!("id,name,{headings}\n1,Clerk,7,9\n")),
            &["posts.csv", words],
        );
    }
}

#[test]
fn a_post_that_a_file_lacks_follows_the_exam_and_is_no_change_by_itself() {
    let first = merge(&Catalog::default(), draft("", POSTS)).0;
    let postponed = || {
        let mut bundle = bundle("hold = '1h'", "id,name,Office,Degree\n1,Clerk,Tax,BA\n");
        bundle.text = bundle.text.replace("2035-12-01", "2035-12-08");
        compile(&bundle).unwrap()
    };
    let (second, changes) = merge(&first, postponed());
    assert_says(&changes[0].details.join("\n"), &["3 posts: starts", "2 posts not in the file"]);
    let [old, new] = [&first, &second].map(|catalog| catalog.event("gk.2").unwrap());
    assert_eq!([new.starts.0, new.sale_closes.0], [old.starts.0 + 7 * 86_400; 2]);
    assert_eq!((new.terms.hold_seconds, &new.classes), (3600, &old.classes));
    assert_eq!(new.terms.booking.limit_group.as_deref(), Some("gk/city"));
    assert_eq!(merge(&second, postponed()).1, []);
}

#[test]
fn a_change_names_the_rooms_and_says_whom_an_earlier_payment_deadline_spares() {
    let read = |day: u8, rows: &str| {
        let keys =
            format!("sale_closes = '2035-10-01T10:00'\npayment_closes = '2035-11-{day}T10:00'");
        compile(&with_rooms(&keys, rows)).unwrap()
    };
    let rooms = "a;East;30\nb;;5\n";
    let first = merge(&Catalog::default(), read(20, rooms)).0;
    let lines = |day, rows| merge(&first, read(day, rows)).1.remove(0).details;
    let moved = [
        "rooms added: c",
        "rooms removed: b",
        "room a: site \"East\" -> \"West\"",
        "room a: desks 30 -> 25",
    ];
    assert_eq!(lines(20, "a;West;25\nc;;10\n"), moved);
    assert_eq!(lines(20, "b;;5\na;East;30\n"), ["rooms are filled in another order"]);
    assert_says(&lines(19, rooms)[1], &["already approved keep"]);
    assert_eq!(lines(21, rooms).len(), 1);
}
