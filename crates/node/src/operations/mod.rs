//! What staff do to a sale that is running: suspending, importing and shipping.
