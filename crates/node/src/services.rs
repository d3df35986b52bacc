//! The outside services that a node has, and the offers that need them.

use onsale_engine::catalog::{Admission, Door, Terms};
use onsale_providers::{AlertHook, Drand, IdentityService, Payments, SmsGateway};

use crate::Messaging;

pub struct Services {
    pub identity: Option<IdentityService>,
    pub sms: Option<SmsGateway>,
    pub drand: Drand,
    pub alerts: Option<AlertHook>,
    pub payments: Payments,
    pub messaging: Messaging,
}

pub fn needs_sms(admission: &Admission) -> bool {
    let joins_by_phone =
        matches!(admission.door, Door::Room { .. }) && !admission.takes_documents();
    admission.verified_phone || joins_by_phone
}

impl Services {
    /// The configuration table that an offer with `terms` could not be sold without.
    pub fn missing_for(&self, Terms { admission, .. }: &Terms) -> Option<&'static str> {
        if needs_sms(admission) && self.sms.is_none() {
            Some("[sms]")
        } else if (admission.verified_identity || admission.checks_identity)
            && self.identity.is_none()
        {
            Some("[identity]")
        } else {
            None
        }
    }
}
