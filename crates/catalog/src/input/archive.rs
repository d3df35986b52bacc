//! Opens a zip.

use std::io::Cursor;

use zip::ZipArchive;

use crate::words::grouped;

const MOST_MEMBERS: usize = 100_000;

pub(crate) type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Callers limit what comes out. Members that share their bytes would take hours to give nothing.
pub(crate) fn open_zip(bytes: &[u8]) -> Result<Archive<'_>, String> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    if archive.len() > MOST_MEMBERS {
        return Err(format!("it holds over {} files", grouped(MOST_MEMBERS)));
    }
    let members = (0..archive.len()).flat_map(|index| archive.by_index_data(index));
    let packed = members.fold(0, |sum, member| member.compressed_size().saturating_add(sum));
    if packed > bytes.len() as u64 {
        return Err("its files overlap".to_owned());
    }
    Ok(archive)
}
