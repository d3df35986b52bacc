//! Listing, exporting and judging applications.

use super::*;

#[test]
fn a_reviewer_returns_an_application_and_cannot_approve_it_unread() {
    let server = examining(&Site::new(), REVIEW);
    let order = server.order(&application("tax")).is(201);
    let path = format!("/v1/orders/{}/review", order.id());
    server.post(&path, &json!({"verdict": "approve"})).refused(401, "unauthorized");
    for (verdict, field) in [
        (json!({"verdict": "maybe"}), "verdict"),
        (json!({"verdict": "return", "reason": " "}), "reason"),
        (json!({"verdict": "reject", "reason": "长".repeat(501)}), "reason"),
        (json!({"verdict": "reject", "reason": "No", "waive_fee": true}), "waive_fee"),
    ] {
        assert_invalid(review(&server, &order, verdict), field);
    }

    review(&server, &order, json!({"verdict": "return", "reason": "请填写学校"})).is(200);
    let server = server.crash_and_restart();
    let returned = server.refresh(&order);
    assert_eq!(
        [&returned["status"], &returned["application"]["reason"]],
        ["returned", "请填写学校"]
    );
    correct(&server, &order, json!({"answers": {"degree": "master", "school": "Fudan"}})).is(200);
    let approval = |read: u8| json!({"verdict": "approve", "corrections": read});
    review(&server, &order, approval(0)).refused(409, "corrected");
    assert_eq!(review(&server, &order, approval(1)).is(200)["status"], "held");
    assert_eq!(server.pay(&order).standing(), ["paid", "60.00", "0.00"]);

    review(&server, &order, json!({"verdict": "return", "reason": "x"}))
        .refused(409, "wrong_stage");
    let rejected = review(&server, &order, json!({"verdict": "reject", "reason": "Forged"}));
    assert_eq!(rejected.is(200).standing(), ["rejected", "60.00", "60.00"]);
    server.passes_audit();
}

#[test]
fn applications_are_listed_in_pages_and_exported_with_their_answers_as_text() {
    let server = examining(&Site::new(), REVIEW);
    server.apply(&gala_catalog("", "capacity = 1")).succeeds();
    server.buy(&Form::new(GALA));
    let formula = application("tax").with("/answers/school", "=1+1,\"x\"");
    let forms = [formula, application("aide"), application("tax"), application("tax")];
    let orders = forms.map(|form| server.order(&form).is(201));
    approve(&server, &orders[2]);

    let list = |query: &str| server.staff().get(&format!("/v1/exams/civil/applications?{query}"));
    let ids =
        |page: &Reply| Vec::from_iter(page.list("applications").iter().map(|a| a["order"].clone()));
    let first = list("limit=2&post=tax").is(200);
    assert_eq!(ids(&first), [orders[0].id(), orders[2].id()]);
    let second = list(&format!("limit=2&post=civil.tax&after={}", text(&first["next"]))).is(200);
    assert_eq!((ids(&second), &second["next"]), (vec![json!(orders[3].id())], &json!(null)));
    assert_eq!(ids(&list("status=held,paid").is(200)), [orders[2].id()]);
    for (query, field) in [
        ("status=new", "status"),
        ("post=gala", "post"),
        ("limit=0", "limit"),
        ("after=x", "after"),
    ] {
        assert_invalid(list(query), field);
    }
    server.staff().get("/v1/exams/gala/applications").refused(404, "unknown_exam");

    let rows = exported(&server, &["--status", "submitted"]);
    let cells = ["post_name", "answer.degree", "answer.school"].map(|column| &rows[0][column]);
    assert_eq!(
        (rows.len(), cells.map(String::as_str)),
        (3, ["Tax officer", "master", "'=1+1,\"x\""])
    );
    server.passes_audit();
}

