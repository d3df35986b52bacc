//! Paying, refunding, changing and reconciling.
