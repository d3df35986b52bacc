//! Gives a buyer's orders a new secret, once a one-time code has proved their phone or address.

use minicbor::{Decode, Encode};
use onsale_engine::people::fold_typed;
use onsale_engine::records::{Channel, TicketState};
use onsale_engine::values::{KeyedHash, Time};
use onsale_engine::{Action, Actor, Denial, Refusal, Service, ServiceRefusal};
use onsale_providers::Mail;

use crate::keys::random_number;
use crate::tokens::Token;
use crate::verify::{CODE_SECONDS, new_code};
use crate::{Issued, Language, Node, NodeError, OpenOrder};

/// Of unfolded journal: about 100,000 orders.
const RUSH_BYTES: u64 = 32 << 20;
/// Anybody can order with a stranger's phone. So many are looked through, and those that stand go
/// first.
const MOST_SEEN: usize = 2000;
const MOST_RECOVERED: usize = 100;

/// Where a code goes, in its canonical spelling.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Phone(&'a str),
    Mail(&'a str),
}

/// Of another kind than a phone's verification, so that neither code does the other's work.
#[derive(Encode, Decode)]
struct Recovery {
    #[n(0)]
    contact: String,
    #[n(1)]
    code: String,
    #[n(2)]
    expires_at: Time,
}

impl Token for Recovery {
    const KIND: &str = "recovery";
}

fn mail(to: &str, code: &str, language: Language) -> Mail {
    let subject = language.say(["Your code to set a new secret", "重设订单密码的验证码"]);
    let text = language.say([
        "Your code is {code}. It works for 10 minutes. Tell it to nobody: it opens all your orders.\n\nIf you did not ask for it, you need do nothing.\n",
        "您的验证码是{code}，10分钟内有效。凭此验证码可打开您的全部订单，请勿告诉他人。\n\n如非本人操作，请忽略本邮件。\n",
    ]);
    let (id, text) = (format!("code_{:016x}", random_number()), text.replace("{code}", code));
    Mail { id, to: to.to_owned(), subject: subject.to_owned(), text }
}

impl Node {
    /// It does not look for orders, so that nobody learns whether there are any. Gives the
    /// challenge and, if test mode sent nothing, the code.
    pub async fn start_recovery(
        &self,
        reach: Reach<'_>,
        language: Option<Language>,
    ) -> Result<(Issued, Option<String>), NodeError> {
        let (code, messaging) = (new_code(), &self.services.messaging);
        let (contact, was_sent) = match (reach, &messaging.mailer) {
            (Reach::Phone(phone), _) => {
                let gateway =
                    self.services.sms.as_ref().ok_or(NodeError::NoService("SMS gateway"))?;
                gateway.send_code(phone, &code).await?;
                (phone, !gateway.is_fake())
            }
            (Reach::Mail(address), Some(mailer)) => {
                let mail = mail(address, &code, language.unwrap_or(messaging.language));
                mailer.send(&mail).await.map_err(|undelivered| undelivered.error)?;
                (address, true)
            }
            (Reach::Mail(address), None) if self.is_test() => (address, false),
            (Reach::Mail(_), None) => return Err(NodeError::NoService("mail server")),
        };
        let expires_at = self.clock().now().plus(CODE_SECONDS);
        let recovery = Recovery { contact: contact.to_owned(), code, expires_at };
        let token = self.keys.issue("", &recovery);
        Ok((Issued { token, expires_at }, (!was_sent).then_some(recovery.code)))
    }

    fn recovery(&self, challenge: &str) -> Result<Recovery, Denial> {
        let recovery = self.keys.redeem::<Recovery>("", challenge);
        recovery.filter(|own| self.clock().now() < own.expires_at).ok_or(Denial::ChallengeInvalid)
    }

    /// Whom a challenge is for, so that the caller can count the guesses.
    pub fn recovering(&self, challenge: &str) -> Result<KeyedHash, NodeError> {
        // Finding the orders would make every seller fold and index all of a rush at once.
        if self.sellers().iter().any(|seller| seller.progress.unfolded_bytes() > RUSH_BYTES) {
            return Err(NodeError::Busy);
        }
        Ok(self.keys.contact(&self.recovery(challenge)?.contact))
    }

    /// The orders that `secret` now opens, newest first. Sending it again changes nothing.
    pub async fn finish_recovery(
        &self,
        challenge: &str,
        code: &str,
        secret: &str,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        let recovery = self.recovery(challenge)?;
        if self.keys.secret(&fold_typed(code)) != self.keys.secret(&recovery.code) {
            return Err(Denial::SmsCodeWrong.into());
        }
        let mut orders = self.orders_of_contact(&recovery.contact, MOST_SEEN).await?;
        orders.retain(|open| open.order.channel != Channel::Institution);
        orders.sort_by_key(|open| open.order.status.ticket_state() == TicketState::Released);
        let action = Action::Service(Service::Recover { secret: self.keys.secret(secret) });
        let mut recovered = Vec::new();
        for OpenOrder { number, .. } in orders.into_iter().take(MOST_RECOVERED) {
            match self.act_on(number, Actor::Provider, action.clone()).await {
                // It was refused or erased a moment ago.
                Err(NodeError::Refused(
                    Refusal::Erased | Refusal::Service(ServiceRefusal::NoPersonalData),
                )) => {}
                open => recovered.push(open?),
            }
        }
        recovered.sort_by_key(|open| std::cmp::Reverse((open.order.placed_at, open.order.serial)));
        Ok(recovered)
    }
}
