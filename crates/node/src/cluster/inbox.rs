//! A node's copy of one seller's inbox: all of it on the writer, and elsewhere what is promised.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use onsale_engine::records::{FormatError, decode_versioned};
use onsale_engine::values::{KeyedHash, Time};
use onsale_engine::{Command, Form};
use onsale_store::{Listed, ParcelId, StoreError};

use super::Peer;
use super::parcel::{Kind, Parcel};
use crate::SellerHandle;
use crate::catalogs::Staged;

/// Its sender has long given up on a parcel this old. A cancellation or a pause must not strike
/// an hour late.
const STALE: Duration = Duration::from_secs(10);

/// The forms in the inbox that have been answered 202, each with its parcel and command.
#[derive(Default)]
pub(super) struct Promised(HashMap<KeyedHash, (Arc<Parcel>, usize)>);

impl Promised {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, form: KeyedHash) -> bool {
        self.0.contains_key(&form)
    }

    pub fn get(&self, key: KeyedHash) -> Option<&Form> {
        let (parcel, command) = self.0.get(&key)?;
        parcel.commands[*command].forms().iter().find(|form| form.keys.form == key)
    }

    fn add(&mut self, parcel: &Arc<Parcel>) {
        for (index, command) in parcel.commands.iter().enumerate() {
            for form in command.forms() {
                self.0.entry(form.keys.form).or_insert_with(|| (parcel.clone(), index));
            }
        }
    }

    fn remove(&mut self, parcel: &Parcel) {
        parcel.forms().for_each(|form| drop(self.0.remove(&form.keys.form)));
        if self.0.is_empty() {
            self.0.shrink_to_fit();
        }
    }
}

pub(super) struct Waiting {
    pub id: ParcelId,
    pub is_promised: bool,

    /// None if it is only to be thrown away.
    pub parcel: Option<Arc<Parcel>>,
    /// The catalog that it activates is read and indexed beside the writer.
    staging: Option<JoinHandle<Result<Staged, StoreError>>>,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Inbox(Vec<Waiting>);

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn has_ready(&self) -> bool {
        self.0.iter().any(Waiting::is_ready)
    }

    /// When the oldest promised parcel was sent.
    pub fn first_promised(&self) -> Option<Time> {
        self.0.iter().filter_map(Waiting::promised_at).min()
    }

    /// Those that need not be read again.
    pub fn known(&self, only_promised: bool) -> Vec<ParcelId> {
        let known = self.0.iter().filter(|waiting| waiting.is_promised || !only_promised);
        known.map(|waiting| waiting.id).collect()
    }

    /// The orders of every form that has left the inbox must have been published. `consumed` are
    /// the parcels that the caller has taken since the last time.
    pub fn update(
        &mut self,
        listed: Vec<Listed>,
        consumed: &[Waiting],
        handle: &Arc<SellerHandle>,
        peer: &Peer,
    ) -> Result<(), StoreError> {
        let mut before: HashMap<_, _> =
            self.0.drain(..).map(|waiting| (waiting.id, waiting)).collect();
        let mut new = Vec::new();
        for Listed { id, is_promised, age, content } in listed {
            let waiting = match (before.remove(&id), content) {
                (Some(known), _) if known.is_promised == is_promised => known,
                (Some(known), _) => {
                    let parcel = known.parcel.and_then(Arc::into_inner);
                    // One that had been found stale is read again.
                    let Some(parcel) = parcel else { continue };
                    Waiting::new(id, is_promised, Some(parcel), handle).noted_in(&mut new)
                }
                (None, Some(content)) => {
                    let parcel = match decode_versioned(&content) {
                        Ok(parcel) => Some(parcel).filter(|_| is_promised || age < STALE),
                        Err(error @ FormatError::TooNew(_)) => return Err(error.into()),
                        Err(error) if is_promised => return Err(error.into()),
                        // A newer node's command, in the middle of an upgrade. Its sender gets a 503.
                        Err(_) => None,
                    };
                    Waiting::new(id, is_promised, parcel, handle).noted_in(&mut new)
                }
                (None, None) => continue,
            };
            self.0.push(waiting);
        }
        let gone = before.values().chain(consumed).filter(|waiting| waiting.is_promised);
        let gone: Vec<_> = gone.filter_map(|waiting| waiting.parcel.as_ref()).collect();
        if !gone.is_empty() || !new.is_empty() {
            let mut promised = peer.promised.write();
            gone.into_iter().for_each(|parcel| promised.remove(parcel));
            new.iter().for_each(|parcel| promised.add(parcel));
        }
        Ok(())
    }

