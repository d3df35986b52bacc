//! An exam office, from its posts to its rooms.
