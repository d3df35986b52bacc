//! A class's reserve, waves, allotments and quotas.

use hashbrown::HashSet;
use onsale_engine::catalog::{Allotment, Class, HeldBack, Moment, Quota, Wave};
use onsale_engine::values::{Id, Share};

use super::Context;
use super::classes::MOST_CAPACITY;
use super::sale::Sale;
use super::schema::{ClassTable, Field, WaveTable};
use super::source::{Source, percent};
use super::times::FARTHEST_SECONDS;
use crate::error::Result;
use crate::words::grouped;

const MOST_WAVES: u32 = 1000;
const MOST_ALLOTMENTS: usize = 100;
const MOST_QUOTAS: usize = 100;

/// Settles what depends on the size of a class, once its seats are known.
pub(super) fn fit(source: Source, table: &ClassTable, class: &mut Class) -> Result<()> {
    let (size, held) = (class.capacity.size(), &mut class.held_back);
    let waves = held.waves.iter().map(|wave| wave.size);
    let parts = waves.chain(held.allotments.iter().map(|allotment| allotment.size));
    let total: u64 = parts.chain([held.reserve]).map(u64::from).sum();
    if total > size.into() {
        let (total, size) = (grouped(total as usize), grouped(size as usize));
        let problem = format!(
            "the reserve, waves and allotments add up to {total}, but the class has {size} \
             places; hold less back"
        );
        return Err(source.error(&table.id, problem));
    }
    for (quota, written) in held.quotas.iter_mut().zip(&table.quota) {
        let share = written.size.get_ref().as_str().and_then(|text| percent(text.trim()));
        quota.size = match share {
            Some(percent) => (u64::from(size) * u64::from(percent) / 100) as u32,
            None => source.whole(&written.size, 0..=size).map_err(|_| {
                let size = grouped(size as usize);
                let expected = format!("up to the class's {size} places, or a share like \"30%\"");
                source.expected(&written.size, expected)
            })?,
        };
    }
    Ok(())
}

impl Context<'_> {
    /// The quotas' sizes are left to [`fit`], and their stations to the timetable.
    pub(super) fn held_back(&self, sale: Sale, table: &ClassTable) -> Result<HeldBack> {
        Ok(HeldBack {
            reserve: self.source.number(&table.reserve, 0..=MOST_CAPACITY)?.unwrap_or(0),
            waves: self.waves(sale, table)?,
            allotments: self.allotments(sale, table)?,
            quotas: self.quotas(sale, table)?,
        })
    }

    fn waves(&self, sale: Sale, class: &ClassTable) -> Result<Vec<Wave>> {
        let (source, mut waves, mut seen) = (self.source, Vec::new(), HashSet::new());
        for table in &class.wave {
            let name = table.id.as_ref().map(|id| source.id(id)).transpose()?;
            let (size, price) = (self.size(&table.size)?, self.price(&table.price)?);
            for (at, repeat) in self.releases(sale, table)?.into_iter().zip(1_u32..) {
                if waves.len() == MOST_WAVES as usize {
                    let problem = format!("a class may have {} waves", grouped(waves.len()));
                    return Err(source.error(&table.size, problem + "; join some"));
                }
                let id: Id = match &name {
                    Some(name) if table.times.is_some() => format!("{name}-{repeat}").into(),
                    Some(name) => name.clone(),
                    None => (waves.len() + 1).to_string().into(),
                };
                if !seen.insert(id.clone()) {
                    let problem =
                        format!("another wave is called `{id}`; give this one its own `id`");
                    return Err(source.error(table.id.as_ref().unwrap_or(&table.size), problem));
                }
                waves.push(Wave { id, size, at, price });
            }
        }
        Ok(waves)
    }

    /// When a wave and each of its repeats come.
    fn releases(&self, sale: Sale, table: &WaveTable) -> Result<Vec<Option<Moment>>> {
        let source = self.source;
        let at =
            table.at.as_ref().map(|field| self.moment_after_opening(sale, field)).transpose()?;
        let (Some(first), Some(every), Some(field)) =
            (at, self.period(&table.every)?, &table.times)
        else {
            for field in [&table.every, &table.times] {
                source.forbid(
                    field,
                    "a wave repeats with `at`, `every` and `times`; give all three",
                )?;
            }
            return Ok(vec![at]);
        };
        let repeat = |number: u32| {
            let later = every.checked_mul(number).filter(|&later| later <= FARTHEST_SECONDS)?;
            let moment = match first {
                Moment::At(time) => Moment::At(time.plus(later)),
                Moment::FromOpening(seconds) => Moment::FromOpening(seconds + later as i32),
                Moment::BeforeStart(seconds) => Moment::BeforeStart(seconds.checked_sub(later)?),
            };
            (!sale.is_closed_at(moment)).then_some(Some(moment))
        };
        let moments: Option<_> = (0..source.whole(field, 1..=MOST_WAVES)?).map(repeat).collect();
        let problem = "the last wave would come after the sale; lower `times` or `every`";
        moments.ok_or_else(|| source.error(field, problem))
    }

    fn quotas(&self, sale: Sale, class: &ClassTable) -> Result<Vec<Quota>> {
        let mut quotas = Vec::new();
        for table in &class.quota {
            let refuse = |problem: &str| Err(self.source.error(&table.size, problem));
            if let Sale::Event { .. } = sale {
                return refuse("quotas are for timetables; an event has waves and allotments");
            }
            if quotas.len() == MOST_QUOTAS {
                return refuse(&format!("a class may have {MOST_QUOTAS} quotas; use fewer"));
            }
            let least = Share(u16::from(self.source.share(&table.least)?.unwrap_or(0)) * 100);
            if table.from.is_none() && table.to.is_none() && least == Share::NONE {
                return refuse("the quota is open to every trip; add `from`, `to` or `least`");
            }
            let until = table.until.as_ref().map(|field| self.moment_after_opening(sale, field));
            quotas.push(Quota { size: 0, from: None, to: None, least, until: until.transpose()? });
        }
        Ok(quotas)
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
