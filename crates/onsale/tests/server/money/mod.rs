//! Paying, refunding, changing and reconciling.

mod bank;
mod bank_answers;
mod bank_files;
mod banking;
mod call_off;
mod card_sale;
mod changes;
mod deadline;
mod late;
mod refunds;
mod pay_page;
mod scenarios;
mod shop;
mod stripe;
mod stripe_refunds;
