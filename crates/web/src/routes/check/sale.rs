//! The check's parts on the sale: its door and times, who is let in, and its stock.

use onsale_engine::catalog::{Class, Door, Question};
use onsale_engine::values::{Amount, Time};

use super::{CheckSection, Subject, list, span, yes_or_no};
use crate::routes::standing::last_closing;

impl Subject<'_> {
    pub(super) fn is_paused(&self) -> bool {
        self.seller.view().inventory.is_paused(self.id)
    }

    pub(super) fn money(&self, amount: Amount) -> String {
        let currency = self.offer.terms().currency;
        format!("{} {}", currency.format(amount), currency.code())
    }

    pub(super) fn sale(&self) -> CheckSection {
        let (offer, mut section) = (&self.offer, CheckSection::new("Sale"));
        let door = offer.terms().admission.door;
        section.add("door", door.name());
        if let Some(run) = offer.run().filter(|_| self.is_timetable) {
            section.add("presale days", run.timetable.presale_days);
            section.add("runs counted", self.census.offers);
            section.add("times are for", format!("{}, the next date to open", run.day.date()));
        }
        let opens = offer.opens().or(offer.run().map(|_| Time::NEVER));
        section.add("opens", opens.map_or_else(|| "at once".to_owned(), |at| self.time(at)));
        if !self.is_timetable && opens != Some(Time::NEVER) {
            section.add("closes", self.time(last_closing(offer)));
        }
        match door {
            Door::Open => {}
            Door::Draw { closes, drand } => {
                section.add("draw closes", self.time(offer.time_of(closes)));
                section.add("draw randomness", if drand { "drand" } else { "seed" });
                section.add("draw entries", self.census.draw_entries);
                section.add("waiting orders", self.census.waiting_orders);
            }
            Door::Room { size } => {
                section.add("room size", size);
                section.add("valid passes", self.census.valid_passes);
            }
        }
        section.add("paused", yes_or_no(self.is_paused()));
        section.add("queued forms", self.census.queued_forms);
        section.add("hold", span(offer.terms().hold_seconds));
        section
    }

    pub(super) fn admission(&self) -> CheckSection {
        let admission = &self.offer.terms().admission;
        let mut section = CheckSection::new("Admission");
        section.add("quiz questions", admission.quiz.len());
        if !admission.quiz.is_empty() {
            section.add("quiz fingerprint", self.fingerprint(&admission.quiz));
        }
        section.add("presale codes", admission.presale.as_ref().map_or(0, |p| p.codes.len()));
        if let Some(presale) = &admission.presale {
            let uses = presale.uses.map_or_else(|| "unlimited".to_owned(), |uses| uses.to_string());
            section.add("uses of a code", uses);
            let opens = presale.opens.map(|opens| self.time(self.offer.time_of(opens)));
            section.add("presale opens", opens.as_deref().unwrap_or("the whole sale needs a code"));
        }
        section.add("verified phone", yes_or_no(admission.verified_phone));
        section.add("verified identity", yes_or_no(admission.verified_identity));
        section.add("identity checked later", yes_or_no(admission.checks_identity));
        section.add("identified by", list(admission.identify_by.iter().map(|kind| kind.name())));
        section
    }

    /// It is keyed, or the answers of a small bank could be found from it by trying.
    fn fingerprint(&self, quiz: &[Question]) -> String {
        let bank: Vec<_> = quiz.iter().map(|q| ("quiz", &q.text, &q.choices, &q.answers)).collect();
        let bank = serde_json::to_string(&bank).expect("text can be written as JSON");
        format!("{:08x}", self.app.node.keys.secret(&bank).0 >> 32)
    }

    pub(super) fn stock(&self) -> CheckSection {
        let mut section = CheckSection::new("Stock");
        for stock in &self.census.classes {
            let counts = format!(
                "{} available, {} held, {} sold, {} held back",
                stock.available, stock.held, stock.sold, stock.held_back
            );
            section.add(stock.class.as_str(), counts);
        }
        section
    }

    pub(super) fn class(&self, class: &Class) -> CheckSection {
        let (id, offer) = (self.id, &self.offer);
        let mut section = CheckSection::new(format!("Class {}", class.id));
        section.add("price", self.money(class.base_price));
        if class.price_per_km != Amount::ZERO {
            section.add("price per km", self.money(class.price_per_km));
        }
        section.add("places", class.capacity.size());

        let view = self.seller.view();
        let (inventory, held_back) = (&view.inventory, &class.held_back);
        let coming: Vec<_> = inventory.coming_waves(id, offer, class, self.now).collect();
        for wave in &held_back.waves {
            let state = match coming.iter().find(|(coming, _)| coming.id == wave.id) {
                None => "released".to_owned(),
                Some((_, None)) => "when staff release it".to_owned(),
                Some((_, Some(at))) => format!("at {}", self.time(*at)),
            };
            section.add(format!("wave {}", wave.id), format!("{}, {state}", wave.size));
        }
        if held_back.reserve > 0 {
            let left = inventory.reserve_left(id, class);
            section.add("reserve", format!("{}, of which {left} not released", held_back.reserve));
        }
        for allotment in &held_back.allotments {
            let until = allotment.until.map(|until| self.time(offer.time_of(until)));
            let terms =
                format!("{}, until {}", allotment.size, until.as_deref().unwrap_or("the end"));
            section.add(format!("allotment {}", allotment.institution), terms);
        }
        section
    }
}