    pub fn clear(&mut self, peer: &Peer) {
        self.0.clear();
        *peer.promised.write() = Promised::default();
    }

    /// The oldest parcels, up to about `weight` of each kind. With `promised_at`, only calls and
    /// the forms that were promised and sent in that second.
    pub fn take(
        &mut self,
        promised_at: Option<Time>,
        weight: usize,
        handle: &SellerHandle,
    ) -> Vec<Waiting> {
        let mut taken = self.next(promised_at, weight);
        taken.iter_mut().for_each(|waiting| waiting.fill_in_catalog(handle));
        taken
    }

    fn next(&mut self, promised_at: Option<Time>, weight: usize) -> Vec<Waiting> {
        let mut room = [weight; Kind::COUNT];
        let fits = |waiting: &mut Waiting| {
            let (parcel, kind) = (waiting.parcel.as_ref(), waiting.kind());
            let room = &mut room[kind as usize];
            let is_its_time = kind == Kind::Calls || waiting.promised_at() == promised_at;
            let fits = *room > 0 && waiting.is_ready() && is_its_time;
            *room =
                room.saturating_sub(parcel.filter(|_| fits).map_or(0, |parcel| parcel.weight()));
            fits
        };
        let mut taken: Vec<_> = self.0.extract_if(.., fits).collect();
        taken.sort_by_key(Waiting::kind);
        taken
    }
}

impl Waiting {
    fn new(
        id: ParcelId,
        is_promised: bool,
        mut parcel: Option<Parcel>,
        handle: &Arc<SellerHandle>,
    ) -> Waiting {
        let mut staging = None;
        for command in parcel.iter_mut().flat_map(|parcel| &mut parcel.commands) {
            command.forms_mut().iter_mut().for_each(|form| form.is_promised = is_promised);
            if let Command::ChangeCatalog { replaces_version, blob: Some(blob), .. } = *command {
                let handle = handle.clone();
                staging = Some(std::thread::spawn(move || {
                    Staged::read(&handle, replaces_version + 1, blob)
                }));
            }
        }

        Waiting { id, is_promised, parcel: parcel.map(Arc::new), staging }
    }

    fn noted_in(self, promised: &mut Vec<Arc<Parcel>>) -> Waiting {
        promised.extend(self.parcel.clone().filter(|_| self.is_promised));
        self
    }

    fn promised_at(&self) -> Option<Time> {
        Some(self.parcel.as_ref()?.sent_at).filter(|_| self.is_promised)
    }

    fn kind(&self) -> Kind {
        self.parcel.as_ref().map_or(Kind::Calls, |parcel| parcel.kind)
    }

    fn is_ready(&self) -> bool {
        self.staging.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// A node sends one change of catalog at a time.
    fn fill_in_catalog(&mut self, handle: &SellerHandle) {
        let Some(staging) = self.staging.take() else { return };
        let command =
            self.parcel.as_mut().and_then(Arc::get_mut).and_then(|p| p.commands.first_mut());
        match (staging.join().expect("a panic ends the process"), command) {
            (Ok(staged), Some(Command::ChangeCatalog { catalog, .. })) => {
                *catalog = staged.catalog.clone();
                *handle.staged.lock() = Some(staged);
            }
            _ => self.parcel = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holders_go_first_and_newcomers_wait_while_promised_forms_are_decided() {
        let parcels = [
            (Kind::Forms, true, 10),
            (Kind::Forms, true, 11),
            (Kind::Forms, false, 12),
            (Kind::Calls, false, 13),
        ];
        let waiting = parcels.map(|(kind, is_promised, id)| {
            let parcel = Parcel {
                sent_at: Time(id),
                commands: vec![Command::KeepTime],
                errands: Vec::new(),
                kind,
            };
            Waiting { id, is_promised, parcel: Some(Arc::new(parcel)), staging: None }
        });
        let mut inbox = Inbox(waiting.into());
        let mut turn = || -> Vec<_> {
            inbox.next(inbox.first_promised(), 100).iter().map(|taken| taken.id).collect()
        };
        assert_eq!([turn(), turn(), turn()], [vec![13, 10], vec![11], vec![12]]);
    }
}
