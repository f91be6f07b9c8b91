//! What `/openapi.json` says of all routes alike. The rest stands on each handler.

use axum::http::StatusCode;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, RefOr, ResponseBuilder};

use super::Problem;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Proofhouse",
        description = "Checks Rocq proofs of named statements, and keeps the table of what is proved."
    ),
    components(schemas(Problem))
)]
pub struct Description;

pub fn complete(description: &mut openapi::OpenApi) {
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", token);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    for operation in
        description.paths.paths.values_mut().flat_map(|path| path.get.iter_mut().chain(&mut path.post))
    {
        for (status, response) in &mut operation.responses.responses {
            if let RefOr::T(response) = response
                && response.description.is_empty()
            {
                response.description = status
                    .parse()
                    .ok()
                    .and_then(|status: StatusCode| status.canonical_reason())
                    .unwrap_or_default()
                    .into();
            }
        }
        for (status, meaning) in [("4XX", "The request is refused"), ("503", "It can be tried again")] {
            let response = ResponseBuilder::new()
                .description(meaning)
                .content("application/problem+json", problem.clone());
            operation.responses.responses.insert(status.into(), response.build().into());
        }
    }
}
