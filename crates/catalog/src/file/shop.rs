//! `[shop]`, and the posters of events.

use std::collections::BTreeMap;

use imagesize::ImageType;
use onsale_engine::catalog::{Edition, Fingerprint, Picture};
use onsale_engine::values::Id;
use serde::Deserialize;

use super::Context;
use super::schema::{CatalogFile, Field};
use crate::error::Result;
use crate::words::{grouped, quoted};

const MOST_LOGO_BYTES: usize = 256 << 10;
const MOST_POSTER_BYTES: usize = 1 << 20;
/// Of all the different pictures of one file. Each version of a catalog stores them again.
const MOST_PICTURE_BYTES: usize = 32 << 20;
/// On each side. A small file can unpack to more than a phone has memory for.
const MOST_PIXELS: usize = 4096;
const MOST_TEXT_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in single brackets")]
pub(super) struct ShopTable {
    name: Option<Field>,
    logo: Option<Field>,
    terms: Option<Field>,
    privacy: Option<Field>,
    support: Option<Field>,
}

/// What one file says of the seller's face.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Face {
    /// None if the file has no `[shop]`.
    pub sign: Option<Sign>,
    pub posters: BTreeMap<Id, Fingerprint>,
    pub pictures: BTreeMap<Fingerprint, Picture>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sign {
    pub name: Option<String>,
    pub support: Option<String>,
    pub logo: Option<Fingerprint>,
    pub edition: Option<Edition>,
}

pub(super) fn paths(file: &CatalogFile) -> impl Iterator<Item = Option<&Field>> {
    let own = file.shop.iter().flat_map(|shop| [&shop.logo, &shop.terms, &shop.privacy]);
    own.chain(file.event.iter().map(|event| &event.poster)).map(Option::as_ref)
}

pub(super) fn compile(context: &Context, file: &CatalogFile) -> Result<Face> {
    let (source, mut face) = (context.source, Face::default());
    let (mut by_path, held) = (BTreeMap::new(), &mut 0);
    for event in &file.event {
        let Some(field) = &event.poster else { continue };
        // A season's events have one poster.
        let path = source.text(field)?;
        if !by_path.contains_key(path) {
            by_path.insert(path, face.add_picture(context, field, MOST_POSTER_BYTES, held)?);
        }
        face.posters.insert(source.id(&event.id)?, by_path[path]);
    }
    let Some(table) = &file.shop else { return Ok(face) };
    let line = |field: &Option<Field>| field.as_ref().map(|f| source.name(Some(f), "")).transpose();
    let text = |field: &Option<Field>| field.as_ref().map(|f| context.prose(f)).transpose();
    let logo =
        table.logo.as_ref().map(|field| face.add_picture(context, field, MOST_LOGO_BYTES, held));
    let (terms, privacy) = (text(&table.terms)?, text(&table.privacy)?);
    face.sign = Some(Sign {
        name: line(&table.name)?,
        support: line(&table.support)?,
        logo: logo.transpose()?,
        edition: (terms.is_some() || privacy.is_some()).then_some(Edition { terms, privacy }),
    });
    Ok(face)
}

impl Face {
    /// `held` counts the bytes of its pictures.
    fn add_picture(
        &mut self,
        context: &Context,
        field: &Field,
        most: usize,
        held: &mut usize,
    ) -> Result<Fingerprint> {
        let bytes = context.whole_file(field, most)?;
        let refuse = |problem: String| context.source.error(field, problem);
        let media_type = match imagesize::image_type(bytes) {
            Ok(ImageType::Png) => Some("image/png"),
            Ok(ImageType::Jpeg) => Some("image/jpeg"),
            Ok(ImageType::Webp) => Some("image/webp"),
            _ => None,
        };
        let (media_type, size) =
            media_type.zip(imagesize::blob_size(bytes).ok()).ok_or_else(|| {
                refuse("this is not a PNG, JPEG or WebP picture; save it as one".to_owned())
            })?;
        if ![size.width, size.height].iter().all(|side| (1..=MOST_PIXELS).contains(side)) {
            let (wide, high) = (size.width, size.height);
            return Err(refuse(format!(
                "the picture has {wide}x{high} pixels; scale it to at most {MOST_PIXELS} a side"
            )));
        }
        let picture = Picture { media_type: media_type.to_owned(), bytes: bytes.to_vec() };
        let fingerprint = picture.fingerprint();
        *held += self.pictures.insert(fingerprint, picture).map_or(bytes.len(), |_| 0);
        if *held > MOST_PICTURE_BYTES {
            let most = MOST_PICTURE_BYTES >> 20;
            return Err(refuse(format!(
                "the file's pictures are over {most} MiB; make them smaller"
            )));
        }
        Ok(fingerprint)
    }
}

impl Context<'_> {
    fn whole_file(&self, field: &Field, most: usize) -> Result<&[u8]> {
        let path = self.source.text(field)?;
        let bytes = self.unpacker.file(path)?;
        if bytes.len() > most {
            let (path, most) = (quoted(path), grouped(most >> 10));
            return Err(self
                .source
                .error(field, format!("{path} is over {most} KiB; make it smaller")));
        }
        Ok(bytes)
    }

    /// With one spelling of line ends, so that saving it on another system makes no new version.
    fn prose(&self, field: &Field) -> Result<String> {
        let text = std::str::from_utf8(self.whole_file(field, MOST_TEXT_BYTES)?).ok();
        let text = text
            .filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
            .ok_or_else(|| self.source.error(field, "this is not plain text; save it as UTF-8"))?;
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').trim().lines().collect();
        if lines.is_empty() {
            return Err(self
                .source
                .error(field, "the file is blank; fill it in, or remove the key"));
        }
        Ok(lines.join("\n"))
    }
}
