//! The first account, passwords, codes and sessions.

use aws_lc_rs::hmac;

use super::*;

fn set_up(server: &Client, token: &str, name: &str) -> Reply {
    server.anonymous().ask("set-up", json!({"token": token, "name": name, "password": PASSWORD}))
}

#[test]
fn a_server_without_a_token_prints_a_link_that_makes_one_first_account() {
    let mut site = Site::new();
    site.admin_token = None;
    let server = site.start();
    let said = site.read("server.out");
    let link = said.lines().nth(1).unwrap();
    assert_mentions(link, &[&server.url("/console/#/sign-in/set-up/")]);
    for guess in ["", ADMIN_TOKEN, &token_of(link)[4..]] {
        set_up(&server, guess, "mallory").refused(403, "dead_link");
    }
    let made = at_once(2, |index| set_up(&server, token_of(link), ["Ann", "Bo"][index]));
    let made: Vec<_> = made.iter().filter(|reply| reply.status == 201).collect();
    assert_eq!(made.len(), 1);

    let server = server.crash_and_restart();
    assert_eq!(site.read("server.out").lines().count(), 1);
    set_up(&server, token_of(link), "mallory").refused(403, "dead_link");
    let me = server.signed_in(text(&made[0]["name"])).me().is(200);
    assert_eq!((&me["role"], &me["seller"]), (&json!("administrator"), &Value::Null));
}

#[test]
fn a_server_with_a_token_prints_no_link_and_is_set_up_with_the_token() {
    let server = Site::new().start();
    assert_eq!(server.site.read("server.out").lines().count(), 1);
    assert_eq!(server.get("/v1/staff/welcome")["set_up"], false);
    set_up(&server, ADMIN_TOKEN, "ann").is(201);
    assert_eq!(server.get("/v1/staff/welcome")["set_up"], true);
}

#[test]
fn the_cookie_counts_only_from_the_console_or_for_a_staff_download() {
    let server = gala(5);
    server.hire("ann", "administrator", None);
    let (order, signed_in) = (server.buy(&Form::new(GALA)), server.try_password("Ann", PASSWORD));
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.ends_with("; HttpOnly; SameSite=Strict"), "{cookie}");
    let page = server.with_cookie(&signed_in);
    page.look_up(order.id()).is(404);
    page.cancel(&order).is(404);
    page.post("/v1/offers/gala/pause", &json!({})).refused(401, "unauthorized");
    page.post("/v1/orders/bulk", &json!({})).refused(401, "unauthorized");
    page.get("/v1/tasks").is(200);
    page.with_secret(SECRET).get("/v1/tasks").refused(401, "unauthorized");
    page.console().look_up(order.id()).is(200);

    let proof = json!({"name": "ann", "password": PASSWORD});
    server.anonymous().ask("sign-in", proof).refused(400, "invalid_form");
    let secure = server.with_header("x-forwarded-proto", "https").try_password("ann", PASSWORD);
    assert!(secure.headers["set-cookie"].to_str().unwrap().ends_with("; Secure"));
}

#[test]
fn a_session_survives_a_crash_and_ends_with_signing_out_or_a_new_password() {
    let server = gala(5);
    server.hire("ann", "clerk", None);
    let cookies = [(); 3].map(|()| server.try_password("ann", PASSWORD).is(200));
    let server = server.crash_and_restart();
    let [desk, phone, home] = cookies.map(|cookie| server.with_cookie(&cookie).console());
    desk.ask("sign-out", json!({})).is(200);
    desk.me().refused(401, "unauthorized");
    desk.order(&Form::new(GALA)).refused(401, "unauthorized");
    home.me().is(200);

    let change = |old, new| phone.ask("password", json!({"password": old, "new_password": new}));
    change("not the password", "coffee on the train").refused(403, "wrong_password");
    for weak in ["short", "13800138000", "abababababab"] {
        assert_eq!(change(PASSWORD, weak).is(422)["field"], "new_password");
    }
    change(PASSWORD, "coffee on the train").is(200);
    assert_eq!([phone.me().status, home.me().status], [200, 401]);
    server.try_password("ann", PASSWORD).refused(403, "wrong_password");
    server.try_password("ann", "coffee on the train").is(200);
}

#[test]
fn guessing_is_throttled_alike_for_any_name_and_locks_nobody_out_of_their_own_network() {
    let server = Site::new().start();
    server.hire("ann", "gate", None);
    server.signed_in("ann");
    let guesses = |name| {
        let from = |host: usize| server.at(&format!("127.0.0.{host}"));
        let each = [2, 2, 2, 2, 2, 2].into_iter().chain((0..16).map(|turn| 3 + turn / 4));
        each.map(|host| from(host).try_password(name, "a wrong guess").body).collect::<Vec<_>>()
    };
    let answers = guesses("ann");
    let limited: Vec<_> = (0..22).filter(|&turn| answers[turn].contains("sign_ins")).collect();
    assert_eq!(limited, [5, 21]);
    assert_eq!(answers, guesses("nobody"));
    server.at("127.0.0.9").try_password("ann", PASSWORD).limited("sign_ins");
    server.signed_in("ann");
    server.advance(HOUR);
    server.at("127.0.0.2").signed_in("ann");
}

/// What an app with that secret shows in the step that is `ahead` of the present one.
fn code(secret: &Value, ahead: i64) -> String {
    let secret = data_encoding::BASE32_NOPAD.decode(text(secret).as_bytes()).unwrap();
    let step = jiff::Timestamp::now().as_second() / 30 + ahead;
    let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &secret);
    let tag = hmac::sign(&key, &step.to_be_bytes());
    let from = &tag.as_ref()[usize::from(tag.as_ref()[19] % 16)..];
    format!("{:06}", u32::from_be_bytes(*from.first_chunk().unwrap()) % (1 << 31) % 1_000_000)
}

#[test]
fn a_code_works_once_and_an_administrator_can_remove_the_app() {
    let server = Site::new().start();
    server.hire("ann", "finance", None);
    let ann = server.signed_in("ann");
    let app = ann.ask("totp", json!({"password": PASSWORD})).is(200);
    ann.ask("totp/confirm", json!({"code": code(&app["secret"], 5)})).refused(403, "wrong_totp");
    server.signed_in("ann");
    let first = code(&app["secret"], 0);
    assert_eq!(ann.ask("totp/confirm", json!({"code": first})).is(200)["totp"], true);

    let with = |password, code: &str| {
        server.console().ask("sign-in", json!({"name": "ann", "password": password, "code": code}))
    };
    server.try_password("ann", PASSWORD).refused(403, "totp_required");
    ann.ask("totp/remove", json!({"password": PASSWORD})).refused(403, "totp_required");
    with(PASSWORD, &first).refused(403, "wrong_totp");
    let next = code(&app["secret"], 1);
    with("not the password", &next).refused(403, "wrong_password");
    with(PASSWORD, &next).is(200);
    with(PASSWORD, &next).refused(403, "wrong_totp");

    let link = server.run(&["staff", "reset", "ann"]).succeeds();
    server.choose_password(&link, PASSWORD).is(200);
    server.try_password("ann", PASSWORD).refused(403, "totp_required");
    server.staff().ask("members/ann", json!({"reset_totp": true})).is(200);
    assert_eq!(server.signed_in("ann").me()["totp"], false);
}
