//! Applications from their photos to their desks.
