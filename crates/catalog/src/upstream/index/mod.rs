//! The tables of what is proved, with the columns, order and wording of a catalog's `index/`.

mod claimed;
mod model;
mod proofs;
mod statements;
mod status;
mod table;

pub use model::{Index, Listing};
pub use table::Table;
