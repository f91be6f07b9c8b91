//! The door for programs, and what the other doors on HTTP share with it. Every error is a [`Problem`].

pub mod body;

mod attempts;
mod auth;
mod catalog;
mod checks;
mod connections;
mod description;
mod findings;
mod form;
mod input;
mod maintenance;
mod metrics;
mod problem;
mod proofs;
mod queue;
mod routes;
mod statements;
mod streams;
mod submissions;
mod tables;

pub use auth::{Credentials, SESSION_COOKIE, admit, no_token, session_of};
pub use connections::serve;
pub use description::complete;
pub use input::{Shared, origin_of, parse_id};
pub use metrics::{Requests, measure};
pub use problem::{Problem, from_plain_error};
pub use routes::routes;
