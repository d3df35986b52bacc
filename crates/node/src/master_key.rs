//! The master key, which is kept outside the store and wraps the keys in it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use aws_lc_rs::aead::{Aad, NONCE_LEN, Nonce};
use zeroize::Zeroizing;

use crate::StartError;
use crate::keys::{KEY_LEN, cipher, random};

type Secret = Zeroizing<[u8; KEY_LEN]>;

pub enum MasterKey {
    /// 64 hexadecimal digits.
    Given(Zeroizing<String>),
    /// A file with those digits, which is made along with a new store.
    File(PathBuf),
}

impl MasterKey {
    pub fn is_well_formed(&self) -> bool {
        self.read().is_ok()
    }

    pub(crate) fn place(&self) -> String {
        match self {
            MasterKey::Given(_) => "ONSALE_KEY".to_owned(),
            MasterKey::File(path) => path.display().to_string(),
        }
    }

    fn read(&self) -> Result<Secret, StartError> {
        let text = match self {
            MasterKey::Given(text) => text.clone(),
            MasterKey::File(path) if !path.exists() => return Err(StartError::NoKey(path.clone())),
            MasterKey::File(path) => Zeroizing::new(fs::read_to_string(path).map_err(at(path))?),
        };
        let mut key = Secret::default();
        hex::decode_to_slice(text.trim(), &mut *key)
            .map_err(|_| StartError::MalformedKey(self.place()))?;
        Ok(key)
    }

    pub(crate) fn is_same_as(&self, other: &MasterKey) -> Result<bool, StartError> {
        Ok(self.read()? == other.read()?)
    }

    /// It makes a key file that is not there.
    pub(crate) fn wrap(&self, keys: &[u8]) -> Result<Vec<u8>, StartError> {
        if let MasterKey::File(path) = self
            && !path.exists()
        {
            write_key(path, &random())?;
        }
        let (nonce, mut keys) = (*random::<NONCE_LEN>(), Zeroizing::new(keys.to_vec()));
        let tag = cipher(&*self.read()?)
            .seal_in_place_separate_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut keys,
            )
            .expect("the keys are short enough to seal");
        Ok([&nonce, &keys[..], tag.as_ref()].concat())
    }

    pub(crate) fn unwrap(&self, wrapped: &[u8]) -> Result<Zeroizing<Vec<u8>>, StartError> {
        let cipher = cipher(&*self.read()?);
        let unwrap = || {
            let (&nonce, sealed) = wrapped.split_first_chunk()?;
            let (nonce, mut keys) =
                (Nonce::assume_unique_for_key(nonce), Zeroizing::new(sealed.to_vec()));
            let len = cipher.open_in_place(nonce, Aad::empty(), &mut keys).ok()?.len();
            keys.truncate(len);
            Some(keys)
        };
        unwrap().ok_or_else(|| StartError::WrongKey(self.place()))
    }

    /// Puts the next key in its file's place, once the store is wrapped with that.
    pub(crate) fn finish_rotation(&self, wrapped: &[u8]) -> Result<(), StartError> {
        let MasterKey::File(path) = self else { return Ok(()) };
        let next = KeyFile(path).beside("next");
        if MasterKey::File(next.clone()).unwrap(wrapped).is_ok() {
            rename(&next, path).map_err(at(path))?;
        }
        Ok(())
    }
}

/// The files that lie beside a key file during and after a rotation.
pub(crate) struct KeyFile<'a>(pub &'a Path);

impl KeyFile<'_> {
    fn beside(&self, ending: &str) -> PathBuf {
        format!("{}.{ending}", self.0.display()).into()
    }

    /// Backups from before the rotation need it. It takes the first free number from `number` on.
    pub fn keep_copy(&self, mut number: usize) -> Result<PathBuf, StartError> {
        let key = MasterKey::File(self.0.into()).read()?;
        loop {
            let copy = self.beside(&format!("old-{number}"));
            if !copy.exists() || MasterKey::File(copy.clone()).read().is_ok_and(|was| was == key) {
                return write_key(&copy, &key).map(|()| copy);
            }
            number += 1;
        }
    }

    pub fn prepare_next(&self, given: Option<&MasterKey>) -> Result<MasterKey, StartError> {
        let next = self.beside("next");
        write_key(&next, &given.map_or_else(|| Ok(random()), MasterKey::read)?)?;
        Ok(MasterKey::File(next))
    }
}

/// The key must be on disk, whole, before anything is sealed with it.
fn write_key(path: &Path, key: &Secret) -> Result<(), StartError> {
    let write = || {
        let (partial, mut options) = (path.with_extension("new"), File::options());
        let mut file =
            options.write(true).create(true).truncate(true).mode(0o600).open(&partial)?;
        writeln!(file, "{}", *Zeroizing::new(hex::encode(key.as_slice())))?;
        file.sync_all()?;
        rename(&partial, path)
    };
    write().map_err(at(path))
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    to.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> StartError {
    |error| StartError::KeyFile(path.into(), error)
}
