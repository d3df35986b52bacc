//! The check's part on money: the ways to pay, and the terms.

use onsale_catalog::money_settings;
use onsale_engine::records::Method;

use super::warnings::Warnings;
use super::{CheckSection, Subject, list};

impl Subject<'_> {
    fn has_clerks(&self) -> bool {
        self.seller.view().inventory.facts.key_holders().any(|holder| holder.is_clerk)
    }

    pub(super) fn payments(&self) -> CheckSection {
        let (terms, mut section) = (self.offer.terms(), CheckSection::new("Money"));
        let methods = self.app.node.methods(self.id).into_iter().map(Method::name);
        let cash = self.has_clerks().then_some("cash (clerks)");
        section.add("payment methods", list(methods.chain(cash)));
        section.add("currency", terms.currency.code());
        money_settings(terms).into_iter().for_each(|(name, value)| section.add(name, value));
        section
    }

    pub(super) fn warn_of_money(&self, warnings: &mut Warnings) {
        let (terms, methods) = (self.offer.terms(), self.app.node.methods(self.id));
        if self.priced().next().is_none() {
            return;
        }
        if methods.is_empty() {
            let (priced, has_clerks) = (list(self.priced().map(|c| &c.id)), self.has_clerks());
            let remedy = if has_clerks {
                "Only clerks can sell it, for cash; send buyers to them"
            } else {
                "Add an account that takes this currency to [payments], make it free, or sell it \
                 for cash with `onsale key issue NAME --clerk`"
            };
            let currency = terms.currency.code();
            let detail =
                format!("The public has no way to pay {currency} for class {priced}. {remedy}.");
            warnings.add(!has_clerks, "no_way_to_pay", detail);
        } else if let (Some(bank), [Method::Bank]) = (terms.money.bank, &*methods) {
            let detail = format!(
                "The public can pay only by bank, which takes {} tickets at a time and none after \
                 its `cut_off`. Add an account to [payments].",
                bank.per_offer
            );
            warnings.warn("only_bank", detail);
        }
    }
}
