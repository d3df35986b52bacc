//! A store with paid orders, a hall and an exam, and the files that staff bring to it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::forms::{form_for, now};
use crate::rush::submit;
use crate::server::Server;

/// The first of each kind of order are left to the steps, and no file names them.
const FOR_STEPS: u32 = 200;

pub struct Stock {
    /// An institution's.
    pub key: String,
    url: String,
    code: String,
    /// The last number that each placeholder has stood for.
    used: BTreeMap<&'static str, u32>,
}

fn catalog(seats: u32) -> String {
    let rows = seats / 25;
    format!(
        "[[event]]\nid = 'bench'\nname = 'Bench'\nstarts = '2035-01-01T19:30'\nhold = '2h'\n\
         class = [{{ id = 'standard', price = '553.00', capacity = 1000000 }},\n\
                  {{ id = 'gallery', price = '200.00', capacity = 1000000 }}]\n\
         [[event]]\nid = 'hall'\nname = 'Hall'\nstarts = '2035-01-02T19:30'\nhold = '2h'\n\
         class = [{{ id = 'standard', price = '553.00', rows = {rows}, seats_per_row = 25 }}]\n\
         [[exam]]\nid = 'civil'\nname = 'Civil'\nposts = 'posts.csv'\nrooms = 'rooms.csv'\n\
         fee = '0'\nreview_closes = '2035-10-28T18:00'\nstarts = '2035-11-25T09:00'\n"
    )
}

impl Stock {
    /// The hall has a quarter as many seats as there are `orders`. The orders in it, the posts, the
    /// applications and the rows of each file are a tenth as many.
    pub fn fill(server: &Server, orders: u32) -> Result<Stock> {
        let tenth = orders / 10;
        let write = |name, header: &str, count, row: &dyn Fn(u32) -> String| {
            let rows: String = (0..count).map(|index| row(index) + "\n").collect();
            std::fs::write(server.folder.path().join(name), format!("{header}\n{rows}"))
        };
        write("posts.csv", "id,name,office", tenth, &|at| format!("p{at},Post {at},Tax {at}"))?;
        write("rooms.csv", "id,desks", tenth / 25, &|at| format!("r{at},30"))?;
        let person = |at| format!("Li Wei,passport,F{at:08},139{at:08}");
        write("people.csv", "name,document_type,document_number,phone", tenth, &person)?;
        server.apply(&catalog(orders / 4))?;

        let code = server.sell_and_pay(orders)?;
        submit(server, "hall", tenth.into(), 201)?;
        let (key, now) = (server.issue_key()?, now());
        let application = |at: u32| {
            form_for(&format!("civil.p{at}"), at.into(), 1, &now, json!({"class": "post"})) + "\n"
        };
        let forms: String = (0..tenth).map(application).collect();
        let results = server.post_as(&key, "/v1/orders/bulk", &forms)?;
        let taken = results.matches(r#""status":201,"#).count();
        ensure!(taken == tenth as usize, "only {taken} applied: {results:.300}");

        let verdict = |at| format!("{code}{:09},approve", orders + tenth + FOR_STEPS + at + 1);
        write("verdicts.csv", "order,verdict", tenth - FOR_STEPS, &verdict)?;
        let used = [("{order}", 0), ("{seated}", orders), ("{application}", orders + tenth)];
        let used = used.into_iter().chain([("{digits}", 1000)]).collect();
        Ok(Stock { key, url: server.url.clone(), code, used })
    }

    pub fn fill_in(&mut self, step: &str) -> String {
        let mut step = step.replace("{url}", &self.url).replace("{today}", &now()[..10]);
        for (&name, last) in &mut self.used {
            *last += u32::from(step.contains(name));
            let value = match name {
                "{digits}" => format!("{last:08}"),
                _ => format!("{}{last:09}", self.code),
            };
            step = step.replace(name, &value);
        }
        step
    }
}
