//! What applicants read before they apply.

use super::*;

#[track_caller]
fn found(server: &Server, query: &str) -> Vec<String> {
    let page = server.get(&format!("/v1/exams/civil/posts?{query}")).is(200);
    page.list("posts").iter().map(|post| text(&post["offer"]).replace("civil.", "")).collect()
}

#[test]
fn an_exam_shows_its_questions_and_its_posts_can_be_searched() {
    let server = examining(&Site::new(), PHOTO);
    let exam = server.get("/v1/exams/civil").is(200);
    let rule = json!({"max_bytes": 65536, "smallest": [295, 413], "largest": [600, 800]});
    assert_eq!(exam["photo"], rule);
    assert_eq!(exam["questions"][0]["choices"], json!(["bachelor", "master"]));
    let school = json!({"id": "school", "label": "school", "type": "text", "choices": null,
        "max_chars": 20, "required": false});
    assert_eq!(exam["questions"][1], school);
    server.get("/v1/exams/other").is(404);
    server.get("/v1/exams/other/posts").is(404);

    let port = server.get("/v1/exams/civil/posts?q=INSPECT").is(200);
    let expected = json!({"offer": "civil.port", "class": "post", "name": "Port inspector",
        "fee": "80.00", "capacity": 1, "available": 1, "called_off": false, "applications": 0,
        "approved": 0, "paid": 0, "details": {"City": "Ürümqi"}});
    assert_eq!(port["posts"], json!([expected]));
    assert_eq!(server.get("/v1/exams/civil/posts?q=tax")["posts"][0]["capacity"], Value::Null);
    assert_eq!(found(&server, "q=北京"), ["tax", "aide"]);
    assert_eq!(found(&server, "q=北京+village"), ["aide"]);
    assert_eq!(found(&server, "q=ürüm"), ["port"]);
    assert_eq!(found(&server, "q=civil"), [""; 0]);
    assert_invalid(server.get("/v1/exams/civil/posts?after=civil.none"), "after");
}

#[test]
fn the_pages_of_twenty_thousand_posts_have_each_once() {
    let site = Site::new().exempt();
    let rows = (0..20_000).map(|n| format!("p{n},Clerk {n},{}\n", ["North", "South"][n % 2]));
    site.write("posts.csv", format!("id,name,Region\n{}", rows.collect::<String>()));
    let server = site.selling(&catalog(""));
    assert_eq!(found(&server, "q=clerk+19999"), ["p19999"]);
    let (mut offers, mut after) = (Vec::new(), Some(String::new()));
    while let Some(last) = after {
        let page = server.get(&format!("/v1/exams/civil/posts?q=south&after={last}")).is(200);
        assert_eq!(page.list("posts").len(), 100);
        offers.extend(page.list("posts").iter().map(|post| text(&post["offer"]).to_owned()));
        after = page["next"].as_str().map(str::to_owned);
    }
    assert!(offers.into_iter().eq((1..20_000).step_by(2).map(|n| format!("civil.p{n}"))));
}
