//! The quiz.

use serde_json::{Value, json};

use super::room::OPENS;
use crate::harness::*;

const OLD: &str = "[[event.quiz]]\nquestion = 'Who drums?'\nanswer = ['Mei', '梅']";
const NEW: &str =
    "[[event.quiz]]\nquestion = 'Where?'\nchoices = ['Wuhan', 'Harbin']\nanswer = 'Harbin'";

fn ask(server: &Server) -> Reply {
    server.question(&Value::Null).is(200)
}

#[test]
fn an_answer_makes_one_order() {
    let server = gala_with(OLD, "capacity = 2");
    server.order(&Form::new(GALA)).refused(403, "quiz_required");
    let question = ask(&server);
    assert!(!question.body.contains('梅'));
    let answered = |answer| Form::new(GALA).answering(&question, answer);
    server.order(&answered("Tom")).refused(403, "quiz_wrong");
    server.order(&answered("Mei").for_people(3)).refused(409, "sold_out");
    let form = answered(" ＭＥＩ ");
    let order = server.hold(&form);

    server.cancel(&order).is(200);
    let server = server.crash_and_restart();
    server.order(&answered("梅")).refused(403, "quiz_used");
    assert_eq!(server.order(&form).is(200).id(), order.id());
    server.hold(&Form::new(GALA).answering(&ask(&server), "梅"));
    server.passes_audit();
}

#[test]
fn a_bank_replaced_just_before_the_sale_is_asked_at_once_and_spares_those_halfway() {
    let server = gala_with(&format!("{OPENS}\n{OLD}"), "capacity = 9");
    server.advance_to("07:59");
    let old = ask(&server);
    server.apply(&gala_catalog(&format!("{OPENS}\n{NEW}"), "capacity = 9")).succeeds();
    let new = ask(&server);
    assert_eq!([&old["question"], &new["question"]], ["Who drums?", "Where?"]);
    assert_eq!(new["choices"], json!(["Wuhan", "Harbin"]));

    server.advance(60);
    server.order(&Form::new(GALA).answering(&new, "Mei")).refused(403, "quiz_wrong");
    server.hold(&Form::new(GALA).answering(&old, "Mei"));
    server.hold(&Form::new(GALA).answering(&new, "Harbin"));
}

#[test]
fn a_question_is_void_after_three_wrong_answers_on_another_offer_or_once_it_is_old() {
    let events = [GALA, "fair"].map(|id| event(id, OLD, "capacity = 9")).concat();
    let server = Site::new().selling(&format!("{HEADER}{events}"));
    let (guessed, kept) = (ask(&server), ask(&server));
    let answer =
        |offer, question, answer| server.order(&Form::new(offer).answering(question, answer));
    for guess in ["An", "Bo", "Chu"] {
        answer(GALA, &guessed, guess).refused(403, "quiz_wrong");
    }
    answer(GALA, &guessed, "Mei").refused(403, "quiz_invalid");
    answer("fair", &kept, "Mei").refused(403, "quiz_invalid");
    server.advance(HOUR);
    answer(GALA, &kept, "Mei").refused(403, "quiz_invalid");
}
