//! Weighs the parts of a workbook before the library opens it, which has no limits of its own.

use std::io::{self, BufReader, Read};

use quick_xml::events::{BytesStart, Event};

use super::Wanted;
use crate::error::{CatalogError, Result};
use crate::input::open_zip;

const MOST_UNZIPPED_BYTES: u64 = 256 << 20;
/// In the names of the parts that say what the sheets and styles are.
const INDEXES: [&str; 4] = [".rels", "workbook", "styles", "theme"];
const MOST_TAGS: usize = 1_000_000;
const MOST_COPIED_BYTES: usize = 256 << 20;

/// What the indexes hold together.
#[derive(Default)]
struct Tags {
    all: usize,
    /// Styles and sheets. Each gets its own copy of the font, format or path that it refers to.
    copying: usize,
    longest: usize,
    /// The workbook's own part has a name that [`INDEXES`] would miss.
    is_misnamed: bool,
}

/// It unzips, because the sizes that a zip states may be false.
pub(super) fn unzipped_size(wanted: Wanted, bytes: &[u8]) -> Result<u64> {
    let mut archive = open_zip(bytes).map_err(|cause| wanted.unreadable(cause))?;
    let (mut left, mut tags) = (MOST_UNZIPPED_BYTES + 1, Tags::default());
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(|error| wanted.unreadable(error))?;
        let name = String::from_utf8_lossy(member.name_raw()).to_ascii_lowercase();
        let mut member = member.take(left);
        if INDEXES.iter().any(|word| name.contains(word)) {
            tags.count(&mut member);
        }
        io::copy(&mut member, &mut io::sink()).map_err(|error| wanted.unreadable(error))?;
        left = member.limit();
        let problem = if left == 0 {
            format!("is over {} MiB unzipped; split it", MOST_UNZIPPED_BYTES >> 20)
        } else if tags.are_too_many() {
            "has too many styles or sheets; copy the values into a new one".to_owned()
        } else if tags.is_misnamed {
            return Err(wanted.unreadable("it has no workbook.xml"));
        } else {
            continue;
        };
        let problem = format!("the workbook {problem}, or save as CSV");
        return Err(CatalogError::new(wanted.name, problem));
    }
    Ok(MOST_UNZIPPED_BYTES + 1 - left)
}

impl Tags {
    fn are_too_many(&self) -> bool {
        self.all > MOST_TAGS || self.copying * self.longest > MOST_COPIED_BYTES
    }

    /// Faulty XML ends the count, as it will end the library's reading.
    fn count(&mut self, part: impl Read) {
        let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(part)), vec![]);
        xml.config_mut().check_end_names = false;
        while !self.are_too_many() {
            buffer.clear();
            match xml.read_event_into(&mut buffer) {
                Ok(Event::Start(tag) | Event::Empty(tag)) => self.add(&tag),
                Ok(Event::Eof) | Err(_) => return,
                Ok(_) => {}
            }
        }
    }

    fn add(&mut self, tag: &BytesStart) {
        self.all += 1;
        self.longest = self.longest.max(tag.len());
        match tag.local_name().as_ref() {
            "xf" | "sheet" => self.copying += 1,
            "Relationship" if tag.contains("/relationships/officeDocument") => {
                self.is_misnamed |= !tag.attributes().all(|attribute| {
                    attribute.is_ok_and(|one| {
                        one.key.local_name().as_ref() != "Target"
                            || one.value.to_ascii_lowercase().contains("workbook")
                    })
                });
            }
            _ => {}
        }
    }
}
