//! One test binary, since linking is what takes the time.

mod bundles;
mod catalog_file;
mod connections;
mod exams;
mod feeds;
mod halls;
mod limits;
mod lists;
mod makeups;
mod merging;
mod money;
mod real_feeds;
mod sale_rules;
mod search;
mod sheets;
mod support;
mod tables;
mod tariffs;
