//! An application from its form to its fee.

use super::*;

#[test]
fn an_application_is_received_corrected_approved_and_paid() {
    let server = examining(&Site::new(), REVIEW);
    let form = application("tax").with("/answers/school", " Fudan ");
    let order = server.order(&form).is(201);
    assert_eq!([&order["status"], &order["total"]], ["submitted", "60.00"]);
    assert_eq!(tally(&server, "tax"), [1, 0, 0]);
    assert_eq!(server.try_confirm(&order).status, 409);
    let answers = &server.refresh(&order)["application"]["answers"];
    assert_eq!(*answers, json!({"degree": "master", "school": "Fudan"}));

    let changes = json!({"name": "Li Wen", "answers": {"school": ""}});
    correct(&server.with_secret("a-strangers-guess"), &order, changes.clone()).is(404);
    assert_invalid(correct(&server, &order, json!({"answers": {"degree": ""}})), "answers.degree");
    for _ in 0..2 {
        let corrected = correct(&server, &order, changes.clone()).is(200);
        assert_eq!(corrected["application"]["answers"], json!({"degree": "master"}));
        assert_eq!(corrected["application"]["corrections"], 1);
    }
    let server = server.crash_and_restart();
    assert_eq!(server.find("Li Wen", form.document()).is(200).list("orders").len(), 1);
    server.find("Li Wei", form.document()).is(404);

    server.advance(7 * DAY);
    assert_eq!(server.status(&order), "held");
    assert_eq!(tally(&server, "tax"), [1, 1, 0]);
    correct(&server, &order, json!({"name": "Li Na"})).refused(409, "wrong_stage");
    assert_eq!(server.pay(&order).standing(), ["paid", "60.00", "0.00"]);
    assert_eq!(tally(&server, "tax"), [1, 1, 1]);
    server.passes_audit();
}

#[test]
fn a_problem_names_the_answer_and_a_new_question_refuses_no_resend() {
    let server = examining(&Site::new(), "");
    let form = Form(application("tax").dated(server.now()));
    for (answers, field) in [
        (json!({}), "answers.degree"),
        (json!({"degree": "doctor"}), "answers.degree"),
        (json!({"degree": 3}), "answers.degree"),
        (json!({"degree": "master", "school": "x".repeat(21)}), "answers.school"),
        (json!({"degree": "master", "height": "180"}), "answers.height"),
    ] {
        assert_invalid(server.order(&form.with("/answers", answers)), field);
    }
    let order = server.hold(&form);
    server.order(&form.with("/answers/degree", "bachelor")).refused(409, "form_reused");

    let more = "[[exam.question]]\nid = 'member'\ntype = 'yes_no'\n";
    server.apply(&format!("{}{more}{}", catalog(""), event(GALA, "", "capacity = 1"))).succeeds();
    assert_eq!(server.order(&form).is(200).id(), order.id());
    assert_invalid(server.order(&application("tax")), "answers.member");
    assert_invalid(server.order(&Form::new(GALA).with("/answers", json!({"a": "b"}))), "answers");
    let ticket = server.hold(&Form::new(GALA));
    correct(&server, &ticket, json!({"name": "Li Na"})).refused(409, "not_an_application");
    server.passes_audit();
}

#[test]
fn a_person_has_one_live_application_in_each_group() {
    let server = examining(&Site::new(), REVIEW);
    let first = server.order(&application("tax").for_mei()).is(201);
    for post in ["tax", "port"] {
        let second = server.order(&application(post).for_mei());
        assert_mentions(&second.body, &["`replaces`"]);
        second.refused(409, "person_limit");
    }
    server.order(&application("aide").for_mei()).is(201);
    server.cancel(&first).is(200);
    server.order(&application("port").for_mei()).is(201);
    assert_eq!([tally(&server, "tax"), tally(&server, "port")], [[0, 0, 0], [1, 0, 0]]);
    server.passes_audit();
}

#[test]
fn a_capped_post_fills_up_while_an_uncapped_and_a_free_one_take_everybody() {
    let server = examining(&Site::new().exempt(), "");
    let mut statuses = at_once(6, |_| server.order(&application("port")).status);
    statuses.sort();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409]);
    server.order(&application("port")).refused(409, "sold_out");
    at_once(6, |_| server.hold(&application("tax")));
    let free = server.order(&application("aide")).is(201);
    assert_eq!(free.standing(), ["paid", "0.00", "0.00"]);
    let tallies = ["port", "tax", "aide"].map(|post| tally(&server, post));
    assert_eq!(tallies, [[1, 1, 0], [6, 6, 0], [1, 1, 1]]);
    server.passes_audit();
}

