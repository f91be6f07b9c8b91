//! How a Rocq proof is checked: which steps to run, and what their output means.
//!
//! Nothing here runs Rocq. [`Rocq`] asks for steps through [`Steps`](proofhouse_core::step::Steps).

pub mod packed;
#[cfg(any(test, feature = "properties"))]
pub mod properties;
pub mod survey;
pub mod toolchain;

mod answer;
mod check;
mod checker;
mod engine;
mod folders;
mod kernel;
mod messages;
mod names;
mod skeleton;
mod source;
mod spec;
mod specs;

pub use answer::answer;
pub use checker::Checker;
pub use engine::Rocq;
pub use names::{is_identifier, is_logical_path, parse_allowed_axioms};
pub use skeleton::skeleton;
pub use spec::{OwnedFile, Spec, Theorem, Theories, Theory};
