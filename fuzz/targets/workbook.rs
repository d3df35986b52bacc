//! An xlsx workbook with one part changed. It is zipped here, since the checksums of a zip would
//! turn nearly every input away.

#![no_main]

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use onsale_catalog::Sheet;
use onsale_fuzz::{files_in, path_and_content};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

static PARTS: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let parts = files_in("fuzz/seeds/workbook");
    assert_eq!(read(&parts, "", &[]).unwrap().rows().len(), 4, "the seed is a whole workbook");
    parts
});

fuzz_target!(|input: &[u8]| {
    let Some((path, content)) = path_and_content(input) else { return };
    let Some(sheet) = read(&PARTS, path, content) else { return };
    for row in sheet.rows() {
        (0..sheet.headings().len()).for_each(|column| _ = row.cell(column));
    }
});

fn read(parts: &BTreeMap<String, Vec<u8>>, changed: &str, content: &[u8]) -> Option<Sheet> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (path, own) in parts {
        zip.start_file(path, options).unwrap();
        zip.write_all(if path == changed { content } else { own }).unwrap();
    }
    Sheet::read("people", zip.finish().unwrap().get_ref(), None, &["name"], 1000).ok()
}
