//! The evaluator for `vm_compute` casts.

use crate::fault::Result;
use crate::machine::Machine;
use crate::value::Val;

/// The weak head normal form of a forced value that stopped at a constant.
pub fn whnf(machine: &Machine, value: &Val) -> Result<Val> {
    machine.whnf(value)
}
