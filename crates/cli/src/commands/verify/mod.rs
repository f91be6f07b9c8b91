//! `proofhouse verify`: checks a receipt's proof against a statement that the reader trusts.

mod arguments;
mod command;
mod from_sources;

pub use arguments::Arguments;
pub use command::run;
