//! SVG badges, for a project's own README.

use askama::Template;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use proofhouse_core::Status;

use crate::http::Shared;
use crate::services::{Failure, given};

const GREEN: &str = "#1a7f37";
const GREY: &str = "#656d76";

#[derive(Template)]
#[template(path = "badge.svg")]
struct Badge {
    label: String,
    value: String,
    colour: &'static str,
}

/// The text is stretched to this, so no font can overflow it.
fn width(text: &str) -> usize {
    text.chars().count() * 13 / 2
}

pub async fn badge(State(service): Shared, Path(file): Path<String>) -> Result<impl IntoResponse, Failure> {
    let unknown = || {
        Failure::not_found("a badge is /badges/<project>.svg, or /badges/<project>/<harness>/<statement>.svg")
    };
    let id: String = given(file.strip_suffix(".svg").ok_or_else(unknown)?, "text")?.ok_or_else(unknown)?;
    let badge = if id.contains('/') {
        let statement = service.cited(&id).await?.statement;
        let colour = match statement.status {
            Status::Proved => GREEN,
            Status::Refuted | Status::Counterexample | Status::WitnessedFalse | Status::Falsified => {
                "#cf222e"
            }
            Status::ModelChecked | Status::Fuzzed | Status::SolverChecked | Status::Bounded => "#0969da",
            _ => GREY,
        };
        Badge { label: statement.id.name.to_string(), value: statement.status.to_string(), colour }
    } else {
        let project = service.database.project_totals(Some(&id)).await?.pop().ok_or_else(unknown)?;
        let value = format!("{} of {}", project.proved, project.statements);
        Badge { label: "proved".into(), value, colour: if project.proved > 0 { GREEN } else { GREY } }
    };
    let headers = [(header::CONTENT_TYPE, "image/svg+xml"), (header::CACHE_CONTROL, "max-age=60")];
    Ok((headers, badge.render().map_err(anyhow::Error::from)?))
}
