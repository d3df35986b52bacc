//! Orders and refusals for one hot offer, counted or with seats.

use anyhow::{Result, ensure};

use crate::load::{Load, SECONDS, run};
use crate::report::{Goal, ratio, rounds};
use crate::server::Server;

pub fn hot() -> Result<()> {
    let pairs = rounds(|| Ok((run("onsale", "hot", SECONDS)?, run("redis", "hot", SECONDS)?)))?;
    let rates = pairs.iter().map(|(ours, redis)| (ours.per_second, redis.per_second));
    ratio("hot, beside redis", "orders/s", rates, Goal::AtLeast(2.0));
    let tails = pairs.iter().map(|(ours, redis)| (ours.p99_ms, redis.p99_ms));
    ratio("hot p99, beside redis", "ms", tails, Goal::AtMost(1.0));
    Ok(())
}

pub fn soldout() -> Result<()> {
    let rate = |mode| run(mode, "soldout", SECONDS).map(|rate| rate.per_second);
    let pairs = rounds(|| Ok((rate("onsale")?, rate("noop")?)))?;
    ratio("soldout, beside noop", "requests/s", pairs, Goal::AtLeast(0.9));
    Ok(())
}

pub fn stadium() -> Result<()> {
    let stadiums = (100..200).map(|number| {
        format!(
            "[[event]]\nid = 's{number}'\nname = 'Stadium'\nstarts = '2035-01-01T19:30'\nhold = '2h'\n\
             class = [{{ id = 'standard', price = '553.00', rows = 2000, seats_per_row = 25 }}]\n"
        )
    });
    let catalog: String = stadiums.collect();
    let pairs = rounds(|| {
        let server = Server::start()?;
        server.apply(&catalog)?;
        let (_, rate) = Load::new(&server.url, "load/stadium.lua", &["50000"]).measure()?;
        for offer in ["s100", "s101", "s102"] {
            ensure!(server.held(offer)? == 50_000, "{offer} was not sold to its last seat");
        }
        drop(server);
        Ok((rate.per_second, run("onsale", "hot", SECONDS)?.per_second))
    })?;
    ratio("stadium, beside our hot", "orders/s", pairs, Goal::AtLeast(0.7));
    Ok(())
}
