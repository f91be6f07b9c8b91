//! What the [compiled evaluator](crate::vm) works on: its code, its words and its heap.

pub mod array;
pub mod code;
pub mod free;
pub mod heap;
pub mod program;
pub mod word;

mod operate;

use rustc_hash::FxHashMap;

use crate::compiled::code::Label;
use crate::compiled::heap::Heap;
use crate::compiled::program::Program;
use crate::compiled::word::Word;
use crate::value::Val;

/// Lasts as long as its environment, so that a constant is compiled and computed once.
pub struct Vm {
    pub program: Program,
    pub heap: Heap,
    pub stack: Vec<Word>,
    pub callers: Vec<Caller>,
    /// The values of closed routines, as far as they are known.
    pub globals: Vec<Word>,
    /// By address. With `exported`, it keeps what is shared on one side shared on the other.
    pub imported: FxHashMap<usize, (Val, Word)>,
    pub exported: FxHashMap<Word, Val>,
    /// The serial number of the machine that those two serve.
    pub serving: u32,
}

impl Default for Vm {
    fn default() -> Self {
        let (heap, stack, callers, globals, imported, exported, serving) = Default::default();
        Self { program: Program::new(), heap, stack, callers, globals, imported, exported, serving }
    }
}

/// Where a call returns to.
pub struct Caller {
    pub label: Label,
    pub base: u32,
}
