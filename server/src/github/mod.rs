//! The door for GitHub: it hears of pull requests, and reports their checks.

mod approval;
mod checks;
mod client;
mod credentials;
mod events;
mod lead;
mod look;
mod markdown;
mod outbox;
mod report;
mod settings;
mod webhook;

pub use credentials::Credentials;
pub(crate) use lead::keep_checking;
pub use settings::{Repository, Settings};
pub(crate) use webhook::Webhook;
