//! Which version of the catalog is served, and where its claims and the verdicts differ.

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use super::auth::Maintainer;
use super::{Problem, Shared, loaded_catalog};

pub async fn show(State(service): Shared) -> Result<Json<Value>, Problem> {
    let state = loaded_catalog(&service).await?;
    Ok(Json(json!({
        "commit": state.commit,
        "layout": state.layout,
        "image": state.image,
        "error": state.error,
        "problems": state.problems,
        "differences": service.database.differences().await?,
    })))
}

/// A failure shows in the answer's `error`, as it does after any other sync.
pub async fn sync(State(service): Shared, _: Maintainer) -> Result<Json<Value>, Problem> {
    let synced = service.sync().await;
    service.database.retry_errors().await?;
    let Json(mut state) = show(State(service)).await?;
    state["error"] = synced.err().map(|error| format!("{error:#}")).into();
    Ok(Json(state))
}
