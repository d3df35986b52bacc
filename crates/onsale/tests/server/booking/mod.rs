//! The waitlist, fares, seats and journeys, as buyers meet them.