#[test]
fn each_stage_ends_at_its_deadline() {
    let server = examining(&Site::new(), REVIEW);
    let exam = server.get("/v1/exams/civil").is(200);
    let stages = ["sale_closes", "corrections_close", "review_closes", "payment_closes"];
    let days = ["04", "06", "08", "10"].map(|day| format!("2030-03-{day}T06:00:00+08:00"));
    assert_eq!(stages.map(|stage| text(&exam[stage]).to_owned()), days);
    let [order, free] = ["tax", "aide"].map(|post| server.order(&application(post)).is(201));

    server.advance(3 * DAY);
    server.order(&application("tax")).refused(409, "not_on_sale");
    assert_eq!(server.get("/v1/exams/civil")["on_sale"], false);
    correct(&server, &order, json!({"name": "Li Na"})).is(200);
    server.advance(2 * DAY);
    correct(&server, &order, json!({"name": "Li Wen"})).refused(409, "too_late");
    server.advance(2 * DAY);
    assert_eq!([server.status(&order), server.status(&free)], ["held", "paid"]);
    server.advance(2 * DAY - HOUR);
    assert_eq!(server.status(&order), "held");
    server.advance(2 * HOUR);
    assert_eq!(server.status(&order), "expired");
    assert_eq!(tally(&server, "tax"), [0, 0, 0]);
    server.passes_audit();
}

#[test]
fn what_nobody_reviews_can_be_rejected() {
    let server = examining(&Site::new(), &format!("{REVIEW}unreviewed = 'reject'"));
    let order = server.order(&application("port")).is(201);
    server.advance(7 * DAY);
    assert_eq!(server.refresh(&order).ending(), ["rejected", "not_reviewed"]);
    assert_eq!(tally(&server, "port"), [0, 0, 0]);
    server.passes_audit();
}

#[test]
fn only_staff_change_a_name_that_was_verified() {
    let (server, form) = (examining(&Site::new(), "check_identity = true"), application("aide"));
    let token = server.verify_identity(&form, None).is(200)["identity_token"].clone();
    let order = server.order(&form.with("/attendees/0/identity_token", token)).is(201);
    assert_invalid(correct(&server, &order, json!({"name": "Li Na"})), "name");
    correct(&server, &order, json!({"name": "Li Wei", "answers": {"school": "Fudan"}})).is(200);
    correct(&server.staff(), &order, json!({"name": "Li Na"})).is(200);
    server.find("Li Na", form.document()).is(200);
}

#[test]
fn no_waitlist_or_change_leads_to_a_post_past_its_questions() {
    let server = examining(&Site::new(), "");
    server.apply(&gala_catalog("", "capacity = 1")).succeeds();
    let (ticket, post) =
        (server.buy(&Form::new(GALA)), json!({"offer": "civil.tax", "class": "post"}));
    let waiting = Form::new(GALA).with("/waitlist", json!({"method": "test", "options": [post]}));
    server.order(&waiting).refused(409, "change_not_open");
    server
        .post(&format!("/v1/orders/{}/change", ticket.id()), &post)
        .refused(409, "not_interchangeable");
    assert_eq!(tally(&server, "tax"), [0, 0, 0]);
}

#[test]
fn the_example_takes_an_application_from_its_photo_to_its_fee() {
    let server = Site::new().start();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/exam/catalog.toml");
    server.run(&["apply", example]).succeeds();
    let exam = server.get("/v1/exams/service").is(200);
    let post = &server.get("/v1/exams/service/posts?q=审计").is(200)["posts"][0];
    let photo = server.send(Method::POST, "/v1/exams/service/photos", png(295, 413, "")).is(201);
    let answers = json!({"degree": exam["questions"][0]["choices"][1], "subject": "会计",
        "graduated": "2029-06-30", "experience": "0.5", "relocate": "no"});
    let form = Form::new(text(&post["offer"])).with("/class", text(&post["class"]));
    let form = form.with("/answers", answers).with("/photo", photo["photo"].clone());
    let order = server.order(&form).is(201);
    let approval = json!({"verdict": "approve"});
    server.staff().post(&format!("/v1/orders/{}/review", order.id()), &approval).is(200);
    assert_eq!(server.pay(&order).standing(), ["paid", "60.00", "0.00"]);
    server.passes_audit();
}
