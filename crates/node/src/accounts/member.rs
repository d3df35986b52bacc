//! Who a member of staff is, and what they may do.

use minicbor::{Decode, Encode};
use onsale_engine::values::Id;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode, Serialize, Deserialize)]
#[cbor(index_only)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[n(0)]
    Administrator,
    #[n(1)]
    Sales,
    #[n(2)]
    Finance,
    #[n(3)]
    Reviewer,
    #[n(4)]
    Clerk,
    #[n(5)]
    Gate,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["administrator", "sales", "finance", "reviewer", "clerk", "gate"][self as usize]
    }
}

/// A person's account, an API key, or the administrator's token.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Member {
    #[n(0)]
    pub name: Id,
    #[n(1)]
    pub role: Role,
    /// None for all sellers.
    #[n(2)]
    pub seller: Option<Id>,
}

const LONGEST_NAME: usize = 40;
/// No account can have it, since names have no brackets.
const TOKEN_NAME: &str = "(token)";

impl Member {
    pub fn token() -> Member {
        Member { name: TOKEN_NAME.into(), role: Role::Administrator, seller: None }
    }

    pub fn is_token(&self) -> bool {
        self.name.as_str() == TOKEN_NAME
    }

    pub fn may_see(&self, seller: &str) -> bool {
        self.seller.as_ref().is_none_or(|own| own.as_str() == seller)
    }

    /// Whether all that is open to `other` lies within this one's sellers.
    pub fn covers(&self, other: &Member) -> bool {
        self.seller.is_none() || self.seller == other.seller
    }
}

/// The one spelling of a member's name.
pub fn canonical_name(name: &str) -> Result<Id, &'static str> {
    let name = name.trim().to_lowercase();
    let is_valid = name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= LONGEST_NAME
        && name.chars().all(|one| one.is_alphanumeric() || "_-.@".contains(one));
    let cause = "must be 1 to 40 letters, digits, _, -, . and @, and start with a letter or digit";
    is_valid.then(|| name.into()).ok_or(cause)
}
