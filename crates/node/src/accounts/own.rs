//! What people do with their own account.

use onsale_engine::values::KeyedHash;

use super::roster::{Account, Digest, Pass, Roster, SESSION, new_token};
use super::totp::Totp;
use super::{AccountError, Accounts, Member, now, passwords};
use crate::NodeError;

/// A long day's work.
pub const SESSION_SECONDS: i64 = 14 * 3600;
const MOST_SESSIONS: usize = 10;
const MOST_NETWORKS: usize = 5;

/// A password that was right for this hash.
struct Proof<'a> {
    name: &'a str,
    hash: Option<String>,
}

impl Proof<'_> {
    /// Unless it was reset or disabled while the password was being checked.
    fn account<'r>(&self, roster: &'r mut Roster) -> Result<&'r mut Account, AccountError> {
        let account = roster.find_mut(self.name);
        let account = account.filter(|found| !found.is_disabled && found.password == self.hash);
        account.ok_or(AccountError::WrongPassword)
    }
}

fn take_code(totp: &mut Option<Totp>, code: Option<&str>) -> Result<(), AccountError> {
    let Some(totp) = totp else { return Ok(()) };
    let is_right = totp.take(code.ok_or(AccountError::CodeRequired)?, now());
    is_right.then_some(()).ok_or(AccountError::WrongCode)
}

fn push_within<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

impl Accounts {
    async fn prove<'a>(&self, name: &'a str, password: &str) -> Result<Proof<'a>, AccountError> {
        let known = self.latest().await?;
        let account = known.roster.find(name).filter(|account| !account.is_disabled);
        let hash = account.and_then(|account| account.password.clone());
        let is_right = passwords::verify(password, hash.clone()).await?;
        is_right.then_some(Proof { name, hash }).ok_or(AccountError::WrongPassword)
    }

    pub async fn has_signed_in_from(
        &self,
        name: &str,
        network: KeyedHash,
    ) -> Result<bool, NodeError> {
        let known = self.latest().await?;
        Ok(known.roster.find(name).is_some_and(|account| account.networks.contains(&network.0)))
    }

    /// Gives the new session's token.
    pub async fn sign_in(
        &self,
        (name, password, code): (&str, &str, Option<&str>),
        network: KeyedHash,
    ) -> Result<(Member, String), AccountError> {
        let (proof, token) = (self.prove(name, password).await?, new_token(SESSION));
        let signed_in = self.change(|roster| {
            let account = proof.account(roster)?;
            take_code(&mut account.totp, code)?;
            let session = Pass { digest: Digest::of(&token), until: now() + SESSION_SECONDS };
            account.sessions.retain(|session| now() < session.until);
            push_within(&mut account.sessions, session, MOST_SESSIONS);
            account.networks.retain(|&known| known != network.0);
            push_within(&mut account.networks, network.0, MOST_NETWORKS);
            account.signed_in_at = Some(now());
            Ok(account.member.clone())
        });
        Ok((signed_in.await?, token))
    }

    pub async fn sign_out(&self, session: &[u8]) -> Result<(), AccountError> {
        let digest = Digest::of(session);
        self.change(|roster| {
            for account in &mut roster.accounts {
                account.sessions.retain(|session| session.digest != digest);
            }
            Ok(())
        })
        .await
    }

    /// Uses up a link.
    pub async fn choose_password(
        &self,
        link: &str,
        password: &str,
    ) -> Result<Member, AccountError> {
        let digest = Digest::of(link);
        let has_link = |account: &Account| account.has_link(digest, now());
        // First, so that a stranger cannot have anything hashed.
        if !self.latest().await?.roster.accounts.iter().any(has_link) {
            return Err(AccountError::DeadLink);
        }
        let hash = passwords::hash(password).await?;
        self.change(|roster| {
            let account = roster.accounts.iter_mut().find(|account| has_link(account));
            let account = account.ok_or(AccountError::DeadLink)?;
            (account.password, account.link) = (Some(hash.clone()), None);
            Ok(account.member.clone())
        })
        .await
    }

    /// Ends all sessions but this one.
    pub async fn change_password(
        &self,
        (name, session): (&str, &[u8]),
        old: &str,
        new: &str,
    ) -> Result<(), AccountError> {
        let proof = self.prove(name, old).await?;
        let (hash, digest) = (passwords::hash(new).await?, Digest::of(session));
        self.change(|roster| {
            let account = proof.account(roster)?;
            account.password = Some(hash.clone());
            account.sessions.retain(|session| session.digest == digest);
            Ok(())
        })
        .await
    }

    /// Gives the secret for the app. It counts once a code has confirmed it. Replacing an app takes
    /// a code from the old one.
    pub async fn begin_totp(
        &self,
        (name, password, code): (&str, &str, Option<&str>),
    ) -> Result<String, AccountError> {
        let (proof, totp) = (self.prove(name, password).await?, Totp::new());
        self.change(|roster| {
            let account = proof.account(roster)?;
            take_code(&mut account.totp, code)?;
            account.new_totp = Some(totp);
            Ok(totp.secret())
        })
        .await
    }

    pub async fn confirm_totp(&self, name: &str, code: &str) -> Result<(), AccountError> {
        self.change(|roster| {
            let account = roster.find_mut(name).filter(|account| account.new_totp.is_some());
            let account = account.ok_or(AccountError::WrongCode)?;
            take_code(&mut account.new_totp, Some(code))?;
            account.totp = account.new_totp.take();
            Ok(())
        })
        .await
    }

    pub async fn end_totp(
        &self,
        (name, password, code): (&str, &str, Option<&str>),
    ) -> Result<(), AccountError> {
        let proof = self.prove(name, password).await?;
        self.change(|roster| {
            let account = proof.account(roster)?;
            take_code(&mut account.totp, code)?;
            (account.totp, account.new_totp) = (None, None);
            Ok(())
        })
        .await
    }
}
