//! What scripts win, played by `onsale rehearse`.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::report::{Goal, share};
use crate::server::Server;

const ONLY_THESE: &str = "--refreshers 0 --non-payers 0 --late-payers 0 --time-limit 240";

/// The figures of one kind of person, for an event of `seats` with these `terms`.
fn rehearse(
    terms: &str,
    seats: u32,
    crowd: &str,
    kind: &str,
) -> Result<impl Fn(&str) -> Result<f64> + use<>> {
    let server = Server::start()?;
    let opens = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    server.apply(&format!(
        "[[event]]\nid = 'show'\nname = 'Show'\nstarts = '2035-01-01T19:30'\nsale_opens = '{opens:.0}'\n\
         {terms}\nclass = [{{ id = 'standard', price = '553.00', capacity = {seats} }}]"
    ))?;
    let command = format!("rehearse --url {} --json figures.json {ONLY_THESE} {crowd}", server.url);
    server.run(&command.split(' ').collect::<Vec<_>>())?;
    let figures: Value =
        serde_json::from_slice(&std::fs::read(server.folder.path().join("figures.json"))?)?;
    let figures = figures["kinds"][kind].clone();
    Ok(move |name: &str| figures[name].as_f64().with_context(|| format!("no {name}")))
}

const DRAW: &str = "door = 'draw'\ndraw_closes = '+10m'";

pub fn scripts() -> Result<()> {
    let crowd = "--people 10000 --seconds 20 --scripts 5 --script-requests 1000 --forgers 0";
    let draw = rehearse(DRAW, 1000, crowd, "script")?;
    let (fair, error) = (draw("share_of_people")?, draw("sampling_error")?);
    share("scripts' part of the people", fair, Goal::None);
    share("scripts' part of a draw", draw("share_of_wins")?, Goal::AtMost(fair + error));
    share(
        "scripts' part of a first-come sale",
        rehearse("", 1000, crowd, "script")?("share_of_wins")?,
        Goal::None,
    );
    Ok(())
}

pub fn forgers() -> Result<()> {
    let crowd = "--people 4000 --scripts 0 --forgers 1 --forger-identities 1000 --script-phones 3";
    let defences = [
        ("the defaults", ""),
        ("identity checks behind the sale", "check_identity = true"),
        ("verified identities", "verify = ['identity']"),
        ("verified phones", "verify = ['phone']"),
    ];
    for (door, door_terms) in [("first come", ""), ("draw", DRAW)] {
        for (defence, terms) in defences {
            let forgers = rehearse(&format!("{door_terms}\n{terms}"), 1000, crowd, "forger")?;
            let mut goal = Goal::None;
            if terms.contains("phone") {
                let phones = forgers("share_of_real_phones")?;
                share("forgers' part of the real phones", phones, Goal::None);
                // Two standard errors of a fair lottery of 1,000 seats.
                goal = Goal::AtMost(phones + 2.0 * (phones * (1.0 - phones) / 1000.0).sqrt());
            }
            share(
                &format!("forgers' part of the tickets, {door}, {defence}"),
                forgers("share_of_tickets")?,
                goal,
            );
        }
    }
    Ok(())
}
