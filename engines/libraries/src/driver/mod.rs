//! Asks for the steps of a check, and judges what they answer.

mod check;
mod faults;
mod footprint;
mod guard;
mod judge;
mod planning;
mod reproducer;
mod side;
mod steps;
mod terms;
mod tree;
mod version;

pub use check::check;
