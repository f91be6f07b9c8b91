//! Readers for what Rocq and the screen print. What they do not understand is never a pass.

pub mod assumptions;
pub mod context;
pub mod messages;
