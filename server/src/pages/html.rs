//! What every page is made with.

use std::sync::LazyLock;

use askama::Template;
use axum::response::Html;
use proofhouse_core::Digest;
use serde::Serialize;

use crate::services::Failure;

pub type Page = Result<Html<String>, Failure>;

pub const ASSETS: [(&str, &str, &str); 3] = [
    ("style.css", "text/css; charset=utf-8", include_str!("../../assets/style.css")),
    ("app.js", "text/javascript; charset=utf-8", include_str!("../../assets/app.js")),
    ("icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
];

/// An asset's URL changes with the assets, so browsers may keep them for good.
pub fn asset(name: &str) -> String {
    static VERSION: LazyLock<String> = LazyLock::new(|| Digest::of_json(&ASSETS).to_string());
    format!("/assets/{name}?v={:.12}", *VERSION)
}

pub fn render(page: &impl Template) -> Page {
    Ok(Html(page.render().map_err(anyhow::Error::from)?))
}

/// `path`, with the fields of `query` that are not empty.
pub fn link(path: &str, query: impl Serialize) -> String {
    let query = serde_urlencoded::to_string(query).unwrap_or_default();
    let query = Vec::from_iter(query.split('&').filter(|field| !field.ends_with('='))).join("&");
    if query.is_empty() { path.into() } else { format!("{path}?{query}") }
}
