//! How a Rocq proof is checked: which steps to run, and what their output means.
//!
//! Nothing here runs Rocq. [`Rocq`] asks for steps through [`Steps`](proofhouse_model::step::Steps).

pub mod known_bugs;
#[cfg(any(test, feature = "properties"))]
pub mod properties;
pub mod toolchain;

mod check;
mod report;
mod skeleton;
mod source;
mod specs;
mod wrapper;

pub use check::Rocq;
pub use skeleton::skeleton;
