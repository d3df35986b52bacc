//! Applicants' photos. Each is sealed with a key of its own, which is only in the upload's token
//! and then in the order's personal data. So whatever erases that data erases the photo.

use imagesize::ImageType;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Capacity, Event, Exam, Offer, PhotoRule};
use onsale_engine::records::BlobHash;
use onsale_engine::values::Time;
use onsale_store::StoreError;

use super::answers::invalid;
use crate::keys::PhotoKey;
use crate::threads::blocking;
use crate::tokens::Upload;
use crate::{CheckedForm, Node, NodeError, OpenOrder, View};

/// Well within the time for which the sweep spares a photo.
const TOKEN_SECONDS: i64 = super::sweep::SPARED_SECONDS / 2;

pub struct Photo {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
}

fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match imagesize::image_type(bytes) {
        Ok(ImageType::Jpeg) => Some("image/jpeg"),
        Ok(ImageType::Png) => Some("image/png"),
        _ => None,
    }
}

fn check(rule: PhotoRule, bytes: &[u8]) -> Result<(), String> {
    let size = media_type(bytes).and_then(|_| imagesize::blob_size(bytes).ok());
    let size = size.ok_or("send a JPEG or PNG file as the whole body")?;
    let ((least_wide, least_high), (most_wide, most_high)) = (rule.smallest, rule.largest);
    let (wide, high) = (size.width, size.height);
    let within = |pixels: usize, least: u32, most: u32| {
        u32::try_from(pixels).is_ok_and(|pixels| (least.max(1)..=most).contains(&pixels))
    };
    if bytes.len() > rule.most_bytes as usize {
        Err(format!("has at most {} bytes", rule.most_bytes))
    } else if !within(wide, least_wide, most_wide) || !within(high, least_high, most_high) {
        Err(format!(
            "it has {wide}x{high} pixels; send one from {least_wide}x{least_high} to {most_wide}x{most_high}"
        ))
    } else {
        Ok(())
    }
}

/// While somebody could apply, correct or choose again.
fn check_is_wanted(view: &View, exam: &Exam, now: Time) -> Result<(), Refusal> {
    let facts = &view.inventory.facts;
    // Nothing here tells whether a rebooking has taken places of this very post.
    let may_have_lost_places = |post: &Event| {
        facts.is_called_off(&post.id)
            || facts.disruption.number > 0 && post.classes[0].capacity != Capacity::UNCAPPED
    };
    // Those who choose again can correct until the review ends.
    let second_choices_close = exam
        .review
        .map_or(exam.rechoosing_closes, |review| review.closes.max(exam.rechoosing_closes));
    let mut opens_at: Option<Time> = None;
    for post in super::posts(view.inventory.catalog(), &exam.id) {
        if let Some(opens) = Offer::Event(post).opens_to(true).filter(|&opens| now < opens) {
            opens_at = Some(opens_at.map_or(opens, |earliest| earliest.min(opens)));
        } else if now < post.sale_closes.max(exam.corrections_close)
            || now < second_choices_close && may_have_lost_places(post)
        {
            return Ok(());
        }
    }
    Err(Refusal::NotOnSale { opens_at: opens_at.map(|at| (at, exam.zone.clone())) })
}

impl Upload {
    pub(super) fn check(&self, exam: &Exam, now: Time) -> Result<(), NodeError> {
        if self.exam != exam.id {
            Err(invalid("photo", "it was uploaded for another exam"))
        } else if self.expires_at <= now {
            Err(invalid("photo", "it was uploaded too long ago; upload it again"))
        } else {
            Ok(())
        }
    }
}

impl Node {
    /// What a photo for this exam has to be like, if it takes one now.
    pub fn photo_rule(&self, exam: &str) -> Result<PhotoRule, NodeError> {
        let seller = self.seller_of_exam(exam)?;
        let view = seller.view();
        let exam = view.inventory.catalog().exam(exam).ok_or(Refusal::UnknownOffer)?;
        let rule = exam.photo.ok_or_else(|| invalid("photo", "this exam takes none"))?;
        check_is_wanted(&view, exam, self.clock().now())?;
        Ok(rule)
    }

    /// Gives its token and when that expires, once the photo is on disk.
    pub async fn store_photo(
        &self,
        exam: &str,
        rule: PhotoRule,
        bytes: Vec<u8>,
    ) -> Result<(String, Time), NodeError> {
        check(rule, &bytes).map_err(|cause| invalid("photo", cause))?;
        let (seller, key, now) = (self.seller_of_exam(exam)?, PhotoKey::new(), self.clock().now());
        seller.database.shedding().map_or(Ok(()), |cause| Err(NodeError::Store(cause)))?;
        let hash = blocking(move || {
            let (store, sealed) = (&seller.database.store, key.seal(bytes));
            let hash = BlobHash(blake3::hash(&sealed).into());
            store.journal.check_room()?;
            store.tables.put_photo(&seller.seller, &hash, now, &sealed)?;
            Ok(hash)
        })
        .await?;
        let upload = Upload { exam: exam.into(), hash, key, expires_at: now.plus(TOKEN_SECONDS) };
        Ok((self.keys.issue("", &upload), upload.expires_at))
    }

    pub(super) fn upload(&self, token: &str) -> Result<Upload, NodeError> {
        let upload = self.keys.redeem("", token);
        upload.ok_or_else(|| invalid("photo", "give the `photo` that the upload answered with"))
    }

    pub fn attach_photo(&self, form: &mut CheckedForm, token: &str) -> Result<(), NodeError> {
        let upload = self.upload(token)?;
        (form.wish.extra_mut().photo, form.personal.photo_key) =
            (Some(upload.hash), Some(upload.key));
        form.shown.photo = Some(Box::new(upload));
        Ok(())
    }

    /// None if the order has none.
    pub async fn photo(&self, open: &OpenOrder) -> Result<Option<Photo>, NodeError> {
        let hash = open.order.application().and_then(|application| application.photo);
        let Some((hash, key)) = hash.zip(open.personal.photo_key) else { return Ok(None) };
        let (number, seller) = (open.number, self.seller(open.number.seller));
        let read = move |tables: &dyn onsale_store::Snapshot| {
            let bytes = tables.photo(&hash)?.and_then(|sealed| key.open(sealed));
            let photo =
                bytes.and_then(|bytes| Some(Photo { media_type: media_type(&bytes)?, bytes }));
            let cause = || format!("the photo of order {number} is missing or cannot be unsealed");
            photo.map(Some).ok_or_else(|| StoreError::Damaged(cause()))
        };
        self.read_tables(&*seller.ok_or(Refusal::UnknownOrder)?, read).await
    }
}
