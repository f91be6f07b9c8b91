//! The compiled evaluator, for `vm_compute` casts. It only reduces: conversion is the same with it as without.
//!
//! It compiles terms for a register machine and runs them by value, over a heap of its own. What is open or
//! stuck stays a value of the lazy machine, which also builds every stuck term.

mod array;
mod code;
mod compile;
mod export;
mod free;
mod heap;
mod import;
mod interpret;
mod operate;
mod program;
mod run;
#[cfg(test)]
mod tests;
mod word;

use rustc_hash::FxHashMap;

use crate::fault::{Fault, Result};
use crate::machine::Machine;
use crate::value::{Kind, Val};
use heap::Heap;
use interpret::Caller;
use program::Program;
use run::Run;
use word::Word;

/// Lasts as long as its environment, so that a constant is compiled and computed once.
pub struct Vm {
    program: Program,
    heap: Heap,
    stack: Vec<Word>,
    callers: Vec<Caller>,
    /// The values of closed routines, as far as they are known.
    globals: Vec<Word>,
    /// By address. With `exported`, it keeps what is shared on one side shared on the other.
    imported: FxHashMap<usize, (Val, Word)>,
    exported: FxHashMap<Word, Val>,
    /// The serial number of the machine that those two serve.
    serving: u32,
}

impl Default for Vm {
    fn default() -> Self {
        let (heap, stack, callers, globals, imported, exported, serving) = Default::default();
        Self { program: Program::new(), heap, stack, callers, globals, imported, exported, serving }
    }
}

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

fn limit(on: &str) -> Box<Fault> {
    Box::new(Fault::Limit(on.into()))
}
