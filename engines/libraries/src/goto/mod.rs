//! CBMC's compiled form of C, the goto program.

mod binary;
mod conduct;
mod instrument;
mod node;
mod outline;
mod program;

pub use instrument::{CHOICE_OF_A_VARIABLE, PROBE};
pub use program::Program;
