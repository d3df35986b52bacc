//! Asks a question from an offer's bank.

use onsale_engine::doors::QUIZ_SECONDS;
use onsale_engine::values::{KeyedHash, Time};

use crate::keys::random_number;
use crate::tokens::Asking;
use crate::{Node, NodeError};

pub struct Asked {
    pub question: String,
    pub choices: Vec<String>,
    pub token: String,
    pub expires_at: Time,
}

impl Node {
    pub fn ask(&self, offer: &str, pass: Option<&str>) -> Result<Asked, NodeError> {
        let (seller, now) = (self.seller_of(offer)?, self.clock().now());
        let view = seller.view();
        let (bank, pass) = view.inventory.quiz(offer, self.keys.pass_proof(offer, pass), now)?;
        let question = &bank[random_number() as usize % bank.len()];
        let asking = Asking {
            id: KeyedHash(random_number()),
            answers: question.answers.iter().map(|answer| self.keys.answer(answer)).collect(),
            pass,
            expires_at: now.plus(QUIZ_SECONDS),
        };
        Ok(Asked {
            question: question.text.clone(),
            choices: question.choices.clone(),
            token: self.keys.issue(offer, &asking),
            expires_at: asking.expires_at,
        })
    }
}
