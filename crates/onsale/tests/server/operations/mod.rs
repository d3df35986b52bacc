//! A seller who changes things while tickets are out.
