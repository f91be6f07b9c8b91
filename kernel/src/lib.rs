//! An independent checker of Rocq's terms. It reads exports, and knows nothing of the service.

mod api;
mod fault;

pub use api::*;
pub use fault::{Fault, Rule, Switch};
