//! The instructions of a register machine.
//!
//! A routine runs in a frame of slots: its own closure, its arguments, its free variables, and then what it
//! binds and computes. A variable keeps its slot for as long as it is in scope, so wherever evaluation gets
//! stuck, all that the stuck term mentions is at hand. A call's frame begins at the slot for its result.

use std::rc::Rc;

use super::free::Free;
use super::word::Word;
use crate::primitive::{FloatOp, IntOp, Operation};
use crate::term::{Field, Match};
use crate::universe::{Instance, Quality};

/// Counted from the start of the frame.
pub type Slot = u32;
/// An index into the code.
pub type Label = u32;
/// The tag of a routine's closures.
pub type RoutineId = u32;

/// The code begins with these, at the labels below.
pub const PRELUDE: [Op; 4] = [Op::Halt, Op::Enter, Op::ApplyToRest, Op::Return { from: 0 }];
pub const HALT: Label = 0;
pub const ENTER: Label = 1;
pub const APPLY_TO_REST: Label = 2;
pub const RETURN_FIRST: Label = 3;

/// `first` is always the tag of a type's first constructor.
#[derive(Clone, Copy)]
pub enum Op {
    /// Ends a run.
    Halt,
    /// Calls the frame's first slot with the arguments that follow it.
    Enter,
    /// A function that had too many arguments returns here.
    ApplyToRest,
    Return {
        from: Slot,
    },
    /// These two save a step where a `Return` would follow.
    ReturnWord(Word),
    ReturnBuilt {
        tag: u32,
        fields: List,
    },
    Jump(Label),
    Move {
        to: Slot,
        from: Slot,
    },
    /// The word has no cells.
    Load {
        to: Slot,
        word: Word,
    },
    /// One of `Program::literals`.
    Literal {
        to: Slot,
        index: u32,
    },
    /// The value of a closed routine.
    Global {
        to: Slot,
        routine: RoutineId,
    },
    /// The closure of another function of the running fixpoint. They all have the same free variables.
    Sibling {
        to: Slot,
        routine: RoutineId,
    },
    Build {
        to: Slot,
        tag: u32,
        fields: List,
    },
    Close {
        to: Slot,
        routine: RoutineId,
        free: List,
    },
    /// The arguments are copied, in order, to the slots after `to`.
    Call {
        to: Slot,
        callee: Callee,
        arguments: List,
    },
    /// The arguments are copied, in order, to the slots after the first.
    TailCall {
        callee: Callee,
        arguments: List,
    },
    /// Goes on only if a fixpoint's decreasing argument is a constructor.
    Guard {
        on: Slot,
    },
    /// Copies the fields to the slots from `fields` on. `arms` is a range of `Program::arms`.
    Match {
        on: Slot,
        first: u32,
        arms: List,
        fields: Slot,
    },
    Project {
        to: Slot,
        from: Slot,
        first: u32,
        field: u32,
    },
    /// This and `Float` are the common cases of `Operate`.
    Int {
        to: Slot,
        op: IntOp,
        first: u32,
        left: Slot,
        right: Slot,
    },
    Float {
        to: Slot,
        op: FloatOp,
        first: u32,
        left: Slot,
        right: Slot,
    },
    Operate {
        to: Slot,
        operation: Operation,
        first: u32,
        arguments: List,
    },
    /// The parts are the type, the default and the items.
    Array {
        to: Slot,
        parts: List,
    },
}

/// A range of `Program::slots`.
#[derive(Clone, Copy)]
pub struct List {
    pub start: u32,
    pub length: u32,
}

impl List {
    #[inline(always)]
    pub fn of<T>(self, all: &[T]) -> &[T] {
        &all[self.start as usize..self.start as usize + self.length as usize]
    }
}

#[derive(Clone, Copy)]
pub enum Callee {
    Slot(Slot),
    Global(RoutineId),
}

#[derive(Clone, Copy, Default)]
pub struct Arm {
    pub label: Label,
    pub fields: u32,
}

/// How to finish an instruction whose operand is not of the form that it expects.
pub struct Site {
    pub term: Elimination,
    /// Where its result goes.
    pub to: Slot,
    pub next: Label,
}

pub enum Elimination {
    /// The call of the running fixpoint.
    Fix,
    /// `slots` hold the free variables of its parameters, return clause and branches.
    Match {
        it: Rc<Match>,
        instance: Instance,
        free: Free,
        slots: List,
    },
    Project(Field, Quality),
    Operation {
        constant: RoutineId,
        operation: Operation,
        first: u32,
        arguments: List,
    },
}
