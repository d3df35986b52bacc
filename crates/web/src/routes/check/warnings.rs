//! What would stop a sale, and what is likely to be a mistake, each with its remedy.

use onsale_engine::catalog::{Class, Door};
use onsale_engine::values::Amount;
use onsale_node::{Alert, Firing, needs_sms};

use super::{CheckWarning, Subject, list, span};
use crate::limits::codes_per_day;
use crate::routes::standing::last_closing;

/// Fewer questions than this are soon passed around with their answers.
const SMALL_QUIZ: usize = 20;
/// A draw's winners are not at their screens when they win.
const SHORT_DRAW_HOLD_SECONDS: u32 = 30 * 60;

#[derive(Default)]
pub(super) struct Warnings(Vec<CheckWarning>);

impl Warnings {
    pub fn add(&mut self, stops_sale: bool, code: &str, detail: impl Into<String>) {
        self.0.push(CheckWarning { code: code.to_owned(), stops_sale, detail: detail.into() });
    }

    fn stop(&mut self, code: &str, detail: impl Into<String>) {
        self.add(true, code, detail);
    }

    pub fn warn(&mut self, code: &str, detail: impl Into<String>) {
        self.add(false, code, detail);
    }
}

impl Subject<'_> {
    pub(super) fn warnings(&self) -> Vec<CheckWarning> {
        let mut warnings = Warnings::default();
        self.warn_of_server(&mut warnings);
        self.warn_of_sale(&mut warnings);
        self.warn_of_money(&mut warnings);
        self.warn_of_admission(&mut warnings);
        self.classes.iter().for_each(|class| self.warn_of_class(class, &mut warnings));
        warnings.0.sort_by_key(|warning| !warning.stops_sale);
        warnings.0
    }

    fn warn_of_server(&self, warnings: &mut Warnings) {
        let (node, limits) = (&self.app.node, &self.app.config.limits);
        for Firing { alert, detail, .. } in node.alerts() {
            warnings.add(
                matches!(alert, Alert::StalledJournal | Alert::NoWriter),
                alert.name(),
                detail,
            );
        }
        if let Some(cause) = self.seller.shedding() {
            warnings.stop("shedding", format!("New forms are refused: {cause}. Check the store."));
        }
        if node.is_test() {
            let detail = "The server is in test mode, and takes no real money. For a real sale, \
                          serve another store without --test-mode.";
            warnings.warn("test_mode", detail);
        }
        if !limits.exempt_networks.is_empty() {
            let detail = format!(
                "No limit per network applies to {}. Take out of `exempt_networks` any that \
                 buyers can come from.",
                list(&limits.exempt_networks)
            );
            warnings.warn("exempt_networks", detail);
        }
        if limits.trusted_proxies.is_empty() {
            let detail = "No proxy is trusted, so all buyers behind one would share the limits of \
                          one network. Name yours in `trusted_proxies`.";
            warnings.warn("no_trusted_proxy", detail);
        }
        if node.services.alerts.is_none() {
            let detail =
                "Alerts reach only the log and the metrics. Add [alerts] to the configuration.";
            warnings.warn("no_alert_hook", detail);
        }
    }

    fn places_left(&self) -> u64 {
        self.census.classes.iter().map(|c| c.available + c.held + c.held_back).sum()
    }

    fn warn_of_sale(&self, warnings: &mut Warnings) {
        let run = self.offer.run();
        if self.seller.view().inventory.facts.is_called_off(self.id) {
            warnings.stop(
                "called_off",
                "It has been called off for good. To sell it again, give it a new id.",
            );
        } else if run.is_some_and(|run| run.timetable.presale_days == 0) {
            warnings.stop("closed", "No date is on sale. Set `presale_days`.");
        } else if self.is_timetable && self.census.offers == 0 {
            let detail = "No train runs within a year. Check the feed's calendar.";
            warnings.stop("closed", detail);
        } else if !self.is_timetable
            && let closes = last_closing(&self.offer)
            && closes <= self.now
        {
            let remedy = if run.is_some() { "Check a later run" } else { "Move `sale_closes`" };
            let detail = format!("The sale closed at {}. {remedy}.", self.time(closes));
            warnings.stop("closed", detail);
        } else if self.places_left() == 0 && run.is_none() {
            // A run with no place free all the way may still have some for a part of it.
            warnings.stop("sold_out", "No place is left. Add places to a class.");
        }
        if self.is_paused() {
            let of_timetable = run.map(|run| run.timetable.id.as_str());
            let paused = of_timetable.filter(|id| self.seller.view().inventory.is_paused(id));
            let detail = format!(
                "The sale is paused, so no form is decided. Run `onsale resume {}`.",
                paused.unwrap_or(self.id)
            );
            warnings.stop("paused", detail);
        }
        let terms = self.offer.terms();
        let is_draw = matches!(terms.admission.door, Door::Draw { .. });
        if is_draw && terms.hold_seconds < SHORT_DRAW_HOLD_SECONDS && self.priced().next().is_some()
        {
            let detail = format!(
                "Winners have only {} to learn that they won and to pay. Set `hold` to {} or more.",
                span(terms.hold_seconds),
                span(SHORT_DRAW_HOLD_SECONDS)
            );
            warnings.warn("short_hold", detail);
        }
    }

    pub(super) fn priced(&self) -> impl Iterator<Item = &Class> {
        let is_priced =
            |class: &&Class| [class.base_price, class.price_per_km] != [Amount::ZERO; 2];
        self.classes.iter().copied().filter(is_priced)
    }

    fn warn_of_admission(&self, warnings: &mut Warnings) {
        let (terms, services) = (self.offer.terms(), &self.app.node.services);
        if let Some(table) = services.missing_for(terms) {
            let detail = format!(
                "The sale needs a service that the server lacks. Add {table} to its configuration."
            );
            warnings.stop("missing_service", detail);
        }
        let (codes, places) = (codes_per_day(self.app), self.places_left());
        if needs_sms(&terms.admission) && services.sms.is_some() && u64::from(codes) < places {
            let detail = format!(
                "Buyers need a code by SMS, but only {codes} are sent a day, for {places} places. \
                 Raise `per_day` in [sms]."
            );
            warnings.warn("low_sms_cap", detail);
        }
        let questions = terms.admission.quiz.len();
        if (1..SMALL_QUIZ).contains(&questions) {
            let detail = format!(
                "A script soon knows all the answers of a quiz bank of {questions}. \
                 Give it {SMALL_QUIZ} questions or more."
            );
            warnings.warn("small_quiz", detail);
        }
    }

    fn warn_of_class(&self, class: &Class, warnings: &mut Warnings) {
        let (view, id) = (self.seller.view(), self.id);
        for (wave, at) in view.inventory.coming_waves(id, &self.offer, class, self.now) {
            if at.is_none() {
                let detail = format!(
                    "{} places wait for staff. Run `onsale release {id} {} --wave {}` in time, or \
                     give the wave an `at`.",
                    wave.size, class.id, wave.id
                );
                warnings.warn("manual_wave", detail);
            }
        }
        for allotment in &class.held_back.allotments {
            let name = &allotment.institution;
            let lasts = allotment.until.is_none_or(|until| self.now < self.offer.time_of(until));
            let mut holders = view.inventory.facts.key_holders();
            if lasts && !holders.any(|holder| holder.name == *name && !holder.is_clerk) {
                let detail = format!(
                    "{} places of {} are kept for {name}, which has no institution's key. \
                     Run `onsale key issue {name}`, or remove the allotment.",
                    allotment.size, class.id
                );
                warnings.warn("allotment_without_key", detail);
            }
        }
    }
}
