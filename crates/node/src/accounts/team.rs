//! What administrators do to members and API keys. They never learn anyone's password: its owner
//! chooses it, through a link.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use onsale_engine::values::{Id, Time};

use super::roster::{API_KEY, Account, Digest, LINK, Pass, new_token};
use super::{AccountError, Accounts, Member, Role, now, passwords};
use crate::NodeError;

const LINK_SECONDS: i64 = 3 * 86_400;
const SET_UP: &[u8] = b"set up until ";

pub struct Listed {
    pub member: Member,
    pub is_api_key: bool,
    pub is_disabled: bool,
    pub has_password: bool,
    pub has_totp: bool,
    pub made_at: Time,
    pub signed_in_at: Option<Time>,
}

impl Listed {
    fn of(account: &Account) -> Listed {
        Listed {
            member: account.member.clone(),
            is_api_key: account.api_key.is_some(),
            is_disabled: account.is_disabled,
            has_password: account.password.is_some(),
            has_totp: account.totp.is_some(),
            made_at: Time(account.made_at),
            signed_in_at: account.signed_in_at.map(Time),
        }
    }
}

/// What is left out stays.
pub struct MemberChange {
    pub role: Option<Role>,
    pub seller: Option<Option<Id>>,
    pub is_disabled: Option<bool>,
    pub resets_totp: bool,
}

fn link_pass(token: &str) -> Option<Pass> {
    Some(Pass { digest: Digest::of(token), until: now() + LINK_SECONDS })
}

impl Accounts {
    /// Those that `by` manages, by name.
    pub async fn list(&self, by: &Member) -> Result<Vec<Listed>, NodeError> {
        let known = self.latest().await?;
        let managed = known.roster.accounts.iter().filter(|account| by.covers(&account.member));
        let mut listed: Vec<_> = managed.map(Listed::of).collect();
        listed.sort_by(|a, b| a.member.name.cmp(&b.member.name));
        Ok(listed)
    }

    /// As this node last saw it.
    pub fn describe(&self, name: &str) -> Option<Listed> {
        self.known().roster.find(name).map(Listed::of)
    }

    /// Gives the token of the link with which they choose their password.
    pub async fn invite(&self, member: Member) -> Result<String, AccountError> {
        let token = new_token(LINK);
        let account = Account { link: link_pass(&token), ..Account::new(member, now()) };
        self.change(|roster| roster.add(account.clone())).await.map(|()| token)
    }

    /// Gives the key, which is not stored.
    pub async fn issue_api_key(&self, member: Member) -> Result<String, AccountError> {
        let key = new_token(API_KEY);
        let account = Account { api_key: Some(Digest::of(&key)), ..Account::new(member, now()) };
        self.change(|roster| roster.add(account.clone())).await.map(|()| key)
    }

    /// Gives the member as changed.
    pub async fn edit(
        &self,
        by: &Member,
        name: &str,
        change: &MemberChange,
    ) -> Result<Listed, AccountError> {
        self.change(|roster| {
            roster.keeping_an_administrator(|roster| {
                let account = roster.managed_by(by, name)?;
                account.member.role = change.role.unwrap_or(account.member.role);
                if let Some(seller) =
                    change.seller.as_ref().filter(|&new| *new != account.member.seller)
                {
                    // The old seller's administrator may have kept the link.
                    account.link = None;
                    account.member.seller = seller.clone();
                }
                account.is_disabled = change.is_disabled.unwrap_or(account.is_disabled);
                if change.resets_totp {
                    account.totp = None;
                }
                // Enabling it again must not bring back a stolen session or link.
                if account.is_disabled {
                    (account.sessions, account.link) = Default::default();
                }
                Ok(())
            })?;
            roster.find(name).map(Listed::of).ok_or(AccountError::UnknownMember)
        })
        .await
    }

    /// Gives who it was.
    pub async fn remove(&self, by: &Member, name: &str) -> Result<Member, AccountError> {
        self.change(|roster| {
            let member = roster.managed_by(by, name)?.member.clone();
            roster.keeping_an_administrator(|roster| {
                roster.accounts.retain(|account| account.member.name.as_str() != name);
                Ok(())
            })?;
            Ok(member)
        })
        .await
    }

    /// Ends the password and all sessions, and gives the token of a link for choosing another.
    pub async fn reset(&self, by: &Member, name: &str) -> Result<(Member, String), AccountError> {
        let token = new_token(LINK);
        let reset = self.change(|roster| {
            let account = roster.managed_by(by, name)?;
            if account.api_key.is_some() {
                return Err(AccountError::NotAPerson);
            }
            (account.password, account.sessions) = Default::default();
            account.link = link_pass(&token);
            Ok(account.member.clone())
        });
        Ok((reset.await?, token))
    }

    pub async fn is_set_up(&self) -> Result<bool, NodeError> {
        Ok(self.latest().await?.roster.is_set_up)
    }

    /// Lets its bearer make the first account, on any node.
    pub fn set_up_token(&self) -> String {
        let until = (now() + LINK_SECONDS).to_be_bytes();
        URL_SAFE_NO_PAD.encode(self.node.keys.seal_entry(&[SET_UP, &until].concat()))
    }

    pub fn is_set_up_token(&self, token: &str) -> bool {
        let until = || {
            let opened = self.node.keys.open_entry(&URL_SAFE_NO_PAD.decode(token).ok()?)?;
            Some(i64::from_be_bytes(opened.strip_prefix(SET_UP)?.try_into().ok()?))
        };
        until().is_some_and(|until| now() < until)
    }

    /// Makes the first account, which is an administrator's.
    pub async fn set_up(&self, name: Id, password: &str) -> Result<Member, AccountError> {
        let member = Member { name, role: Role::Administrator, seller: None };
        let password = Some(passwords::hash(password).await?);
        let account = Account { password, ..Account::new(member, now()) };
        self.change(|roster| match roster.is_set_up {
            true => Err(AccountError::DeadLink),
            false => roster.add(account.clone()),
        })
        .await?;
        Ok(account.member)
    }

    /// Makes the first account with a random password, and gives that.
    pub async fn set_up_demo(&self, name: &str) -> Result<String, AccountError> {
        let password = hex::encode(*crate::keys::random::<10>());
        self.set_up(name.into(), &password).await.map(|_| password)
    }
}
