//! What the targets share. Where a parser reads several files, an input replaces one of them: its
//! first line is the path, and the rest is the content.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub fn path_and_content(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}

/// The files below a folder of the repository, by their paths from it.
pub fn files_in(folder: &str) -> BTreeMap<String, Vec<u8>> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let (mut files, mut left) = (BTreeMap::new(), vec![PathBuf::new()]);
    while let Some(path) = left.pop() {
        match fs::read_dir(top.join(&path)) {
            Ok(entries) => left.extend(entries.map(|entry| path.join(entry.unwrap().file_name()))),
            Err(_) => {
                let content = fs::read(top.join(&path)).unwrap();
                files.insert(path.display().to_string(), content);
            }
        }
    }
    files
}
