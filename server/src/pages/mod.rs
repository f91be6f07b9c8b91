//! The door for people. The pages work without scripts; `app.js` only keeps them live.

mod actions;
mod attempts;
mod badges;
mod chart;
mod coverage;
mod evidence;
mod findings;
mod format;
mod histogram;
mod html;
mod listing;
mod operations;
mod overview;
mod problems;
mod projects;
mod routes;
mod session;
mod statement;
mod statements;
mod submissions;
mod timeline;
mod verdicts;

pub use problems::problems_as_pages;
pub use routes::{page_patterns, router};
