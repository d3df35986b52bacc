//! Takes a form to its seller: refuse it from the view if that is certain, else hash, seal, queue.

use std::sync::Arc;

use onsale_engine::catalog::{Catalog, Door, Pace};
use onsale_engine::doors::Applicant;
use onsale_engine::records::{Channel, EntryCode, FormKeys, Order};
use onsale_engine::values::{Id, KeyedHash, OrderNumber, Time};
use onsale_engine::{
    Action, Actor, Command, Form, Outcome, Refusal, Target, Wish, check_form_age, resend,
};

use crate::seller::Lane;
use crate::{CheckedForm, Key, Node, NodeError, SellerHandle, View};

#[derive(Clone)]
pub struct Sender {
    pub network: KeyedHash,
    pub channel: Channel,
    pub key: Option<Box<Key>>,
    /// A throttled sender gets answers to resends, and refusals that are the same for everyone.
    pub is_throttled: bool,
    /// Set while the server has no time for a new form.
    pub is_shed: bool,
}

pub struct Placed {
    pub number: OrderNumber,
    pub order: Order,
    pub place: Option<u32>,
    pub catalog: Arc<Catalog>,
    /// False for a resend.
    pub is_new: bool,
}

/// Why a form does not go to its writer.
pub struct Unplaced {
    pub error: NodeError,
    /// If there is one, the error holds only if [`Node::still_stands`].
    pub doubt: Option<Doubt>,
}

impl<E: Into<NodeError>> From<E> for Unplaced {
    fn from(error: E) -> Unplaced {
        Unplaced { error: error.into(), doubt: None }
    }
}

/// A refusal from the view of a node that may be a moment behind the others.
pub struct Doubt {
    /// With the last batch that the view had.
    seller: Option<(Arc<SellerHandle>, u64)>,
    form: KeyedHash,
}

/// A form that is ready for its seller's writer.
pub struct Prepared {
    form: Form,
    course: Course,
}

/// What is needed of a form once the writer has it.
struct Course {
    seller: Arc<SellerHandle>,
    /// The other sellers that may know its id.
    others: Vec<Arc<SellerHandle>>,
    /// Whether another seller may have its people on a train.
    has_rivals: bool,
    keys: FormKeys,
    offer: Id,
    lane: Lane,
    /// What is wrong with it, unless it is a resend.
    fault: Option<Box<NodeError>>,
}

