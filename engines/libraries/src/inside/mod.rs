//! What the worker's own program does in a step's container. It runs the repository's tools, and answers in JSON.

mod compile;
mod conditions;
mod fuzz;
mod jobs;
mod kit;
mod recipes;
mod report;
mod solve;
mod task;
mod tools;
mod trace;

pub use task::carry_out;
