//! Asks for the steps of a check, and judges what they answer.

mod check;
mod footprint;
mod guard;
mod judge;
mod planning;
mod reproducer;
mod side;
mod steps;
mod tree;

pub use check::check;
