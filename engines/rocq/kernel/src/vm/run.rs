//! Drives the interpreter, and does what it stops for.
//!
//! `top` is always the first place of the stack that is not in use. A method that takes it may run code, and
//! so collect garbage: a word that is needed afterwards must wait in the stack, below `top`.

use std::mem;

use super::compile;
use super::interpret::{Position, Stop};
use crate::compiled::code::{ENTER, Elimination, HALT, Op, RETURN_FIRST, RoutineId, Site, Slot};
use crate::compiled::program::Role;
use crate::compiled::word::{Class, Word};
use crate::compiled::{Caller, Vm};
use crate::eval::Mode;
use crate::fault::{Result, Rule, limit};
use crate::machine::Machine;
use crate::primitive::needs;
use crate::stack::deep;
use crate::term::Field;
use crate::universe::Quality;

/// In words, for the stack and for the heap. A frame's base must fit in 32 bits.
const MOST_MEMORY: usize = 1 << 31;
/// In words. Memory that is filled is memory that is used, so the stack is filled a little at a time.
const ROOM_AT_A_TIME: usize = 1 << 10;

/// The evaluator, at work for one machine.
pub struct Run<'r> {
    pub vm: &'r mut Vm,
    pub machine: &'r Machine<'r>,
}

impl Run<'_> {
    /// Applies the first word to the others, or runs it if it is a computation.
    pub fn call(&mut self, words: &[Word], top: usize) -> Result<Word> {
        self.put(words, top)?;
        self.vm.callers.push(Caller { label: HALT, base: top as u32 });
        deep(|| self.finish(Position { label: ENTER, base: top, count: words.len() - 1 }))?;
        Ok(self.vm.stack[top])
    }

    pub fn put(&mut self, words: &[Word], top: usize) -> Result<()> {
        self.make_room(top + words.len())?;
        self.vm.stack[top..][..words.len()].copy_from_slice(words);
        Ok(())
    }

    /// The value of a routine, given those of its free variables.
    pub fn instantiate(&mut self, routine: RoutineId, free: &[Word], top: usize) -> Result<Word> {
        let closure = Word::new(Class::Closure, routine, 0);
        let closure =
            if free.is_empty() { closure } else { self.vm.heap.allocate(closure, free.iter().copied()) };
        if self.vm.program.has_role(routine, Role::Computation) {
            self.call(&[closure], top)
        } else {
            Ok(closure)
        }
    }

    /// The value of a closed routine, which is computed once.
    pub fn global(&mut self, routine: RoutineId, top: usize) -> Result<Word> {
        self.vm.globals.resize(self.vm.program.routines.len(), Word::NONE);
        if self.vm.globals[routine as usize] == Word::NONE {
            self.vm.globals[routine as usize] = self.instantiate(routine, &[], top)?;
        }
        Ok(self.vm.globals[routine as usize])
    }

    fn finish(&mut self, mut at: Position) -> Result<()> {
        loop {
            let (stop, calls) = self.vm.sprint(&mut at);
            self.machine.environment.spend(1 + u64::from(calls))?;
            let used = match at.label {
                HALT | RETURN_FIRST => 1,
                ENTER => 1 + at.count,
                _ => self.vm.program.entries[self.vm.stack[at.base].tag() as usize].slots as usize,
            };
            let top = at.base + used;
            if self.vm.heap.is_full() {
                self.collect(top)?;
            }
            match stop {
                Stop::Halt => return Ok(()),
                Stop::Pause => {}
                Stop::Room(length) => self.make_room(length)?,
                Stop::Global(routine) => drop(self.global(routine, top)?),
                Stop::Callee => self.prepare_callee(&mut at, top)?,
                Stop::Operand => self.eliminate(&mut at, top)?,
            }
        }
    }

    fn make_room(&mut self, length: usize) -> Result<()> {
        if length > MOST_MEMORY {
            return Err(limit("the depth of a computation"));
        }
        if length > self.vm.stack.len() {
            self.vm.stack.resize(length + ROOM_AT_A_TIME, Word::NONE);
        }
        Ok(())
    }

    fn collect(&mut self, top: usize) -> Result<()> {
        let Vm { program, heap, stack, globals, imported, exported, .. } = &mut *self.vm;
        self.machine.environment.spend(heap.cells.len() as u64 / 16)?;
        // A frame's spare slots are roots too, so no slot may keep an old address.
        stack[top..].fill(Word::NONE);
        heap.collect(program, |collection| {
            let imports = imported.values_mut().map(|(_, word)| word);
            stack.iter_mut().chain(globals).chain(imports).for_each(|root| collection.keep(root));
            let survivors = mem::take(exported).into_iter();
            exported.extend(survivors.filter_map(|(word, value)| Some((collection.survivor(word)?, value))));
        });
        if heap.cells.len() > MOST_MEMORY { Err(limit("the memory of a computation")) } else { Ok(()) }
    }

    /// Makes the callee one that the interpreter can enter, or else returns the stuck application.
    fn prepare_callee(&mut self, at: &mut Position, top: usize) -> Result<()> {
        let function = self.force(self.vm.stack[at.base], top)?;
        self.vm.stack[at.base] = function;
        match function.class() {
            Class::Closure => {
                compile::routine(&mut self.vm.program, self.machine.environment, function.tag())
            }
            Class::Partial => Ok(()),
            _ => {
                self.vm.stack[at.base] = self.stuck_call(self.vm.stack[at.base..top].into())?;
                at.label = RETURN_FIRST;
                Ok(())
            }
        }
    }

    /// Forces the operands of the instruction, and carries it out or leaves the stuck term as its result.
    fn eliminate(&mut self, at: &mut Position, top: usize) -> Result<()> {
        let site = self.vm.program.sites[&at.label].clone();
        let Site { term, to, next } = &*site;
        let base = at.base;
        let result = match (term, self.vm.program.code[at.label as usize]) {
            (Elimination::Fix, op @ (Op::Guard { on } | Op::Match { on, .. })) => {
                let argument = self.force_slot(base + on as usize, top)?;
                if argument.is(Class::Built) {
                    return self.take_branch(at, op, argument);
                }
                let arity = self.vm.program.entries[self.vm.stack[base].tag() as usize].arity as usize;
                self.stuck_call(self.vm.stack[base..=base + arity].into())?
            }
            (Elimination::Match { it, instance, free, slots }, op @ Op::Match { on, .. }) => {
                let scrutinee = self.expose(self.vm.stack[base + on as usize], top)?;
                if scrutinee.is(Class::Built) {
                    return self.take_branch(at, op, scrutinee);
                }
                let env = self.env(instance, free, &self.words(base, slots.of(&self.vm.program.slots)))?;
                let scrutinee = self.export(scrutinee)?;
                self.vm.heap.stuck(self.machine.select(
                    self.machine.whnf(&scrutinee)?,
                    it,
                    &env,
                    Mode::Full,
                )?)
            }
            (Elimination::Project(field, mark), Op::Project { from, .. }) => {
                self.project(self.vm.stack[base + from as usize], *field, *mark, top)?
            }
            (&Elimination::Operation { constant, operation, first, arguments }, _) => {
                let slots = arguments.of(&self.vm.program.slots).to_vec();
                for &slot in &slots[needs(operation).1] {
                    self.force_slot(base + slot as usize, top)?;
                }
                let words = self.words(base, &slots);
                match self.vm.heap.operate(operation, first, &words) {
                    Some(result) => result,
                    None => {
                        self.stuck_call([&[Word::new(Class::Closure, constant, 0)], &words[..]].concat())?
                    }
                }
            }
            _ => unreachable!("a site is compiled together with its instruction"),
        };
        self.vm.stack[base + *to as usize] = result;
        at.label = *next;
        Ok(())
    }

    pub fn project(&mut self, record: Word, field: Field, mark: Quality, top: usize) -> Result<Word> {
        let record = self.expose(record, top)?;
        if record.is(Class::Built)
            && self.vm.program.constructors[record.tag() as usize].constructor.of == field.of
            && let Some(&value) = self.cells(record).get(field.index as usize)
        {
            return Ok(value);
        }
        let record = self.export(record)?;
        Ok(self.vm.heap.stuck(self.machine.project(self.machine.whnf(&record)?, field, mark, Mode::Full)?))
    }

    pub fn cells(&self, word: Word) -> &[Word] {
        match self.vm.program.size_of(word) {
            0 => &[],
            size => self.vm.heap.read(word, size),
        }
    }

    /// Does what a guard or a match does with a constructor.
    fn take_branch(&mut self, at: &mut Position, op: Op, built: Word) -> Result<()> {
        let Op::Match { first, arms, fields, .. } = op else {
            at.label += 1;
            return Ok(());
        };
        let index = self.vm.program.index_among(built, first, arms.length);
        let index = index.ok_or_else(|| Rule::Matching.broken("a match is on a value of another type"))?;
        at.label = arms.of(&self.vm.program.arms)[index as usize].label;
        let values = self.cells(built).to_vec();
        self.put(&values, at.base + fields as usize)
    }

    fn force_slot(&mut self, place: usize, top: usize) -> Result<Word> {
        self.vm.stack[place] = self.force(self.vm.stack[place], top)?;
        Ok(self.vm.stack[place])
    }

    fn words(&self, base: usize, slots: &[Slot]) -> Vec<Word> {
        slots.iter().map(|&slot| self.vm.stack[base + slot as usize]).collect()
    }

    /// The first word applied to the others, which cannot be reduced. If it is ill-typed, the lazy machine says so.
    fn stuck_call(&mut self, words: Vec<Word>) -> Result<Word> {
        let values = self.export_all(&words)?;
        Ok(self.vm.heap.stuck(self.machine.apply(&values[0], &values[1..], Mode::Full)?))
    }
}
