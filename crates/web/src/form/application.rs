//! What a form for an exam's post adds: answers, a photo, and the application that it replaces.

use onsale_engine::Refusal;
use onsale_engine::values::OrderNumber;
use onsale_node::CheckedForm;

use super::{FormBody, given};
use crate::app::App;
use crate::problem::Problem;

impl FormBody<'_> {
    /// The node checks the answers, since it can tell a resend.
    pub(super) fn check_application(
        &self,
        app: &App,
        form: &mut CheckedForm,
    ) -> Result<(), Problem> {
        if let Some(answers) = &self.answers {
            form.personal.put_answers(answers);
        }
        if let Some(token) = given(&self.photo) {
            app.node.attach_photo(form, token)?;
        }
        if let Some(number) = given(&self.replaces) {
            let number = OrderNumber::parse(number)
                .ok_or_else(|| Problem::invalid("replaces", "give an order's number"))?;
            if app.node.seller_of(&form.wish.offer).is_ok_and(|s| s.seller.code != number.seller) {
                return Err(Refusal::NotReplaceable.into());
            }
            form.wish.extra_mut().replaces = Some(number.serial);
        }
        Ok(())
    }
}
