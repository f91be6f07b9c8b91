//! Brings the catalog from its folder or repository into Postgres and blob storage.

mod binaries;
mod files;
mod sync;

pub use sync::BrokenCommit;
