//! Photos from their upload to their deletion.

use onsale_testbed::Postgres;

use super::*;

const MARK: &str = "the-applicants-own-face";

fn jpeg(width: u16, height: u16) -> Vec<u8> {
    let head = b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\xff\xc0\0\x0b\x08";
    [head, &height.to_be_bytes()[..], &width.to_be_bytes(), b"\x01\x01\x11\0\xff\xd9"].concat()
}

#[track_caller]
fn token(client: &Client, file: &[u8]) -> Value {
    upload(client, file).is(201)["photo"].clone()
}

#[track_caller]
fn apply_with(client: &Client, file: &[u8]) -> Reply {
    client.order(&application("tax").with("/photo", token(client, file))).is(201)
}

fn photo(client: &Client, order: &Reply) -> Reply {
    client.get(&format!("/v1/orders/{}/photo", order.id()))
}

#[track_caller]
fn assert_shows(client: &Client, order: &Reply, file: &[u8]) {
    assert_eq!(photo(client, order).is(200).body, String::from_utf8_lossy(file));
}

#[test]
fn a_photo_is_sealed_survives_a_crash_and_is_shown_to_its_holder_and_staff() {
    let (server, file) =
        (examining(&Site::new(), &format!("{PHOTO}{REVIEW}")), png(295, 413, MARK));
    assert_invalid(server.order(&application("tax")), "photo");
    let form = application("tax").with("/photo", token(&server, &file));
    let server = server.crash_and_restart();
    let order = server.order(&form).is(201);
    assert_shows(&server, &order, &file);
    assert_eq!(photo(&server.staff(), &order).is(200).headers["content-type"], "image/png");
    photo(&server.with_secret("a-strangers-guess"), &order).is(404);
    photo(&server.anonymous(), &order).is(404);
    let stored = String::from_utf8_lossy(&server.site.stored_bytes()).into_owned();
    let in_hex: String = MARK.bytes().map(|byte| format!("{byte:02x}")).collect();
    assert!(!stored.contains(MARK) && !stored.contains(&in_hex));

    correct(&server, &order, json!({"name": "Li Na"})).is(200);
    assert_shows(&server, &order, &file);
    correct(&server, &order, json!({"photo": token(&server, &jpeg(600, 800))})).is(200);
    assert_shows(&server, &order, &jpeg(600, 800));
    assert_eq!(photo(&server, &order).headers["content-type"], "image/jpeg");
    server.passes_audit();
}

#[test]
fn only_a_jpeg_or_png_of_the_right_size_is_taken() {
    let server = examining(&Site::new(), PHOTO);
    let gif = b"GIF89a\x2c\x01\xa4\x01\0\0\0\0\0\0".to_vec();
    let cut_short = jpeg(300, 420)[..24].to_vec();
    let misfits = [png(294, 413, ""), png(295, 801, ""), png(u32::MAX, 500, ""), jpeg(413, 295)];
    for file in misfits.into_iter().chain([gif, cut_short, b"<svg/>".to_vec(), Vec::new()]) {
        assert_invalid(upload(&server, &file), "photo");
    }
    let mut largest = png(600, 800, "");
    largest.resize(64 << 10, 0);
    token(&server, &largest);
    largest.push(0);
    upload(&server, &largest).refused(413, "too_large");
    assert_invalid(server.order(&application("tax").with("/photo", "made-up")), "photo");
}

#[test]
fn an_upload_is_for_one_exam_and_half_a_day_but_a_resend_outlasts_it() {
    let server = examining(&Site::new(), PHOTO);
    let other = catalog("").replace("'civil'", "'other'");
    server.apply(&format!("{other}{}", event(GALA, "", "capacity = 1"))).succeeds();
    let file = png(300, 420, "");
    assert_invalid(server.send(Method::POST, "/v1/exams/other/photos", file.clone()), "photo");
    let form = application("aide").with("/photo", token(&server, &file));
    assert_invalid(server.order(&form.with("/offer", "other.aide")), "photo");
    assert_invalid(server.order(&Form::new(GALA).with("/photo", form.0["photo"].clone())), "photo");
    photo(&server, &server.hold(&Form::new(GALA))).refused(404, "no_photo");

    let order = server.order(&form).is(201);
    server.advance(12 * HOUR);
    assert_eq!(server.order(&form).is(200).id(), order.id());
    assert_invalid(server.order(&form.again().for_people(1)), "photo");
    server.passes_audit();
}

