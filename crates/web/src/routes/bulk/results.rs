//! The result of each row of a bulk call.

use std::collections::BTreeMap;

use onsale_node::{NodeError, Placed};
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::App;
use crate::form::Echo;
use crate::order_view::OrderView;
use crate::problem::{Problem, ProblemBody};
use crate::routes::place::status_of;

/// A form on its way to the writer or, with a problem, one that did not get that far.
pub(super) struct Pending {
    pub lines: Vec<usize>,
    pub form_id: Option<String>,
    /// One that its buyer does not know yet.
    pub secret: Option<String>,
    /// For each line of an import: its old order and its name, to know it by if it is refused.
    pub written: Vec<[Option<String>; 2]>,
    pub echo: Result<Echo, Problem>,
}

impl Pending {
    pub fn new(lines: Vec<usize>) -> Pending {
        let echo = Err(NodeError::Busy.into());
        Pending { lines, form_id: None, secret: None, written: Vec::new(), echo }
    }
}

/// Suits a problem to the kind of upload, given the lines of its form.
pub(super) type Reword = fn(Problem, &[usize]) -> Problem;

#[derive(Serialize, ToSchema)]
pub(super) struct RowResult<'a> {
    /// As an editor or a spreadsheet numbers it.
    line: usize,
    /// What `POST /v1/orders` would have answered.
    status: u16,
    form_id: Option<&'a str>,
    /// For an imported order whose rows gave none.
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<&'a str>,
    /// For an imported row that is refused: its `order` and `name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    old_order: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    /// For a row of a group: which of the order's tickets is its own, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    ticket: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<&'a OrderView<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<&'a ProblemBody>,
}

pub(super) fn write_results(
    app: &App,
    seller: Option<onsale_engine::values::SellerCode>,
    rows: Vec<Pending>,
    placed: Result<Vec<Result<Placed, NodeError>>, NodeError>,
    reword: Reword,
) -> Vec<u8> {
    let (mut out, mut outcomes) = (Vec::with_capacity(rows.len() * 640), BTreeMap::<_, u64>::new());
    let mut placed = placed.map(Vec::into_iter);
    for Pending { lines, form_id, secret, written, echo } in rows {
        let decided = echo.and_then(|echo| {
            let next = placed.as_mut().map(|all| all.next().expect("each form has its outcome"));
            match next.map_err(|error| error.clone()).flatten() {
                Ok(placed) => echo.check_live(&placed).map(|()| (echo, placed)),
                Err(error) => Err(echo.problem(error)),
            }
        });
        let decided = decided.map_err(|problem| reword(problem, &lines));
        let (status, outcome) = match &decided {
            Ok((_, placed)) => status_of(placed),
            Err(problem) => (problem.status(), problem.code()),
        };
        *outcomes.entry(outcome).or_default() += 1;
        let order = decided.as_ref().ok().map(|(echo, placed)| echo.view(placed));
        for (index, &line) in lines.iter().enumerate() {
            let written = written.get(index).filter(|_| order.is_none());
            let [old_order, name] = [0, 1].map(|at| written.and_then(|cells| cells[at].as_deref()));
            let result = RowResult {
                line,
                old_order,
                name,
                status: status.as_u16(),
                form_id: form_id.as_deref(),
                secret: secret.as_deref().filter(|_| order.is_some()),
                ticket: (lines.len() > 1).then_some(index),
                order: order.as_ref(),
                problem: decided.as_ref().err().map(Problem::body),
            };
            sonic_rs::to_writer(&mut out, &result).expect("results can be written as JSON");
            out.push(b'\n');
        }
    }
    for (outcome, count) in outcomes {
        app.forms.add(seller, outcome, count);
    }
    out
}
