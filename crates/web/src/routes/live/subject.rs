//! An event, a timetable, a run or an exam, with its state and figures.

use std::sync::Arc;

use onsale_engine::Refusal;
use onsale_engine::catalog::{Catalog, Offer};
use onsale_engine::values::Time;
use onsale_node::{Figures, Scope, SellerHandle};
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::App;
use crate::problem::Problem;
use crate::routes::export::train_numbers;
use crate::routes::standing::{has_counts, last_closing};
use crate::staff::Staff;
use crate::wire::LocalTime;

#[derive(Serialize, ToSchema)]
#[schema(as = Figures)]
pub(super) struct FiguresView {
    sold: u64,
    /// Unpaid, or in review.
    held: u64,
    /// On a run, the places that are free all the way. It leaves out classes without a cap, and is null if all are so.
    available: Option<u64>,
    held_back: u64,
    /// Forms that wait for a paused sale.
    queued: u64,
    /// Forms that wait for a draw.
    entries: u64,
    /// Orders in line for freed places.
    waiting: u64,
    /// Passes of waiting rooms that can be used.
    passes: u64,
}

impl From<Figures> for FiguresView {
    fn from(figures: Figures) -> FiguresView {
        let Figures { sold, held, available, held_back, queued, entries, waiting, passes } =
            figures;
        FiguresView { sold, held, available, held_back, queued, entries, waiting, passes }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveOffer)]
pub(super) struct Summary {
    id: String,
    /// `event`, `post`, `run`, `timetable` or `exam`.
    kind: &'static str,
    /// For a run, its train numbers.
    name: String,
    /// A run's first and last stop.
    ends: Option<[String; 2]>,
    /// Null for a timetable.
    starts: Option<LocalTime>,
    /// `called_off`, `over`, `suspended`, `paused`, `not_open`, `closed` or `on_sale`: the first that holds.
    state: &'static str,
    figures: FiguresView,
}

/// One seller at one moment.
pub(super) struct Look {
    pub seller: Arc<SellerHandle>,
    pub catalog: Arc<Catalog>,
    pub now: Time,
}

impl Look {
    /// At the seller of `offer` or, without one, at the one that is named.
    pub fn new(
        app: &App,
        staff: &Staff,
        offer: Option<&str>,
        seller: Option<&str>,
    ) -> Result<Look, Problem> {
        let seller = if let Some(offer) = offer {
            staff.check_offer(offer)?;
            app.node.seller_of(offer)?
        } else {
            let id = staff.choose_seller(seller)?;
            let found = app.node.sellers().into_iter().find(|handle| handle.seller.id == id);
            found.ok_or_else(|| Problem::invalid("seller", "it has no catalog yet"))?
        };
        let catalog = seller.view().inventory.catalog().clone();
        Ok(Look { seller, catalog, now: app.node.clock().now() })
    }

    pub fn find(&self, id: &str) -> Result<Scope<'_>, Refusal> {
        let catalog = &*self.catalog;
        let offer = catalog.offer(id).filter(|offer| has_counts(offer, self.now)).map(Scope::Offer);
        let timetable = || catalog.timetable(id).map(|timetable| Scope::Timetable(timetable));
        let exam = || catalog.exam(id).map(|exam| Scope::Exam(catalog, exam));
        offer.or_else(timetable).or_else(exam).ok_or(Refusal::UnknownOffer)
    }

    /// The offer that has the dates of `scope`. All the posts of an exam have the same.
    pub fn dated<'a>(&'a self, scope: Scope<'a>) -> Option<Offer<'a>> {
        match scope {
            Scope::Offer(offer) => Some(offer),
            Scope::Exam(_, exam) => self.catalog.posts_of(&exam.id).next().map(|p| Offer::Event(p)),
            Scope::Timetable(_) | Scope::Seller(_) => None,
        }
    }

    pub fn summary(&self, scope: Scope) -> Summary {
        let (id, kind, name) = identity(scope);
        let dated = self.dated(scope);
        let ends = dated.and_then(|offer| {
            let run = offer.run()?;
            Some([0, offer.all_legs().to].map(|call| run.stop(call).name.clone()))
        });
        Summary {
            starts: dated.map(|one| LocalTime::at(one.starts(one.all_legs()), one.first_zone())),
            state: self.state(&id, scope),
            figures: self.seller.figures(scope, self.now).into(),
            id,
            kind,
            name,
            ends,
        }
    }

    fn state(&self, id: &str, scope: Scope) -> &'static str {
        let (offer, now) = (self.dated(scope), self.now);
        let is_closed = offer.is_some_and(|offer| last_closing(&offer) <= now)
            || matches!(scope, Scope::Timetable(timetable) if timetable.presale_days == 0);
        let inventory = &self.seller.view().inventory;
        let states = [
            (inventory.facts.is_called_off(id), "called_off"),
            (offer.is_some_and(|offer| offer.ends() <= now), "over"),
            (inventory.is_suspended(id), "suspended"),
            (inventory.is_paused(id), "paused"),
            (offer.and_then(|offer| offer.opens()).is_some_and(|opens| now < opens), "not_open"),
            (is_closed, "closed"),
        ];
        states.into_iter().find(|(holds, _)| *holds).map_or("on_sale", |(_, state)| state)
    }
}

/// Its id, kind and name.
pub(super) fn identity(scope: Scope) -> (String, &'static str, String) {
    match scope {
        Scope::Offer(Offer::Event(event)) => {
            let kind = if event.post.is_some() { "post" } else { "event" };
            (event.id.to_string(), kind, event.name.clone())
        }
        Scope::Offer(Offer::Run(run)) => (run.id().to_string(), "run", train_numbers(&run)),
        Scope::Timetable(one) => (one.id.to_string(), "timetable", one.name.clone()),
        Scope::Exam(_, exam) => (exam.id.to_string(), "exam", exam.name.clone()),
        Scope::Seller(_) => (String::new(), "seller", String::new()),
    }
}
