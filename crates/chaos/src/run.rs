//! A run, from an empty database to the checked history.

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, anyhow};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::checks::{Verdict, check};
use crate::cluster::{Cluster, Program, fencing};
use crate::crowd::Crowd;
use crate::faults::{Saboteur, plan};
use crate::history::History;
use crate::recorder::Recorder;
use crate::sale::HOLD;
use crate::{Options, report};

pub struct Outcome {
    pub verdicts: Vec<Verdict>,
    /// What went wrong apart from the checks, such as a cluster that stopped selling.
    pub troubles: Vec<anyhow::Error>,
}

pub fn run(options: &Options, program: Program) -> Result<Outcome> {
    let recorder = Arc::new(Recorder::create(&program.folder.join("history.jsonl"))?);
    let mut cluster = Cluster::new(program)?;
    cluster.open_sale()?;
    let mut dice = ChaCha8Rng::seed_from_u64(options.seed);
    let plan = if options.without_fencing {
        fencing::remove(&cluster.patroni)?;
        plan::against_fencing(options.faults)
    } else {
        plan::mixed(options.faults, &mut dice)
    };

    let mut crowd = Crowd::start(cluster.addresses.clone(), recorder.clone(), options.seed)?;
    // Until the seats run short.
    sleep(Duration::from_micros(HOLD as u64));
    let struck = Vec::new();
    let mut saboteur =
        Saboteur { cluster: &mut cluster, crowd: &crowd, recorder: &recorder, dice, struck };
    let mut troubles = Vec::from_iter(saboteur.carry_out(plan).err());
    let struck = saboteur.struck;

    crowd.leave()?;
    recorder.note("the crowd has left");
    for node in &mut cluster.nodes {
        troubles.extend(node.check_alive().err());
        troubles.extend(node.start().err());
    }
    // What the crowd left unanswered is decided before these newer forms.
    troubles.extend(crowd.wait_until_all_sell().err());
    troubles.extend(crowd.take_last_looks().err());
    let export = cluster.export().map_err(|error| troubles.push(error)).ok();
    let audit = cluster.audit().err().map(|error| error.to_string()).unwrap_or_default();
    cluster.save_database_logs()?;

    let history = History { stories: recorder.stories(), export };
    report::print(&history, &struck);
    let untested = |what| anyhow!("the run proves too little: no form counts as `{what}`");
    troubles.extend(report::never_happened(&history).map(untested));
    let mut verdicts = check(&history);
    let breaches = audit.lines().map(str::to_owned).collect();
    verdicts.push(Verdict { promise: "onsale audit passes", breaches });
    Ok(Outcome { verdicts, troubles })
}