#[test]
fn a_workbook_of_verdicts_gets_a_result_for_each_row() {
    let server = examining(&Site::new(), REVIEW);
    server.apply(&gala_catalog("", "capacity = 1")).succeeds();
    let stranger = server.buy(&Form::new(GALA));
    let all = [(); 7].map(|()| server.order(&application("tax")).is(201));
    approve(&server, &all[2]);
    server.pay(&all[2]);
    correct(&server, &all[3], json!({"answers": {"degree": "bachelor"}})).is(200);
    let rows = [
        ["Order", "Verdict", "Reason", "Waive fee", "Corrections"],
        [all[0].id(), "Approve", "", "0.0", "0.0"],
        [all[1].id(), "通过", "", "是", ""],
        [all[2].id(), "reject", "学历不符", "", ""],
        [all[3].id(), "approve", "", "", "0.0"],
        [all[4].id(), "return", "", "", ""],
        [all[5].id(), "", "", "", ""],
        [all[6].id(), "approve", "", "", ""],
        [all[6].id(), "reject", "Twice", "", ""],
        [stranger.id(), "reject", "Not ours", "", ""],
    ];
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
    server.site.write("verdicts.xlsx", book.save_to_buffer().unwrap());
    for _ in ["first", "again"] {
        let run = server.run(&["exam", "review", "civil", "verdicts.xlsx"]);
        let results = table(run.printed());
        let results = results.iter().map(|r| format!("{} {}{}", r["line"], r["status"], r["code"]));
        let expected = "2 held, 3 paid, 4 rejected, 5 corrected, 6 invalid_form, 8 invalid_form, \
                        9 invalid_form, 10 unknown_order";
        assert_eq!(Vec::from_iter(results).join(", "), expected);
        run.fails(&["taken: 3", "without one: 1", "refused: 5"]);
    }
    assert_eq!(server.refresh(&all[1])["application"]["fee_waived"], true);
    let rejected = server.refresh(&all[2]);
    assert_eq!([&rejected["refunded"], &rejected["application"]["reason"]], ["60.00", "学历不符"]);
    assert_eq!([server.status(&all[6]), server.status(&stranger)], ["submitted", "paid"]);

    server.site.write("names.csv", "order,name\n1,Li\n");
    server.run(&["exam", "review", "civil", "names.csv"]).fails(&["verdict"]);
    server.passes_audit();
}

#[test]
fn an_export_of_several_slices_comes_back_with_verdicts_and_all_get_desks() {
    let site = Site::new().exempt();
    site.write("rooms.csv", "id,name,site,desks\nhall,Hall,Campus,600\n");
    let server = examining(&site, &format!("{REVIEW}{ROOMS}"));
    at_once(8, |_| (0..65).for_each(|_| drop(server.order(&application("aide")).is(201))));
    let export = server.run(&["exam", "applications", "civil", "--bom"]).succeeds();
    site.write("verdicts.csv", export.replace(",submitted,,", ",submitted,approve,"));
    let results = table(&server.run(&["exam", "review", "civil", "verdicts.csv"]).succeeds());
    assert_eq!(results.iter().filter(|row| row["status"] == "paid").count(), 520);

    assert_mentions(&server.run(&["exam", "assign", "civil"]).succeeds(), &["assigned: 520"]);
    let mut desks =
        Vec::from_iter(exported(&server, &[]).iter().map(|r| r["desk"].parse::<u16>().unwrap()));
    let rises = desks.windows(2).filter(|pair| pair[0] < pair[1]).count();
    assert!((200..320).contains(&rises), "the desks follow the applications' order: {rises}");
    desks.sort_unstable();
    assert_eq!(desks, Vec::from_iter(1..=520));
    let sheets = server.run(&["exam", "sheets", "civil"]).succeeds();
    assert_mentions(&sheets, &["18/18", "Expected: 520"]);
    server.passes_audit();
}

#[test]
fn an_approval_restores_what_ended_unpaid_if_its_place_is_free() {
    let server = examining(&Site::new(), REVIEW);
    let reject =
        |order| review(&server, order, json!({"verdict": "reject", "reason": "No"})).is(200);
    let restore = |order| review(&server, order, json!({"verdict": "approve"}));
    let first = server.order(&application("port")).is(201);
    reject(&first);
    let second = server.order(&application("port")).is(201);
    restore(&first).is(409);
    server.pay(&approve(&server, &second));
    reject(&second);
    restore(&second).refused(409, "wrong_stage");
    assert_eq!(approve(&server, &first)["status"], "held");

    server.advance(10 * DAY);
    wait_until("it has expired", || server.status(&first) == "expired");
    assert_eq!(server.pay(&approve(&server, &first)).standing(), ["paid", "80.00", "0.00"]);
    assert_eq!(tally(&server, "port"), [1, 1, 1]);
    server.passes_audit();
}

#[test]
fn an_earlier_payment_deadline_holds_only_for_later_approvals() {
    let server = examining(&Site::new(), REVIEW);
    let [before, after] = [(); 2].map(|()| server.order(&application("tax")).is(201));
    approve(&server, &before);
    let applied = server.apply(&catalog(&REVIEW.replace("03-10", "03-08"))).succeeds();
    assert_mentions(&applied, &["already approved keep"]);
    approve(&server, &after);
    server.advance(8 * DAY);
    wait_until("it has expired", || server.status(&after) == "expired");
    assert_eq!(server.pay(&before)["status"], "paid");
}
