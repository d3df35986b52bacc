//! One test binary, since linking is what takes the time.

mod bundles;
mod catalog_file;
mod feeds;
mod lists;
mod merging;
mod money;
mod real_feeds;
mod sale_rules;
mod search;
mod sheets;
mod support;
mod tables;