#[test]
fn uploads_wait_for_the_opening_and_are_limited_for_each_network() {
    let server = examining(&Site::new(), &format!("{PHOTO}sale_opens = '2030-03-01T08:00'"));
    let file = png(300, 420, "");
    let early = upload(&server, &file).refused(409, "not_on_sale");
    assert_mentions(&early.body, &["2030-03-01T08:00:00+08:00"]);
    server.advance_to("08:00");
    let refusal = (0..400).map(|_| upload(&server, b"junk")).find(|reply| reply.status != 422);
    let refusal = refusal.unwrap().limited("photos");
    token(&server.at("127.0.1.2"), &file);
    token(&server.institution("school"), &file);
    server.advance(refusal.retry_seconds());
    token(&server, &file);
}

#[test]
fn a_photo_that_cannot_be_stored_gets_no_token() {
    let (server, file) = (examining(&Site::new(), PHOTO), png(300, 420, ""));
    server.site.wear_out("photos");
    upload(&server, &file).refused(503, "overloaded");
    server.site.mend("photos");
    assert_shows(&server, &apply_with(&server, &file), &file);
}

#[test]
fn photos_that_no_order_names_are_deleted_and_the_audit_misses_any_other() {
    let server = examining(&Site::embedded(), &format!("{PHOTO}{REVIEW}"));
    let stored = |site: &Site| -> u32 {
        site.open("tables.db").query_row("SELECT count(*) FROM photos", [], |r| r.get(0)).unwrap()
    };
    let [first, second, unused] = ["first", "second", "unused"].map(|mark| png(300, 420, mark));
    let order = apply_with(&server, &first);
    correct(&server, &order, json!({"photo": token(&server, &second)})).is(200);
    token(&server, &unused);
    assert_eq!(stored(&server.site), 3);
    server.advance(DAY + 60);
    let fresh = token(&server, &unused);
    wait_until("the old ones are swept", || stored(&server.site) == 2);
    assert_shows(&server, &order, &second);
    assert_shows(
        &server,
        &server.order(&application("tax").with("/photo", fresh)).is(201),
        &unused,
    );

    let site = server.stop();
    site.audit().succeeds();
    site.tamper("DELETE FROM photos");
    assert_mentions(&format!("{:?}", site.audit()), &["table `photos` disagrees"]);
}

#[test]
fn a_photo_comes_through_backup_restore_and_a_move_to_a_database_and_back() {
    let mut first = Site::embedded();
    first.key = Some("5a".repeat(32));
    let (server, file) = (examining(&first, &format!("{PHOTO}{REVIEW}")), png(300, 420, MARK));
    let order = apply_with(&server, &file);
    first.run(&["backup", "--data", "store", "backup"]).succeeds();

    let database = Postgres::shared().create_database();
    let (url, shared) = (database.url(), Site::on(database));
    let [restored, last] = [(); 2].map(|()| {
        let mut site = Site::embedded();
        site.key = first.key.clone();
        site
    });
    restored
        .run(&["restore", first.path("backup").to_str().unwrap(), "--data", "store"])
        .succeeds();
    restored.run(&["migrate", "--from", "store", "--to", &url]).succeeds();
    let server = shared.start();
    assert_shows(&server, &order, &file);
    let later = apply_with(&server, &jpeg(300, 420));
    token(&server, &file);
    server.advance(DAY + 60);
    wait_until("it is swept", || {
        shared.database().sql("SELECT count(*) FROM photos").trim() == "2"
    });
    server.stop();

    last.run(&["migrate", "--from", &url, "--to", "store"]).succeeds();
    let server = last.start();
    assert_shows(&server, &order, &file);
    assert_shows(&server, &later, &jpeg(300, 420));
    server.passes_audit();
}

#[test]
#[cfg(target_os = "linux")]
fn a_nearly_full_disk_takes_no_photos() {
    // A namespace of its own lets the server have a small disk without root.
    let unshare = ["unshare", "--map-root-user", "--mount"];
    let probe = std::process::Command::new(unshare[0]).args(&unshare[1..]).arg("true").status();
    if !probe.is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this system does not allow user namespaces");
    }
    let mut site = Site::embedded().exempt();
    let mount = "mkdir -p store && mount -t tmpfs -o size=20m none store && exec \"$0\" \"$@\"";
    site.wrapper = unshare.into_iter().chain(["sh", "-c", mount]).map(String::from).collect();
    let (server, file) = (examining(&site, PHOTO), png(300, 420, &"x".repeat(60_000)));
    let order = apply_with(&server, &file);
    let refusal = (0..400).map(|_| upload(&server, &file)).find(|reply| reply.status != 201);
    assert_mentions(
        &refusal.unwrap().refused(503, "overloaded").body,
        &["the disk is nearly full"],
    );
    assert_eq!(server.pay(&order)["status"], "paid");
}
