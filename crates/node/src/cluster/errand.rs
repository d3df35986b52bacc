//! Work on what only the writer's node keeps in memory: the fronts of the seller's waiting rooms,
//! and the cluster's allowances.

use minicbor::{Decode, Encode};
use onsale_engine::doors::room::Standing;
use onsale_engine::values::{Id, KeyedHash};

use crate::allowances::Wait;
use crate::room::{Ahead, Place, Who};
use crate::shared::Shared;
use crate::{Allowance, Rate, Spending};

#[derive(Clone, Encode, Decode)]
pub(crate) enum Errand {
    #[n(0)]
    See {
        #[n(0)]
        offer: Id,
        #[n(1)]
        who: Who,
        #[n(2)]
        place: Place,
        #[n(3)]
        standing: Standing,
    },
    #[n(1)]
    Leave {
        #[n(0)]
        offer: Id,
        #[n(1)]
        who: Who,
    },
    #[n(2)]
    Spend {
        #[n(0)]
        from: Allowance,
        #[n(1)]
        how: Spending,
        #[n(2)]
        rates: Vec<(KeyedHash, Rate)>,
    },
}

#[derive(Encode, Decode)]
pub(crate) enum Told {
    #[n(0)]
    Done,
    /// With the pause before they ask again, in milliseconds.
    #[n(1)]
    Ahead(#[n(0)] Ahead, #[n(1)] i64),
    #[n(2)]
    Wait(#[n(0)] Wait),
}

impl Errand {
    pub fn run(&self, shared: &Shared) -> Told {
        match self {
            Errand::See { offer, who, place, standing } => {
                let now_ms = shared.clock.sale_ms();
                let (ahead, pause_ms) =
                    shared.rooms.lock().see(offer, *who, *place, standing, now_ms);
                Told::Ahead(ahead, pause_ms)
            }
            Errand::Spend { from, how, rates } => {
                Told::Wait(shared.allowances.spend(*from, *how, rates, shared.clock.now_ms()))
            }
            Errand::Leave { offer, who } => {
                shared.rooms.lock().leave(offer, *who);
                Told::Done
            }
        }
    }
}
