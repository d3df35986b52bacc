//! The doors of a sale, its customers and its limits.

mod allotments;
mod bulk;
mod bulk_files;
mod changes;
mod customers;
mod drand;
mod draw;
mod draw_record;
mod held_back;
mod hoarding;
mod identities;
mod identity_checks;
mod keys;
mod overload;
mod passes;
mod phones;
mod presale;
mod push;
mod queue;
mod quiz;
mod rates;
mod room;
mod strangers;
