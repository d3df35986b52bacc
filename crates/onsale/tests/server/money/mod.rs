//! Paying, refunding, changing and reconciling.

mod accounting;
mod alipay;
mod bank;
mod bank_answers;
mod bank_files;
mod banking;
mod call_off;
mod card_sale;
mod changes;
mod deadline;
mod discounts;
mod late;
mod ledger;
mod pay_page;
mod receipts;
mod reconcile;
mod refunding;
mod refunds;
mod scenarios;
mod shop;
mod statements;
mod stripe;
mod stripe_refunds;
mod wallet_sale;
mod wallets;
mod wechat;
