//! Orders and refusals for one hot offer.

use anyhow::Result;

use crate::load::{SECONDS, run};
use crate::report::{Goal, ratio, rounds};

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
