//! Finds what there is to submit under some paths.

mod code;
mod parcel;
mod proofs;
mod search;
mod solutions;

pub use parcel::{Found, Parcel};
pub use search::{Catalog, committed, find};
