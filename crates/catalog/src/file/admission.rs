//! The door, and what a buyer must prove.

use onsale_engine::catalog::{Admission, Door, IdentifyBy};

use super::Context;
use super::sale::Sale;
use super::schema::{Field, TermFields};
use crate::error::Result;
use crate::words::quoted;

const DEFAULT_ROOM_SIZE: u32 = 1000;

impl Context<'_> {
    pub(super) fn admission(&self, fields: &TermFields, sale: Sale) -> Result<Admission> {
        let verify = self.names(fields.verify, &["phone", "identity"], |name| name)?;
        let mut admission = Admission {
            door: self.door(fields, sale)?,
            presale: self.presale(fields, sale)?,
            quiz: self.quiz(fields)?,
            verified_phone: verify.contains(&"phone"),
            verified_identity: verify.contains(&"identity"),
            checks_identity: self.source.flag_or(fields.check_identity, false)?,
            ..Admission::default()
        };
        if let Some(field) = fields.identify_by {
            admission.identify_by =
                self.names(fields.identify_by, &IdentifyBy::ALL, IdentifyBy::name)?;
            check_identify_by(&admission).map_err(|problem| self.source.error(field, problem))?;
        }
        Ok(admission)
    }

    fn door(&self, fields: &TermFields, sale: Sale) -> Result<Door> {
        let source = self.source;
        let name = match fields.door {
            Some(field) => source.one_of(field, &["open", "draw", "room"])?,
            None => "open",
        };
        for (owner, field) in [
            ("draw", fields.draw_closes),
            ("draw", fields.draw_randomness),
            ("room", fields.room_size),
        ] {
            if owner != name && field.is_some() {
                let problem = format!("this key is for door = \"{owner}\"; set that, or remove it");
                source.forbid(field, &problem)?;
            }
        }
        match (name, fields.door) {
            ("draw", Some(door)) => self.draw(fields, sale, door),
            ("room", _) => {
                let size = source.number(fields.room_size, 1..=Door::LARGEST_ROOM)?;
                Ok(Door::Room { size: size.unwrap_or(DEFAULT_ROOM_SIZE) })
            }
            _ => Ok(Door::Open),
        }
    }

    fn draw(&self, fields: &TermFields, sale: Sale, door: &Field) -> Result<Door> {
        let source = self.source;
        let Some(field) = fields.draw_closes else {
            return Err(
                source.error(door, "a draw needs a time when entries end; add `draw_closes`")
            );
        };
        let closes = self.moment_after_opening(sale, field)?;
        if sale.is_closed_at(closes) {
            return Err(source.expected(field, "a time before the sale closes"));
        }
        let randomness = fields.draw_randomness.as_ref();
        let randomness = randomness.map(|field| source.one_of(field, &["seed", "drand"]));
        Ok(Door::Draw { closes, drand: randomness.transpose()? == Some("drand") })
    }

    /// Those of `known` that the list names, sorted and each once.
    fn names<T: Copy + Ord>(
        &self,
        field: &Option<Field>,
        known: &[T],
        name: impl Fn(T) -> &'static str,
    ) -> Result<Vec<T>> {
        let Some(field) = field else { return Ok(Vec::new()) };
        let find = |text: &str| {
            known.iter().copied().find(|&one| name(one).eq_ignore_ascii_case(text)).ok_or_else(
                || {
                    let known = known.iter().map(|&one| name(one)).collect::<Vec<_>>().join(", ");
                    self.source
                        .error(field, format!("cannot use {}; list any of {known}", quoted(text)))
                },
            )
        };
        let mut found =
            self.source.texts(field)?.into_iter().map(find).collect::<Result<Vec<T>>>()?;
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

fn check_identify_by(admission: &Admission) -> Result<(), String> {
    if admission.identify_by.is_empty() {
        return Err("the list is empty, so nobody could buy; add to it, or remove the key".into());
    }
    let check = match (admission.verified_identity, admission.checks_identity) {
        (true, _) => "\"identity\" from `verify`",
        (_, true) => "`check_identity`",
        _ => return Ok(()),
    };
    let checkable = [IdentifyBy::Document, IdentifyBy::Registration];
    match admission.identify_by.iter().find(|way| !checkable.contains(way)) {
        None => Ok(()),
        Some(way) => Err(format!(
            "only a document can be checked, so `{}` would be a way around the identity service; \
             remove it here, or remove {check}",
            way.name()
        )),
    }
}
