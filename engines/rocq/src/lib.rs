//! How a Rocq proof is checked: which steps to run, and what their output means.
//!
//! Nothing here runs Rocq. [`Rocq`] asks for steps through [`Steps`](proofhouse_core::step::Steps).

pub mod dune;
pub mod packed;
#[cfg(any(test, feature = "properties"))]
pub mod properties;
pub mod specs;
pub mod survey;
pub mod toolchain;

mod answer;
mod check;
mod checker;
mod engine;
mod folders;
mod kernel;
mod load_path;
mod messages;
mod names;
mod packages;
mod skeleton;
mod source;
mod spec;
mod terms;

pub use answer::answer;
pub use checker::Checker;
pub use engine::Rocq;
pub use load_path::{Binding, LoadPath, Resolver, logical_path};
pub use names::{is_identifier, is_logical_path, parse_allowed_axioms};
pub use skeleton::{open_theorem, skeleton};
pub use source::{Opening, Origin, Outline, Require, Sort, fill_in, scan, why_unreadable, words};
pub use spec::{OwnedFile, ProjectFile, Proofs, Solution, Spec, Theorem, Theories, Theory};
pub use terms::Axioms;
