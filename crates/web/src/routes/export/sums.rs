//! Sums by key in bounded memory. If there are too many keys, the orders are read again for the rest.

use std::collections::BTreeMap;

use onsale_node::NodeError;

/// Some 50 MB.
pub(super) const MOST_KEYS: usize = 200_000;

/// Has the lowest keys from `first` on.
pub(super) struct Sums<K, V> {
    sums: BTreeMap<K, V>,
    most: usize,
    first: Option<K>,
    /// The lowest key that is left for the next reading.
    next: Option<K>,
}

impl<K: Ord, V: Default> Sums<K, V> {
    /// Gives `write` every sum that `read` adds to, by rising key.
    pub fn each(
        most: usize,
        mut read: impl FnMut(&mut Sums<K, V>) -> Result<(), NodeError>,
        mut write: impl FnMut(K, V) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        let mut first = None;
        loop {
            let mut part = Sums { sums: BTreeMap::new(), most, first, next: None };
            read(&mut part)?;
            part.sums.into_iter().try_for_each(|(key, sum)| write(key, sum))?;
            if part.next.is_none() {
                return Ok(());
            }
            first = part.next;
        }
    }

    pub fn add(&mut self, key: K, add: impl FnOnce(&mut V)) {
        let is_early = self.first.as_ref().is_some_and(|first| key < *first);
        if is_early || self.next.as_ref().is_some_and(|next| *next <= key) {
            return;
        }
        add(self.sums.entry(key).or_default());
        if self.sums.len() > self.most {
            self.next = self.sums.pop_last().map(|(key, _)| key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_keys_than_fit_come_out_whole_and_in_order() {
        let mut written = Vec::new();
        let read = |sums: &mut Sums<u32, u32>| {
            (0..30).for_each(|number| sums.add(number * 7 % 10, |count| *count += 1));
            assert!(sums.sums.len() <= 3);
            Ok(())
        };
        let write = |key, count| {
            written.push((key, count));
            Ok(())
        };
        assert!(Sums::each(3, read, write).is_ok());
        assert_eq!(written, Vec::from_iter((0..10).map(|key| (key, 3))));
    }
}
