//! Finds out what the server sells, and makes sure that it is not a live one.

use anyhow::{Context, Result, bail, ensure};
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::json;

use crate::Options;
use crate::api::{
    Challenge, Class, Journey, Journeys, Listings, Now, Offer, Stretch, Time, Timetable,
};
use crate::hints::Hints;
use crate::server::{Call, Server};

const MOST_OFFERS: usize = 24;
const MOST_TRAINS: usize = 4;
/// No buyer has it.
const SPARE_SERIAL: u32 = 999_999;
const RUN_DATE: &str = "%Y%m%d";

/// An offer as it stood before the crowd came.
pub struct Sale {
    /// The id of its event or timetable.
    pub listing: String,
    pub offer: Offer,
    pub stretch: Option<Stretch>,
    /// Where its counts are read.
    pub path: String,
}

pub struct Survey {
    pub began: Time,
    pub sales: Vec<Sale>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

impl Survey {
    /// It has no calling code, so it gets the server's. No Chinese mobile starts with 11.
    pub fn phone(&self, serial: u32) -> String {
        format!("11{:03}{serial:06}", self.began.0.rem_euclid(1000))
    }
}

pub async fn survey(server: &Server, options: &Options, hints: &Hints) -> Result<Survey> {
    let wanted = options.offer.as_deref();
    // A run's id is `timetable~train~date`.
    let listing = wanted.and_then(|id| id.split('~').next());
    let path = server.path("v1/listings", &[("q", listing.unwrap_or_default())]);
    let listings: Listings =
        server.as_staff(Call::get(path)).await.context("found no onsale server at --url")?;
    ensure!(
        listings.test_mode,
        "this server is live, and a rehearsal would take its real tickets; \
         start another with --test-mode and apply the same catalog to it"
    );
    let stay = Call::post("v1/test/clock", json!({"advance_seconds": 0}));
    let Now { now } = server.as_staff(stay).await.context("cannot move the server's clock")?;

    let is_wanted = |id: &str| listing.is_none_or(|listing| listing == id);
    let mut found = Vec::new();
    for timetable in listings.timetables.iter().filter(|timetable| is_wanted(&timetable.id)) {
        let runs = runs(server, options, timetable).await?;
        found.extend(runs.into_iter().map(|run| (timetable.id.clone(), Ok(run))));
        if found.last().is_none_or(|(id, _)| *id != timetable.id) {
            let why = "no such train was found between the stops; name others with --from and --to";
            found.push((timetable.id.clone(), Err(why)));
        }
    }
    for event in listings.events.iter().filter(|event| wanted.is_none_or(|id| id == event.id)) {
        let sale = sale(server, &event.id, &event.id, None).await?;
        found.push((event.id.clone(), Ok(sale)));
    }

    let mut survey = Survey { began: now, sales: Vec::new(), notes: Vec::new() };
    for (id, sale) in found {
        match sale.and_then(|sale| playable(sale, hints, now)) {
            Ok(sale) => survey.sales.push(sale),
            Err(why) => survey.notes.push(format!("{id} was left out: {why}.")),
        }
    }
    survey.notes.dedup();
    if survey.sales.len() > MOST_OFFERS {
        survey.sales.truncate(MOST_OFFERS);
        survey.notes.push(format!("Only {MOST_OFFERS} offers were played; pick one with --offer."));
    }
    if survey.sales.iter().any(|sale| sale.offer.needs_phone()) {
        let send = Call::post("v1/phones/send-code", json!({"phone": survey.phone(SPARE_SERIAL)}));
        let sent: Challenge = server.as_staff(send).await.context("cannot get a one-time code")?;
        ensure!(
            sent.test_code.is_some(),
            "this server sends real text messages; turn off `use_in_test_mode` under [sms]"
        );
    }
    match (survey.sales.is_empty(), survey.notes.is_empty(), wanted) {
        (false, ..) => Ok(survey),
        (true, false, _) => bail!("there is nothing to rehearse. {}", survey.notes.join(" ")),
        (true, true, Some(id)) => bail!("the server lists no event, run or timetable `{id}`"),
        (true, true, None) => bail!("the server has nothing on sale; run `onsale apply` first"),
    }
}

fn playable(mut sale: Sale, hints: &Hints, now: Time) -> Result<Sale, &'static str> {
    sale.offer.classes.retain(Class::is_for_anyone);
    let offer = &sale.offer;
    let is_for_code_holders = offer.needs("presale_code") && offer.presale_opens.is_none();
    if offer.paused {
        Err("its sale is paused")
    } else if !offer.on_sale && offer.sale_opens.is_none_or(|opens| opens <= now) {
        Err("its sale has closed")
    } else if !["document", "phone", "email", "qq"].iter().any(|way| offer.identifies_by(way)) {
        Err("it is only for registered people or a shop's customers")
    } else if offer.classes.is_empty() {
        Err("it has no class that anyone can buy")
    } else if offer.needs("quiz") && !hints.knows_answers(&sale.listing) {
        Err("it has a quiz, so give --catalog or --quiz-answer")
    } else if is_for_code_holders && hints.codes(&sale.listing).is_empty() {
        Err("it needs a presale code, so give --catalog or --presale-code")
    } else if offer.draw.as_ref().is_some_and(|draw| draw.source == "drand") {
        Err("drand cannot follow the test clock, so apply a copy that draws from a seed")
    } else {
        Ok(sale)
    }
}

