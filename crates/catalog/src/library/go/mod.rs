//! Go modules that have lemmas in their comments.

mod format;
mod marks;
mod reading;
mod settings;

pub use format::GO_MODULE;
