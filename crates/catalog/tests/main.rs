//! One test binary, since linking is what takes the time.

mod bundles;
mod catalog_file;
mod feeds;
mod merging;
mod real_feeds;
mod search;
mod support;
mod tables;
