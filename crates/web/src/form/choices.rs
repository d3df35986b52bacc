//! What else a form asks for: the later rides of a journey, and a place on the waitlist.

use jiff::Timestamp;
use onsale_engine::values::Time;
use onsale_engine::{Choice, Waitlist, Wish};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Fault, FormBody, check_offered, given, id, method_named, route};
use crate::app::App;
use crate::problem::Problem;
use crate::wire::Text;

/// What is left out is as on the form.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Choice)]
pub(crate) struct ChoiceBody<'a> {
    #[serde(borrow)]
    offer: Option<Text<'a>>,
    class: Option<Text<'a>>,
    from: Option<Text<'a>>,
    to: Option<Text<'a>>,
    train: Option<Text<'a>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = WaitlistWish)]
pub(crate) struct WaitlistBody<'a> {
    /// How the dearest option is prepaid.
    #[serde(borrow)]
    method: Text<'a>,
    /// When to give up. Without it, each option lasts until its sale closes.
    #[schema(value_type = Option<String>, format = DateTime)]
    until: Option<Text<'a>>,
    /// Up to 59 other runs, dates or classes that would do, the favourite first.
    #[serde(default)]
    options: Vec<ChoiceBody<'a>>,
}

impl ChoiceBody<'_> {
    fn check(&self, form: &FormBody, own: &Wish) -> Result<Choice, Fault> {
        let offer = given(&self.offer).map_or(Ok(own.offer.clone()), |text| id("offer", text))?;
        let class = given(&self.class).map_or(Ok(own.class.clone()), |text| id("class", text))?;
        let [from, to] = [(&self.from, &form.from), (&self.to, &form.to)]
            .map(|(own, forms)| if given(own).is_some() { own } else { forms });
        let train = if given(&self.train).is_none() && offer == own.offer {
            &form.train
        } else {
            &self.train
        };
        Ok(Choice { offer, class, route: route(from, to, train)? })
    }
}

impl FormBody<'_> {
    pub(super) fn check_choices(&self, app: &App, wish: &mut Wish) -> Result<(), Problem> {
        let check = |list: &str, bodies: &[ChoiceBody], most: usize, wish: &Wish| {
            if bodies.len() >= most {
                return Err(Problem::invalid(list, format_args!("name at most {}", most - 1)));
            }
            let choices = bodies.iter().enumerate().map(|(index, body)| {
                body.check(self, wish)
                    .map_err(|fault| fault.within(format_args!("{list}[{index}].")))
            });
            choices.collect::<Result<Vec<_>, _>>()
        };
        if let Some(onward) = self.onward.as_ref().filter(|onward| !onward.is_empty()) {
            wish.extra_mut().onward = check("onward", onward, Wish::MOST_RIDES, wish)?;
        }
        if let Some(body) = &self.waitlist {
            let method = method_named(app, body.method.trim(), "waitlist.method")?;
            check_offered(app, method, &wish.offer, "waitlist.method")?;
            let until =
                given(&body.until).map(str::parse::<Timestamp>).transpose().map_err(|_| {
                    Problem::invalid("waitlist.until", "must be an RFC 3339 time with its offset")
                })?;
            let options = check("waitlist.options", &body.options, Wish::MOST_OPTIONS, wish)?;
            wish.extra_mut().waitlist =
                Some(Waitlist { method, until: until.map(Time::from), options });
        }
        if self.change_seats == Some(true) {
            wish.extra_mut().changes_seats = true;
        }
        Ok(())
    }
}
