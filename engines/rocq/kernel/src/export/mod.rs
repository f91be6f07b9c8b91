//! Reads the format of `docs/export-format.md`. Any bytes may arrive here.

mod declarations;
mod file;
mod reader;
mod terms;

pub use declarations::{Decoder, binder_names, strategies, uses};
pub use file::{Body, Head, PREAMBLE, Reference, head_length, library_of};
