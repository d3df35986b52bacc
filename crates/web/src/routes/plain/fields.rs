//! What has been typed, and the fields that show it again.

use askama::Template;
use axum::body::Body;
use axum::http::StatusCode;

use super::refusals::Refused;
use crate::problem::Problem;
use crate::wire::BodyLimit;

/// Twice those of the largest form. Each look-up walks them all.
const MOST_FIELDS: usize = 1000;

/// The pairs of a query or a posted form.
#[derive(Clone, Default)]
pub(super) struct Typed(Vec<(String, String)>);

impl Typed {
    pub fn parse(encoded: &[u8]) -> Typed {
        Typed(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub async fn read(body: Body) -> Result<Typed, Refused> {
        let body = BodyLimit::FORM.read(body).await?;
        if form_urlencoded::parse(&body).nth(MOST_FIELDS).is_some() {
            let detail = format!("The form has over {MOST_FIELDS} fields.");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail).into());
        }
        Ok(Typed::parse(&body))
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    /// With the spaces around it, which a secret may have.
    pub fn exact(&self, name: &str) -> &str {
        self.pairs().find(|(given, _)| *given == name).map_or("", |(_, value)| value)
    }

    pub fn get(&self, name: &str) -> &str {
        self.exact(name).trim()
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        Some(self.get(name)).filter(|value| !value.is_empty())
    }

    pub fn take(&mut self, name: &str) -> String {
        let value = self.get(name).to_owned();
        self.0.retain(|(given, _)| given != name);
        value
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.take(name);
        self.0.push((name.to_owned(), value.into()));
    }

    /// Carries all of it to the next step.
    pub fn hidden(&self) -> Hidden<'_> {
        Hidden(self.pairs().filter(|(_, value)| !value.is_empty()).collect())
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% for (name, value) in self.0 %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endfor %}"#
)]
pub(super) struct Hidden<'a>(pub Vec<(&'a str, &'a str)>);

/// Its name is its path in the JSON form, which refusals name.
#[derive(Default, Template)]
#[template(path = "plain/field.html")]
pub(super) struct Field {
    pub name: String,
    label: &'static str,
    pub value: String,
    /// More attributes, as HTML.
    attributes: &'static str,
    options: Vec<(&'static str, &'static str)>,
    pub error: Option<String>,
    pub has_focus: bool,
}

impl Field {
    pub fn new(typed: &Typed, name: impl Into<String>, label: &'static str) -> Field {
        let name = name.into();
        Field { value: typed.exact(&name).to_owned(), name, label, ..Field::default() }
    }

    pub fn with(self, attributes: &'static str) -> Field {
        Field { attributes, ..self }
    }

    /// Values with their labels. The first is the default.
    pub fn among(self, options: Vec<(&'static str, &'static str)>) -> Field {
        Field { options, ..self }
    }

    fn is_chosen(&self, option: &str) -> bool {
        self.value == option
    }
}

/// Puts `message` beside the field at `path`, or hands it back if there is none.
pub(super) fn mark<'a>(
    mut fields: impl Iterator<Item = &'a mut Field>,
    path: Option<&str>,
    message: String,
) -> Option<String> {
    let is_meant = |name: &str| {
        Some(name) == path || name.strip_suffix(".number").is_some_and(|whole| Some(whole) == path)
    };
    let Some(field) = fields.find(|field| is_meant(&field.name)) else { return Some(message) };
    (field.error, field.has_focus) = (Some(message), true);
    None
}
