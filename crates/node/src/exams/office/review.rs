//! Reviewers' verdicts, one at a time or many.

use onsale_engine::records::{Order, Status};
use onsale_engine::values::OrderNumber;
use onsale_engine::{Action, Actor, Refusal, Verdict};

use super::{Office, SLICE};
use crate::{Node, NodeError, OpenOrder};

/// A [`Verdict`] whose reason is not yet sealed.
pub enum Ruling {
    Approve { waives_fee: bool },
    Reject(String),
    Return(String),
}

pub struct Judgement {
    pub ruling: Ruling,
    /// How often the application had been corrected when the reviewer read it.
    pub corrections: Option<u8>,
}

impl Node {
    /// `id` is an order's number or its form id.
    pub async fn review(&self, id: &str, judgement: &Judgement) -> Result<OpenOrder, NodeError> {
        let open = self.act(id, Actor::Staff, Action::Look).await?;
        self.act(id, Actor::Staff, self.review_of(&open.order, judgement)).await
    }

    fn review_of(&self, order: &Order, judgement: &Judgement) -> Action {
        let verdict = match &judgement.ruling {
            &Ruling::Approve { waives_fee } => Verdict::Approve { waives_fee },
            Ruling::Reject(reason) => Verdict::Reject(self.keys.seal_beside(order, reason)),
            Ruling::Return(reason) => Verdict::Return(self.keys.seal_beside(order, reason)),
        };
        Action::Review { verdict, corrections: judgement.corrections }
    }
}

impl Office {
    /// Each is decided on its own. After an error, the same can be sent again.
    pub async fn review(
        &self,
        judgements: &[(OrderNumber, &Judgement)],
    ) -> Result<Vec<Result<Status, Refusal>>, NodeError> {
        let mut results = vec![Err(Refusal::UnknownOrder); judgements.len()];
        for (slice, results) in judgements.chunks(SLICE).zip(results.chunks_mut(SLICE)) {
            // A reason is sealed to its order, so that is read first.
            let looks = slice.iter().map(|(number, _)| (number.serial, Action::Look));
            let (mut places, mut reviews) = (Vec::new(), Vec::new());
            for (at, found) in self.act_on_each(looks.collect()).await?.into_iter().enumerate() {
                let (number, judgement) = slice[at];
                match found {
                    _ if number.seller != self.seller.seller.code => {}
                    Ok(stored) if self.has(&stored.order) => {
                        places.push(at);
                        reviews
                            .push((number.serial, self.node.review_of(&stored.order, judgement)));
                    }
                    Ok(_) => {}
                    Err(refusal) => results[at] = Err(refusal),
                }
            }
            for (at, outcome) in places.into_iter().zip(self.act_on_each(reviews).await?) {
                results[at] = match outcome {
                    Ok(stored) if stored.order.refunds().next().is_some() => {
                        Ok(self.node.send_refunds(&self.seller, stored).await?.order.status)
                    }
                    outcome => outcome.map(|stored| stored.order.status),
                };
            }
        }
        Ok(results)
    }
}
