//! What the OpenAPI document needs besides the routes' own declarations.

use utoipa::openapi::schema::{AnyOf, Object, Schema};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, ResponseBuilder, Type};

use super::plain;
use crate::wire::XLSX;

pub(super) fn complete(description: &mut OpenApi) {
    describe_replies(description);
    name_operations(description);
    let components = description.components.get_or_insert_default();
    components.schemas.values_mut().for_each(loosen_flattened);
    let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    components.add_security_schemes_from_iter(
        ["staff", "key", "shop"].map(|name| (name, scheme.clone())),
    );
}

/// Adds the refusal that every route can give, and the other format of each report.
fn describe_replies(description: &mut OpenApi) {
    for (route, item) in &mut description.paths.paths {
        let mut refusal = ResponseBuilder::new()
            .description("A problem. 429 and 503 come with `Retry-After`.")
            .content(
                "application/problem+json",
                Content::new(Some(Ref::from_schema_name("Problem"))),
            );
        if plain::is_page(route) || route.starts_with("/pay/") {
            refusal = refusal.content("text/html", Content::default());
        }
        let refusal = refusal.build();
        for operation in [&mut item.get, &mut item.post].into_iter().flatten() {
            let replies = &mut operation.responses.responses;
            replies.insert("default".to_owned(), refusal.clone().into());
            if let Some(RefOr::T(report)) = replies.get_mut("200")
                && (route.starts_with("/v1/export/") || route.ends_with("{batch}/file"))
            {
                report.content.insert(XLSX.to_owned(), Content::default().into());
            }
        }
    }
}

/// Handlers of different modules share names, but clients are generated from these ids.
fn name_operations(description: &mut OpenApi) {
    for (route, item) in &mut description.paths.paths {
        let operations = [("get", &mut item.get), ("post", &mut item.post)];
        for (method, operation) in operations.into_iter().filter(|_| !route.starts_with("/v1/")) {
            let words =
                route.split(|one: char| !one.is_alphanumeric()).filter(|word| !word.is_empty());
            let id = [method].into_iter().chain(words).collect::<Vec<_>>().join("_");
            operation.iter_mut().for_each(|operation| operation.operation_id = Some(id.clone()));
        }
    }
}

/// A flattened `Option` comes out as "all of these fields, or null", which no object without the
/// fields satisfies. It has to be "these fields, or any object".
fn loosen_flattened(schema: &mut RefOr<Schema>) {
    let RefOr::T(Schema::AllOf(whole)) = schema else { return };
    let [null, object] =
        [Type::Null, Type::Object].map(|kind| RefOr::T(Schema::Object(Object::with_type(kind))));
    for part in &mut whole.items {
        if let RefOr::T(Schema::OneOf(either)) = part
            && let Some(at) = either.items.iter().position(|one| *one == null)
        {
            either.items[at] = object.clone();
            let items = std::mem::take(&mut either.items);
            *part = RefOr::T(Schema::AnyOf(AnyOf { items, ..AnyOf::default() }));
        }
    }
}
