//! Warm processes: they do the first part of a command's work once, and fork for the rest.
//!
//! A sandbox starts one with only its own inputs in sight, in the step's environment. It may then outlast many accounts' steps.
//!
//! 1. It finds its arguments in [`ARGUMENTS`], each ended by a NUL, since every process could read a command line.
//!    It makes itself one that no other process may trace or read, and prints [`READY`] on a line.
//! 2. For each [`PING`] on its standard input it prints that again. For each [`FORK`] it forks, waits, and prints the
//!    fork's status on a line, as a shell gives it.
//! 3. The fork closes all that it shares with it, and does what the command would. It finds the command's arguments in
//!    [`ARGUMENTS`], and prints to [`FORK_LOG`]. So nothing of a step passes through the warm process.
//! 4. A fork that cannot be sure of the command's result exits with [`DECLINED`], and the command itself is run.

use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::inputs::InputsId;

pub const READY: &str = "ready";
pub const PING: u8 = b'?';
pub const FORK: u8 = b'!';
pub const ARGUMENTS: &str = "/tmp/.arguments";
pub const FORK_LOG: &str = "/tmp/.log";
pub const DECLINED: u8 = 125;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warm {
    pub program: String,
    pub arguments: Vec<String>,
    /// A part of the step's inputs, with no submitted file in it.
    pub inputs: InputsId,
}

/// Covers all that a warm process gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WarmKey(pub Digest);