impl Node {
    /// Does at once all that needs `form`. The future that decides it is small, which matters
    /// since the server copies it several times for each request.
    pub fn place<'a>(
        &'a self,
        form: &CheckedForm,
        sender: &Sender,
    ) -> Result<impl Future<Output = Result<Placed, NodeError>> + use<'a>, Unplaced> {
        let Prepared { form, course } = self.prepare(form, sender)?;
        let mut form = Box::new(form);
        Ok(async move {
            if !course.others.is_empty() {
                Box::pin(course.check_unused()).await?;
            }
            if course.has_rivals {
                Box::pin(self.ask_rivals(&course.seller, std::slice::from_mut(&mut *form))).await;
            }
            let answer = course.seller.send(course.lane, Command::Place(form))?.await;
            self.conclude(&course, answer).await
        })
    }

    /// Waits until this node is up to date. If that brings anything, the form has to be placed again.
    pub async fn still_stands(&self, Doubt { seller, form }: Doubt) -> Result<bool, NodeError> {
        let Some((seller, sequence)) = seller else {
            return Box::pin(self.refresh()).await.map(|()| false);
        };
        seller.refresh().await?;
        Ok(!seller.is_promised(form) && seller.view().sequence == sequence)
    }

    /// Decides the forms of one key in one batch, each on its own and in order.
    pub async fn place_many(
        &self,
        forms: Vec<Prepared>,
    ) -> Result<Vec<Result<Placed, NodeError>>, NodeError> {
        let (mut sent, mut courses) =
            (Vec::with_capacity(forms.len()), Vec::with_capacity(forms.len()));
        for Prepared { form, course } in forms {
            let unused = course.check_unused().await;
            sent.extend(unused.is_ok().then_some(form));
            courses.push(unused.map(|()| course));
        }
        if let Some(course) = courses.iter().flatten().find(|course| course.has_rivals) {
            self.ask_rivals(&course.seller, &mut sent).await;
        }
        let mut outcomes = match courses.iter().flatten().next() {
            None => Vec::new().into_iter(),
            Some(first) => match first.seller.call(Command::PlaceMany(sent)).await? {
                Outcome::Many(outcomes) => outcomes.into_iter(),
                other => unreachable!("many forms gave {other:?}"),
            },
        };
        let mut placed = Vec::with_capacity(courses.len());
        for course in courses {
            placed.push(match course {
                Ok(course) => {
                    let outcome = outcomes.next().expect("each form has its outcome");
                    self.conclude(&course, outcome.map_err(NodeError::from)).await
                }
                Err(error) => Err(error),
            });
        }
        Ok(placed)
    }

    pub fn prepare(&self, form: &CheckedForm, sender: &Sender) -> Result<Prepared, Unplaced> {
        let (key, now, offer) =
            (self.keys.form(&form.form_id), self.clock().now(), &form.wish.offer);
        let (mut lister, mut others, mut has_rivals) = (None, Vec::new(), false);
        for seller in self.shared.sellers.read().iter() {
            let view = seller.view();
            if lister.is_none() && view.inventory.catalog().lists(offer) {
                lister = Some(seller.clone());
            } else {
                has_rivals |= form.wish.route.is_some() && view.has_trains();
                others.extend(view.forms.may_contain(key).then(|| seller.clone()));
            }
        }
        // Any seller can tell that an offer does not exist.
        let Some(seller) = lister.or_else(|| others.first().cloned()) else {
            let error = check_form_age(form.issued_at, now).err().unwrap_or(Refusal::UnknownOffer);
            let doubt = self.is_clustered().then_some(Doubt { seller: None, form: key });
            return Err(Unplaced { error: error.into(), doubt });
        };
        if sender.key.as_ref().is_some_and(|key| !key.is_for(&seller.seller.id)) {
            return Err(NodeError::OtherSeller.into());
        }

        let is_promised = seller.is_promised(key);
        let view = seller.view();
        let terms = view.inventory.catalog().terms_of(offer);
        let admission = terms.map(|terms| &terms.admission);
        let extra = form.wish.extra();
        let has_others = !extra.onward.is_empty()
            || extra.waitlist.as_ref().is_some_and(|w| !w.options.is_empty());
        let aged = (has_others || terms.is_some_and(|terms| terms.asks_age()))
            .then(|| form.wish_with_ages());
        let is_draw =
            admission.is_some_and(|admission| matches!(admission.door, Door::Draw { .. }));
        let stand_in = form.stand_in(admission.map_or(&[], |admission| &admission.identify_by));
        let mut applicant = form.applicant(&self.keys, sender, stand_in, now);
        let fault = form.check_application(view.inventory.catalog(), now).err().map(Box::new);
        let mut lane = Lane::of_channel(sender.channel);
        if others.is_empty()
            && let Err(error) = refuse_early(
                &seller,
                &view,
                (form, aged.as_ref().unwrap_or(&form.wish)),
                &applicant,
                sender,
                now,
            )
            .and_then(|()| fault.as_deref().cloned().map_or(Ok(()), Err))
        {
            if !is_promised && !view.forms.may_contain(key) {
                let is_doubtful = seller.peer.is_some()
                    && matches!(error, NodeError::Refused(_) | NodeError::Invalid(_));
                let doubt = is_doubtful
                    .then(|| Doubt { seller: Some((seller.clone(), view.sequence)), form: key });
                return Err(Unplaced { error, doubt });
            }
            // It is a resend, from someone who may have lost their answer and hold an order.
            lane = Lane::Looks;
        }
        drop(view);

        // It only looks like a resend so far, and the writer cannot see the fault.
        applicant.is_throttled |= fault.is_some();
        let mut sealed = form.seal(&self.keys, (key, sender.network), applicant, stand_in);
        if let Some(wish) = aged {
            sealed.wish = wish;
        }
        sealed.entry = is_draw.then(|| EntryCode::of(&form.form_id));
        let course = Course {
            seller,
            others,
            has_rivals,
            keys: sealed.keys,
            offer: offer.clone(),
            lane,
            fault,
        };
        Ok(Prepared { form: sealed, course })
    }

    /// How often an offer takes forms from one network, and for one document and one phone.
    pub fn paces(&self, offer: &str) -> Option<(Pace, Option<Pace>, Option<Pace>)> {
        self.shared.sellers.read().iter().find_map(|seller| {
            let view = seller.view();
            let caps = &view.inventory.catalog().terms_of(offer)?.caps;
            Some((caps.network_pace, caps.document_pace, caps.phone_pace))
        })
    }

    async fn conclude(
        &self,
        course: &Course,
        answer: Result<Outcome, NodeError>,
    ) -> Result<Placed, NodeError> {
        let Course { seller, keys, offer, .. } = course;
        let (order, place, is_new) = match answer {
            Ok(Outcome::Placed { order, place }) => (order, place, true),
            Ok(outcome) => {
                let stored = outcome.into_order();
                (stored.order, stored.place, false)
            }
            Err(NodeError::Refused(refusal))
                if may_be_retired(&seller.view(), offer, &refusal, self.clock().now()) =>
            {
                let found = Box::pin(self.retired_order(seller, Target::Form(keys.form))).await?;
                let order = found.ok_or(refusal)?.order;
                resend(keys, &order)?;
                (order, None, false)
            }
            Err(error @ NodeError::Refused(Refusal::Throttled)) => {
                return Err(course.fault.as_deref().cloned().unwrap_or(error));
            }
            Err(error) => return Err(error),
        };
        let number = OrderNumber { seller: seller.seller.code, serial: order.serial };
        let catalog = seller.view().inventory.catalog().clone();
        Ok(Placed { number, order, place, catalog, is_new })
    }
}

