//! All accounts, API keys and sessions. They are one stored entry, so that a rule about all of
//! them holds whichever nodes change it at once.

use minicbor::{Decode, Encode};

use super::totp::Totp;
use super::{AccountError, Member, Role};
use crate::keys::random;

pub(super) const MOST_MEMBERS: usize = 2000;
const TOKEN_BYTES: usize = 24;
pub(super) const API_KEY: &str = "osa_";
pub(super) const SESSION: &str = "oss_";
pub(super) const LINK: &str = "osl_";

/// A buyer's secret may start like a token, but hardly has its whole shape.
pub(super) fn has_shape(token: &[u8], prefix: &str) -> bool {
    token.strip_prefix(prefix.as_bytes()).is_some_and(|digits| {
        digits.len() == 2 * TOKEN_BYTES && digits.iter().all(u8::is_ascii_hexdigit)
    })
}

pub(super) fn new_token(prefix: &str) -> String {
    format!("{prefix}{}", hex::encode(*random::<TOKEN_BYTES>()))
}

/// What is stored of a token.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Encode, Decode)]
#[cbor(transparent)]
pub(super) struct Digest(#[cbor(n(0), with = "minicbor::bytes")] [u8; 32]);

impl Digest {
    pub fn of(token: impl AsRef<[u8]>) -> Digest {
        Digest(blake3::hash(token.as_ref()).into())
    }
}

/// An API key, a session or a link.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct Pass {
    #[n(0)]
    pub digest: Digest,
    /// In Unix seconds.
    #[n(1)]
    pub until: i64,
}

#[derive(Clone, Default, Encode, Decode)]
pub(super) struct Roster {
    #[n(0)]
    pub accounts: Vec<Account>,
    /// Since the first account was made. It stays, so that set-up never opens again.
    #[n(1)]
    pub is_set_up: bool,
}

#[derive(Clone, Encode, Decode)]
pub(super) struct Account {
    #[n(0)]
    pub member: Member,
    #[n(1)]
    pub is_disabled: bool,
    #[n(2)]
    pub made_at: i64,
    /// Such an account has none of what follows.
    #[n(3)]
    pub api_key: Option<Digest>,
    /// A PHC string.
    #[n(4)]
    pub password: Option<String>,
    /// For choosing a password.
    #[n(5)]
    pub link: Option<Pass>,
    #[n(6)]
    pub totp: Option<Totp>,
    /// Shown, and not yet confirmed with a code.
    #[n(7)]
    pub new_totp: Option<Totp>,
    /// Oldest first.
    #[n(8)]
    pub sessions: Vec<Pass>,
    #[n(9)]
    pub signed_in_at: Option<i64>,
    /// Hashes of the last few that it has signed in from.
    #[n(10)]
    pub networks: Vec<u64>,
}

impl Account {
    pub fn new(member: Member, made_at: i64) -> Account {
        Account {
            member,
            is_disabled: false,
            made_at,
            api_key: None,
            password: None,
            link: None,
            totp: None,
            new_totp: None,
            sessions: Vec::new(),
            signed_in_at: None,
            networks: Vec::new(),
        }
    }

    pub fn passes(&self) -> impl Iterator<Item = Pass> {
        let key = self.api_key.map(|digest| Pass { digest, until: i64::MAX });
        self.sessions.iter().copied().chain(key).filter(|_| !self.is_disabled)
    }

    fn manages_everything(&self) -> bool {
        (self.member.role, &self.member.seller) == (Role::Administrator, &None)
            && !self.is_disabled
            && self.api_key.is_none()
    }

    pub fn has_link(&self, digest: Digest, now: i64) -> bool {
        !self.is_disabled && self.link.is_some_and(|link| link.digest == digest && now < link.until)
    }
}

impl Roster {
    pub fn find(&self, name: &str) -> Option<&Account> {
        self.accounts.iter().find(|account| account.member.name.as_str() == name)
    }

    pub fn find_mut(&mut self, name: &str) -> Option<&mut Account> {
        self.accounts.iter_mut().find(|account| account.member.name.as_str() == name)
    }

    /// Another seller's member is as good as unknown.
    pub fn managed_by(&mut self, by: &Member, name: &str) -> Result<&mut Account, AccountError> {
        let account = self.find_mut(name).filter(|account| by.covers(&account.member));
        account.ok_or(AccountError::UnknownMember)
    }

    pub fn add(&mut self, account: Account) -> Result<(), AccountError> {
        if self.find(&account.member.name).is_some() {
            return Err(AccountError::NameTaken);
        } else if self.accounts.len() >= MOST_MEMBERS {
            return Err(AccountError::TooManyMembers);
        }
        self.is_set_up |= account.manages_everything();
        self.accounts.push(account);
        Ok(())
    }

    /// Makes a change, unless it takes away the last person who can sign in and manage everything.
    pub fn keeping_an_administrator(
        &mut self,
        change: impl FnOnce(&mut Roster) -> Result<(), AccountError>,
    ) -> Result<(), AccountError> {
        // One whose password has been reset is better than none, and worse than one who can sign in.
        let best = |roster: &Roster| {
            let administrators = roster.accounts.iter().filter(|one| one.manages_everything());
            administrators.map(|one| one.password.is_some()).max()
        };
        let before = best(self);
        change(self)?;
        if best(self) < before { Err(AccountError::LastAdministrator) } else { Ok(()) }
    }
}
