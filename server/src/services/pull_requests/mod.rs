//! What there is to check of a pull request.

mod plan;
mod sorting;

pub use plan::Draft;
