//! `[shop]`, posters and consent.

use serde_json::{Value, json};

use super::*;

fn agreeing(server: &Server) -> Form {
    Form::new(GALA).with("/consent", server.offer(GALA)["shop"]["consent"].clone())
}

#[test]
fn offers_and_listings_show_the_shop_whose_files_can_be_cached_for_ever() {
    let server = shop().crash_and_restart();
    let (offer, listings) = (server.offer(GALA), server.get("/v1/listings").is(200));
    let shop = &offer["shop"];
    assert_eq!(listings["shops"], json!([shop]));
    assert_eq!(
        [&shop["seller"], &shop["name"], &shop["support"]],
        ["default", "Star <Tickets>", "Call 400-1"]
    );
    assert_eq!(listings["events"][0]["poster"], offer["poster"]);

    let fetch = |address: &Value, media_type: &str| {
        let reply = server.anonymous().get(text(address)).is(200);
        assert_eq!(reply.headers["content-type"], media_type);
        assert_eq!(reply.headers["x-content-type-options"], "nosniff");
        assert_eq!(reply.headers["cache-control"], "public, max-age=31536000, immutable");
        reply.body
    };
    assert_eq!(fetch(&shop["logo"], "image/png"), String::from_utf8_lossy(LOGO));
    assert_eq!(fetch(&offer["poster"], "image/jpeg"), String::from_utf8_lossy(POSTER));
    let html = "text/html; charset=utf-8";
    assert_mentions(&fetch(&shop["terms"], html), &["<h2>Refunds</h2>", "None &#60;script&#62;"]);
    assert_mentions(&fetch(&shop["privacy"], html), &["<p>我们只保存必要的信息。</p>"]);
    server.get("/pictures/0123456789abcdef").refused(404, "unknown_file");
}

#[test]
fn the_public_has_to_agree_and_an_order_keeps_the_text_that_it_agreed_to() {
    let server = shop();
    server.order(&Form::new(GALA)).refused(403, "consent_required");
    let typo = server.order(&Form::new(GALA).with("/consent", "yes"));
    assert_eq!(typo.refused(422, "invalid_form")["field"], "consent");
    assert!(server.institution("school").hold(&Form::new(GALA))["consent"].is_null());
    let (form, late) = (agreeing(&server), agreeing(&server));
    let order = server.hold(&form);
    assert_eq!(order["consent"]["version"], form.0["consent"]);
    assert!(text(&order["consent"]["at"]).starts_with("2030-03-01T06:0"));

    change_terms(&server);
    let server = server.crash_and_restart();
    assert_eq!(server.order(&form).is(200).id(), order.id());
    server.order(&late).refused(403, "consent_outdated");
    let newer = server.hold(&agreeing(&server));
    let seen_by_staff = server.staff().refresh(&order);
    assert_eq!(seen_by_staff["consent"], order["consent"]);
    for (order, words) in [(&order, "at all"), (&newer, "Refunds are free.")] {
        assert_mentions(&server.get(text(&order["consent"]["terms"])).is(200).body, &[words]);
    }
    server.passes_audit();
}

#[test]
fn a_file_changes_only_the_parts_of_the_face_that_it_speaks_of() {
    let server = shop();
    let before = server.offer(GALA);
    server.site.write("terms.txt", "\u{feff}# Refunds\r\nNone <script>at all</script>.\r\n");
    assert!(!server.apply(&shop_catalog()).succeeds().contains("changed"));

    let printed = server.apply(&gala_catalog("", "capacity = 9")).succeeds();
    assert_mentions(&printed, &["changed event gala", "poster removed"]);
    assert_eq!(server.offer(GALA)["shop"], before["shop"]);
    server.get(text(&before["poster"])).refused(404, "unknown_file");

    server.apply(&format!("{HEADER}[shop]\nname = 'Moon'")).succeeds();
    let shop = &server.offer(GALA)["shop"];
    assert!(shop["name"] == "Moon" && shop["consent"].is_null() && shop["logo"].is_null());
    server.hold(&Form::new(GALA));
    server.get(text(&before["shop"]["terms"])).is(200);
}

#[test]
fn only_small_pictures_and_plain_texts_are_taken() {
    let server = shop();
    let mut wide = LOGO.to_vec();
    wide[16..20].copy_from_slice(&5000u32.to_be_bytes());
    let faults: [(&str, Vec<u8>, &str); 6] = [
        (
            "logo.png",
            b"<svg xmlns='http://www.w3.org/2000/svg'/>".into(),
            "not a PNG, JPEG or WebP",
        ),
        ("logo.png", [LOGO, &[0; 256 << 10]].concat(), "over 256 KiB"),
        ("poster.jpg", wide, "5000x128 pixels"),
        ("terms.txt", b"\xcc\xf5\xbf\xee".into(), "save it as UTF-8"),
        ("terms.txt", b" \n".into(), "blank"),
        ("privacy.txt", vec![b'a'; 65 << 10], "over 64 KiB"),
    ];
    for (name, bytes, words) in faults {
        let good = std::fs::read(server.site.path(name)).unwrap();
        server.site.write(name, bytes);
        server.apply(&shop_catalog()).fails(&[words, " line "]);
        server.site.write(name, good);
    }
    let one_pixel =
        b"RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0\x2f\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0";
    server.site.write("logo.png", one_pixel);
    server.apply(&shop_catalog()).succeeds();
    let logo = server.get(text(&server.offer(GALA)["shop"]["logo"]));
    assert_eq!(logo.headers["content-type"], "image/webp");
}
