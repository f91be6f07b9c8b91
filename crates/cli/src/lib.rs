//! The part of the `proofhouse` command that its tests and benchmarks also need.

pub mod postgres;