impl Course {
    /// A form id that one seller knows cannot be used for an offer of another.
    async fn check_unused(&self) -> Result<(), NodeError> {
        let (target, actor) = (Target::Form(self.keys.form), Actor::Staff);
        for other in &self.others {
            match other.call(Command::OnOrder { target, actor, action: Action::Look }).await {
                Ok(_) => return Err(Refusal::FormReused.into()),
                Err(NodeError::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Whether a refused form could be the resend of an order that has left memory.
fn may_be_retired(view: &View, offer: &str, refusal: &Refusal, now: Time) -> bool {
    !matches!(refusal, Refusal::SoldOut { .. } | Refusal::FormReused)
        && view.inventory.catalog().has_retired(offer, now)
}

/// Refuses, without the writer, what cannot succeed as a new form.
fn refuse_early(
    seller: &SellerHandle,
    view: &View,
    (form, wish): (&CheckedForm, &Wish),
    applicant: &Applicant,
    sender: &Sender,
    now: Time,
) -> Result<(), NodeError> {
    let verdict = check_form_age(form.issued_at, now)
        .and_then(|()| view.inventory.select(wish, applicant, now));
    match verdict {
        // The writer may be retiring its order this moment, so it has to pass through there.
        Err(refusal) if may_be_retired(view, &form.wish.offer, &refusal, now) => Ok(()),
        Err(refusal) => Err(refusal.into()),
        Ok(_) if sender.is_shed => Err(NodeError::Busy),
        Ok(_) => {
            seller.database.folding.shedding().map_or(Ok(()), |cause| Err(NodeError::Store(cause)))
        }
    }
}
