//! How a Rocq proof is checked: which steps to run, and what their output means.
//!
//! Nothing here runs Rocq. [`Rocq`] asks for steps through [`Steps`](proofhouse_core::step::Steps).

pub mod kernel;
pub mod packed;
#[cfg(any(test, feature = "properties"))]
pub mod properties;
pub mod survey;
pub mod toolchain;

mod check;
mod messages;
mod skeleton;
mod source;
mod specs;

pub use check::Rocq;
pub use skeleton::skeleton;