async fn sale(server: &Server, listing: &str, id: &str, stretch: Option<Stretch>) -> Result<Sale> {
    let query = stretch.iter().flat_map(|stops| [("from", &*stops.from), ("to", &*stops.to)]);
    let path = server.path(&format!("v1/offers/{id}"), &query.collect::<Vec<_>>());
    let offer = server.as_staff(Call::get(&path)).await;
    let offer = offer.with_context(|| format!("cannot read the offer `{id}`"))?;
    Ok(Sale { listing: listing.into(), offer, stretch, path })
}

/// The run that was asked for, or else a few on the date that opens next, as that is the rush.
async fn runs(server: &Server, options: &Options, timetable: &Timetable) -> Result<Vec<Sale>> {
    let wanted = options.offer.as_deref().filter(|id| *id != timetable.id);
    let train = |run: &str| run.rsplit_once('~').map(|(train, _)| train.to_owned());
    let last_date: Date = timetable.last_date.parse()?;
    let next_date = last_date.tomorrow()?.strftime(RUN_DATE).to_string();
    let mut sales = Vec::new();
    // Search lists only trains that have gone on sale, and some run only once a week.
    for date in last_date.series(-1.day()).take(7) {
        let mut journeys = journeys(server, options, timetable, date).await?;
        journeys.retain(|journey| wanted.is_none_or(|id| train(id) == train(&journey.offer)));
        journeys.sort_by(|a, b| a.offer.cmp(&b.offer));
        journeys.dedup_by(|a, b| a.offer == b.offer);
        for Journey { offer, from, to } in journeys.into_iter().take(MOST_TRAINS) {
            let read = async |id: &str| {
                let stretch = Stretch { from: from.clone(), to: to.clone() };
                sale(server, &timetable.id, id, Some(stretch)).await
            };
            let next = format!("{}~{next_date}", train(&offer).unwrap_or_default());
            sales.push(match read(wanted.unwrap_or(&next)).await {
                Err(_) if wanted.is_none() => read(&offer).await?,
                sale => sale?,
            });
        }
        if !sales.is_empty() {
            break;
        }
    }
    Ok(sales)
}

async fn journeys(
    server: &Server,
    options: &Options,
    timetable: &Timetable,
    date: Date,
) -> Result<Vec<Journey>> {
    let example = timetable.example.as_ref().map(|stops| (&stops.from, &stops.to));
    let Some((from, to)) = options.from.as_ref().zip(options.to.as_ref()).or(example) else {
        return Ok(Vec::new());
    };
    let query = [("from", &**from), ("to", to), ("date", &date.to_string())];
    let found = server.as_staff(Call::get(server.path("v1/journeys", &query))).await;
    let Journeys { mut journeys } = found.context("cannot search for trains")?;
    journeys.retain(|journey| journey.offer.split('~').next() == Some(&timetable.id));
    Ok(journeys)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn classes_played(classes: &[(&str, Option<&str>, bool)]) -> Result<Vec<String>, &'static str> {
        let classes = classes.iter().map(|(id, kept_for, wheelchair)| {
            json!({
                "id": id, "kept_for": kept_for, "wheelchair": wheelchair,
                "available": 10, "held": 0, "sold": 0,
            })
        });
        let classes: Value = classes.collect();
        let offer = json!({"offer": "gala", "name": "Gala", "on_sale": true, "classes": classes});
        let offer = serde_json::from_value(offer).unwrap();
        let sale = Sale { listing: "gala".into(), offer, stretch: None, path: String::new() };
        let played = playable(sale, &Hints::default(), Time(0))?;
        Ok(played.offer.classes.into_iter().map(|class| class.id).collect())
    }

    #[test]
    fn the_crowd_asks_only_for_classes_that_it_can_buy() {
        let (press, ramp) = (("press", Some("herald"), false), ("ramp", None, true));
        assert_eq!(classes_played(&[press, ("stalls", None, false), ramp]).unwrap(), ["stalls"]);
        assert_eq!(classes_played(&[press, ramp]), Err("it has no class that anyone can buy"));
    }
}
