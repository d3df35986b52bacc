//! How many messages one recipient can be sent, and how many texts in all.

use std::time::Duration;

use onsale_engine::values::KeyedHash;
use onsale_providers::{Mail, Setback, SmsGateway};

use super::Outlet;
use super::buyers::Letter;
use super::deliver::{Delivery, Withheld};
use crate::{Allowance, Node, NodeError, Rate, Spending};

const DAY: Duration = Duration::from_secs(86_400);

/// What it took to cause a message. Each has budgets of its own, so that cheap messages cannot
/// keep out the others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Worth {
    /// Anybody can cause it, to any address.
    Unpaid,
    /// No money came, but the order won places, has free tickets, or lost them unasked.
    Places,
    Paid,
}

impl Worth {
    fn budget(self, recipient: KeyedHash) -> (KeyedHash, Rate) {
        let (name, per_day) = match self {
            Worth::Unpaid => ("unpaid", 4),
            Worth::Places => ("places", 4),
            Worth::Paid => ("paid", 100),
        };
        (recipient.within(name), Rate::of(per_day, DAY))
    }
}

/// The gateway's `per_day`, which codes and messages share.
pub fn daily_texts(per_day: u32) -> (KeyedHash, Rate) {
    (KeyedHash(0), Rate::of(per_day.max(1), DAY))
}

/// Messages leave half of the day's texts to codes. Of the rest, those on which no money came
/// have shares of their own. None if a share is nothing.
fn daily_shares(gateway: &SmsGateway, worth: Worth) -> Option<Vec<(KeyedHash, Rate)>> {
    let (all, mut rates) = (gateway.per_day, vec![daily_texts(gateway.per_day)]);
    let own = match worth {
        Worth::Unpaid => Some(("unpaid messages", all / 4)),
        Worth::Places => Some(("messages about places", all / 4)),
        Worth::Paid => None,
    };
    for (name, share) in [("messages", all / 2)].into_iter().chain(own) {
        rates.push((share > 0).then(|| (KeyedHash(0).within(name), Rate::of(share, DAY)))?);
    }
    Some(rates)
}

/// One spelling for the addresses that providers put into one mailbox.
pub fn mailbox_of(address: &str) -> String {
    let Some((user, domain)) = address.rsplit_once('@') else { return address.to_owned() };
    let user = user.split('+').next().unwrap_or(user).replace('.', "");
    format!("{user}@{}", if domain == "googlemail.com" { "gmail.com" } else { domain })
}

impl Node {
    pub(super) async fn send_within_limits(&self, outlet: &Outlet, letter: Letter) -> Delivery {
        let own = letter.worth.budget(self.keys.contact(&mailbox_of(&letter.to)));
        let mut charges = vec![(Allowance::Messages, vec![own], Withheld::OverBudget)];
        if let Outlet::Sms(gateway) = outlet {
            if !gateway.reaches(&letter.to, self.services.messaging.calling_code) {
                return Delivery::Withheld(Withheld::Abroad);
            }
            let Some(shares) = daily_shares(gateway, letter.worth) else {
                return Delivery::Withheld(Withheld::OverDailyCap);
            };
            charges.push((Allowance::Verifications, shares, Withheld::OverDailyCap));
        }
        let mut taken = 0;
        let sending = async {
            for (from, rates, reason) in &charges {
                match (self.spend(*from, Spending::Take, rates.clone()).await?, *reason) {
                    (None, _) => taken += 1,
                    // A buyer who has paid is told late rather than never.
                    (Some((_, wait)), Withheld::OverDailyCap) if letter.worth == Worth::Paid => {
                        let cause = "the day's texts are used up; raise `per_day`".to_owned();
                        return Ok(Delivery::Failed(Setback::Busy(wait), cause));
                    }
                    (Some(_), reason) => return Ok::<_, NodeError>(Delivery::Withheld(reason)),
                }
            }
            Ok(send(outlet, letter).await)
        };
        let delivery = sending.await.unwrap_or_else(Delivery::from);
        if !matches!(delivery, Delivery::Sent | Delivery::Failed(Setback::BadRecipient, _)) {
            for (from, rates, _) in charges.into_iter().take(taken) {
                let _ = self.spend(from, Spending::GiveBack, rates).await;
            }
        }
        delivery
    }
}

async fn send(outlet: &Outlet, Letter { id, to, words, .. }: Letter) -> Delivery {
    match outlet {
        Outlet::Sms(gateway) => gateway.send_message(&to, &words.text_message(id)).await.into(),
        Outlet::Mail(mailer) => {
            let (subject, text) = words.mail();
            mailer.send(&Mail { id, to, subject, text }).await.into()
        }
        Outlet::Webhook(_) | Outlet::StaffMail(_) => Delivery::NoNews,
    }
}
