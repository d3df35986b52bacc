//! A class's reserve, waves and allotments.

use hashbrown::HashSet;
use onsale_engine::catalog::{Allotment, HeldBack, Wave};
use onsale_engine::values::Id;

use super::Context;
use super::classes::MOST_CAPACITY;
use super::sale::Sale;
use super::schema::{ClassTable, Field};
use crate::error::Result;
use crate::words::grouped;

const MOST_WAVES: usize = 1000;
const MOST_ALLOTMENTS: usize = 100;

impl Context<'_> {
    pub(super) fn held_back(&self, sale: Sale, table: &ClassTable, size: u32) -> Result<HeldBack> {
        let held = HeldBack {
            reserve: self.source.number(&table.reserve, 0..=MOST_CAPACITY)?.unwrap_or(0),
            waves: self.waves(sale, table)?,
            allotments: self.allotments(sale, table)?,
            quotas: Vec::new(),
        };
        let waves = held.waves.iter().map(|wave| wave.size);
        let parts = waves.chain(held.allotments.iter().map(|allotment| allotment.size));
        let total: u64 = parts.chain([held.reserve]).map(u64::from).sum();
        if total > size.into() {
            let (total, size) = (grouped(total as usize), grouped(size as usize));
            let problem = format!(
                "the reserve, waves and allotments add up to {total}, but the class has {size} \
                 places; hold less back"
            );
            return Err(self.source.error(&table.id, problem));
        }
        Ok(held)
    }

    fn waves(&self, sale: Sale, class: &ClassTable) -> Result<Vec<Wave>> {
        let source = self.source;
        if let Some(table) = class.wave.get(MOST_WAVES) {
            let problem = format!("a class may have {} waves; join some", grouped(MOST_WAVES));
            return Err(source.error(&table.size, problem));
        }
        let (mut waves, mut seen) = (Vec::new(), HashSet::new());
        for (table, number) in class.wave.iter().zip(1_u32..) {
            let id =
                table.id.as_ref().map_or(Ok(Id::from(number.to_string())), |id| source.id(id))?;
            if !seen.insert(id.clone()) {
                let problem = format!("another wave is called `{id}`; give this one its own `id`");
                return Err(source.error(table.id.as_ref().unwrap_or(&table.size), problem));
            }
            let at = table.at.as_ref().map(|field| self.moment_after_opening(sale, field));
            waves.push(Wave {
                id,
                size: self.size(&table.size)?,
                at: at.transpose()?,
                price: None,
            });
        }
        Ok(waves)
    }

    fn allotments(&self, sale: Sale, class: &ClassTable) -> Result<Vec<Allotment>> {
        let mut allotments: Vec<Allotment> = Vec::new();
        for table in &class.allotment {
            let refuse = |problem: String| Err(self.source.error(&table.institution, problem));
            let institution = self.source.id(&table.institution)?;
            if allotments.len() == MOST_ALLOTMENTS {
                return refuse(format!("a class may have {MOST_ALLOTMENTS} allotments; use fewer"));
            }
            if allotments.iter().any(|earlier| earlier.institution == institution) {
                return refuse(format!("`{institution}` has another allotment here; join the two"));
            }
            let until = table.until.as_ref().map(|field| self.moment(sale, field)).transpose()?;
            allotments.push(Allotment { institution, size: self.size(&table.size)?, until });
        }
        Ok(allotments)
    }

    fn size(&self, field: &Field) -> Result<u32> {
        self.source.whole(field, 1..=MOST_CAPACITY)
    }
}
