//! The few rate limits that hold for a whole cluster, since each use costs money, is a guess at a
//! code, or counts against a provider's limit. The first seller's writer keeps them, in memory.

use std::time::Duration;

use minicbor::{Decode, Encode};
use onsale_engine::values::KeyedHash;

use crate::cluster::{Errand, Told};
use crate::{Budget, Node, NodeError, Rate};

/// They are kept apart, so that a flood of one kind cannot push the other out.
#[derive(Clone, Copy, Encode, Decode)]
#[cbor(index_only)]
pub enum Allowance {
    #[n(0)]
    Verifications,
    #[n(1)]
    CodeTries,
    #[n(2)]
    Payments,
    #[n(3)]
    Messages,
    #[n(4)]
    SignIns,
}

#[derive(Clone, Copy, Encode, Decode)]
#[cbor(index_only)]
pub enum Spending {
    #[n(0)]
    Ask,
    /// From all of the rates or, if one has to wait, from none.
    #[n(1)]
    Take,
    #[n(2)]
    GiveBack,
}

/// The index of the rate that has to wait longest, and for how long.
pub type Wait = Option<(usize, Duration)>;

#[derive(Default)]
pub(crate) struct Allowances([Budget; 5]);

impl Allowances {
    pub fn spend(
        &self,
        from: Allowance,
        how: Spending,
        rates: &[(KeyedHash, Rate)],
        now_ms: i64,
    ) -> Wait {
        let (budget, each) = (
            &self.0[from as usize],
            rates.iter().enumerate().map(|(index, &(key, rate))| (index, key, rate)),
        );
        match how {
            Spending::Ask => budget.longest_wait(each, now_ms),
            Spending::Take => budget.take_all(each, now_ms).err(),
            Spending::GiveBack => {
                each.for_each(|(_, key, rate)| budget.give_back(key, rate));
                None
            }
        }
    }
}

impl Node {
    pub async fn spend(
        &self,
        from: Allowance,
        how: Spending,
        rates: Vec<(KeyedHash, Rate)>,
    ) -> Result<Wait, NodeError> {
        let errand = Errand::Spend { from, how, rates };
        let told = match self.first_seller().and_then(|seller| seller.send_errand(&errand)) {
            Some(told) => told.await?,
            None => errand.run(&self.shared),
        };
        if let Told::Wait(wait) = told { Ok(wait) } else { Err(NodeError::Busy) }
    }
}
