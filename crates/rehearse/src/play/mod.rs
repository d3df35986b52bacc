//! Lets the crowd loose, and watches the stock meanwhile.

mod buyer;
mod form;
mod order;
mod room;
mod visit;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::task::JoinSet;

use self::buyer::Buyer;
use crate::Options;
use crate::api::{Offer, Order, Status};
use crate::clock::Clock;
use crate::crowd::{Kind, Person, cast};
use crate::hints::Hints;
use crate::server::{Answer, Call, Server};
use crate::survey::Survey;
use crate::tally::{Move, Stock, Tally};

/// An order that the server has acknowledged, as it was last seen.
#[derive(Clone, Copy)]
pub struct Acknowledged {
    pub kind: Kind,
    pub status: Status,
    pub had_a_place: bool,
    pub was_paid: bool,
}

impl Acknowledged {
    fn new(kind: Kind, status: Status) -> Acknowledged {
        Acknowledged { kind, status, had_a_place: false, was_paid: false }
    }

    pub fn update(&mut self, order: &Order) {
        self.status = order.status;
        self.was_paid |= order.status == Status::Paid;
        self.had_a_place |= order.pay_by.is_some() || self.was_paid;
    }
}

pub struct Stage {
    pub options: Options,
    pub server: Server,
    pub survey: Survey,
    pub crowd: Vec<Person>,
    pub tally: Mutex<Tally>,
    pub orders: Mutex<BTreeMap<String, Acknowledged>>,
    pub bar: ProgressBar,
    hints: Hints,
    clock: Clock,
    /// By the serial of the phone. A forger's identities share the few that are real.
    phone_tokens: Vec<OnceCell<Answer<String>>>,
    /// None once the crowd has been stopped.
    tasks: Mutex<Option<JoinSet<()>>>,
}

impl Stage {
    pub fn new(options: Options, server: Server, survey: Survey, hints: Hints) -> Stage {
        let crowd = cast(&options, &survey.sales, &hints);
        let buyers: u32 = crowd.iter().map(|person| person.kind.identities(&options)).sum();
        let style = ProgressStyle::with_template("{elapsed:>4} {bar:30} {percent:>3}% {wide_msg}");
        // Each buyer counts once on arriving, and once when done.
        let bar = ProgressBar::new(2 * u64::from(buyers));
        Stage {
            bar: bar.with_style(style.expect("the template is valid")),
            clock: Clock::new(survey.began),
            tally: Mutex::new(Tally::new()),
            orders: Mutex::default(),
            phone_tokens: (0..buyers).map(|_| OnceCell::new()).collect(),
            tasks: Mutex::new(Some(JoinSet::new())),
            options,
            server,
            survey,
            crowd,
            hints,
        }
    }

    /// The clock is not moved until `part` has ended or is waiting on it.
    fn spawn(self: &Arc<Stage>, part: impl Future<Output = ()> + Send + 'static) {
        if let Some(tasks) = &mut *self.tasks.lock() {
            let stage = self.clone();
            self.clock.enter();
            // Boxed, or the task would have room for it twice.
            let part = Box::pin(part);
            tasks.spawn(async move {
                part.await;
                stage.clock.leave();
            });
            while tasks.try_join_next().is_some() {}
        }
    }

    /// A reading that fails is a gap in the plot, and no more.
    pub async fn read_stock(&self) -> Option<()> {
        let mut stock = Stock::default();
        for sale in &self.survey.sales {
            let offer: Offer = self.server.as_staff(Call::get(&sale.path)).await.ok()?;
            for class in offer.classes {
                stock.sold += class.sold;
                stock.held += class.held;
                stock.available += class.available;
                stock.held_back += class.held_back;
            }
        }
        let mut tally = self.tally.lock();
        stock.second = tally.second();
        tally.stock.push(stock);
        let requests: u64 = tally.by_kind.values().sum();
        self.bar
            .set_message(format!("{requests} requests, {} held, {} sold", stock.held, stock.sold));
        Some(())
    }
}

/// Gives the reason if the crowd could not play to the end.
pub async fn play(stage: &Arc<Stage>) -> Result<(), String> {
    for (index, person) in stage.crowd.iter().enumerate() {
        for identity in 0..person.kind.identities(&stage.options) {
            stage.spawn(Buyer::new(stage.clone(), index, identity).visit());
        }
    }
    stage.tally.lock().began = tokio::time::Instant::now();
    stage.read_stock().await;
    let moved = |by_seconds, to| {
        let mut tally = stage.tally.lock();
        let second = tally.second();
        tally.moves.push(Move { second, by_seconds, to });
    };
    let watch_stock = async {
        loop {
            let slice = stage.tally.lock().slice;
            tokio::time::sleep(slice).await;
            stage.read_stock().await;
        }
    };
    let limit = stage.options.time_limit;
    let ending = tokio::select! {
        ending = stage.clock.run(&stage.server, moved) => {
            ending.map_err(|error| format!("The crowd was stopped: {error:#}."))
        }
        () = tokio::time::sleep(Duration::from_secs(limit)) => {
            Err(format!("The crowd was stopped after {limit} s; raise --time-limit."))
        }
        never = watch_stock => never,
    };
    let tasks = stage.tasks.lock().take();
    tasks.unwrap_or_default().shutdown().await;
    ending
}
