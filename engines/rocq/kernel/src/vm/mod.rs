//! The compiled evaluator, for `vm_compute` casts. It only reduces: conversion is the same with it as without.
//!
//! It compiles terms for a register machine and runs them by value, over a heap of its own. What is open or
//! stuck stays a value of the lazy machine, which also builds every stuck term.

mod compile;
mod export;
mod import;
mod interpret;
mod routines;
mod run;
#[cfg(test)]
mod tests;

use crate::fault::Result;
use crate::machine::Machine;
use crate::value::{Kind, Val};
use run::Run;

/// The weak head normal form, as [`Machine::whnf`] would give it.
pub fn whnf(machine: &Machine, value: &Val) -> Result<Val> {
    if !matches!(value.kind, Kind::Delayed(_)) && value.unfolds().is_none() {
        return Ok(value.clone());
    }
    // The lazy machine may come back here while it builds a stuck term for us.
    let Ok(mut vm) = machine.environment.vm.try_borrow_mut() else {
        return machine.whnf(value);
    };
    if vm.serving != machine.comparisons.serial {
        (vm.serving, vm.imported, vm.exported, vm.stack) =
            (machine.comparisons.serial, Default::default(), Default::default(), Vec::new());
    }
    // A run that ended in a fault has left some.
    vm.callers.clear();
    let mut run = Run { vm: &mut vm, machine };
    let word = run.import(value);
    let word = run.force(word, 0)?;
    machine.whnf(&run.export(word)?)
}
