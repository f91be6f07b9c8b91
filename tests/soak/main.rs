//! The tests that take too long for every change. `make soak` runs them.

#[path = "../support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the other tests use the rest")]
mod support;

mod chaos;
mod flatness;
mod libraries;
