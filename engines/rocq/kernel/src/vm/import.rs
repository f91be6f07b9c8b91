//! From the lazy machine's values to words. A value comes in as it is, and is evaluated once it is looked into.

use super::run::Run;
use crate::compiled::heap::Note;
use crate::compiled::program::Role;
use crate::compiled::word::{Class, Word};
use crate::declaration::Definition;
use crate::eval::Mode;
use crate::fault::Result;
use crate::primitive::{Literal, needs};
use crate::stack::deep;
use crate::term::{Syntax, Term};
use crate::value::{Env, Kind, Neutral, Shape, Thunk, Val};
use crate::vm::routines::is_inert;

impl Run<'_> {
    pub fn import(&mut self, value: &Val) -> Word {
        if let Kind::Literal(Literal::Int(number)) = value.kind {
            return Word::int(number);
        }
        let heap = &mut self.vm.heap;
        let (_, word) = self
            .vm
            .imported
            .entry(value.address())
            .or_insert_with(|| (value.clone(), heap.foreign(value.clone())));
        heap.note(*word, Note::Forced).unwrap_or(*word)
    }

    /// The weak head normal form, which is not inert. It is foreign only if it is a string, a type or stuck.
    pub fn force(&mut self, mut word: Word, top: usize) -> Result<Word> {
        if word.is(Class::Closure) && self.vm.program.has_role(word.tag(), Role::Inert) {
            let value = self.export(word)?;
            word = self.import(&value);
        }
        self.remember(word, Note::Forced, top, |run, value, top| {
            let word = run.evaluate(value, top)?;
            run.force(word, top)
        })
    }

    /// Also unrolls the cofixpoints at its head, as a match or a projection does.
    pub fn expose(&mut self, word: Word, top: usize) -> Result<Word> {
        let word = self.force(word, top)?;
        self.remember(word, Note::Unrolled, top, |run, value, top| {
            let (head, arguments) = value.spine();
            let Some(Shape::Cofix(cofix)) = head.shape() else { return Ok(run.vm.stack[top - 1]) };
            let body = run.evaluate_in(&cofix.chosen().body, &cofix.under_itself(head, Shape::Cofix), top)?;
            let word = run.apply(body, arguments, top)?;
            run.expose(word, top)
        })
    }

    /// A note of a foreign word, which `compute` finds the first time, with the word just below its `top`.
    /// Any other word is returned as it is.
    fn remember(
        &mut self,
        word: Word,
        note: Note,
        top: usize,
        compute: fn(&mut Self, &Val, usize) -> Result<Word>,
    ) -> Result<Word> {
        let Some(value) = self.vm.heap.as_foreign(word).cloned() else { return Ok(word) };
        if let Some(known) = self.vm.heap.note(word, note) {
            return Ok(known);
        }
        self.machine.environment.spend(1)?;
        self.put(&[word], top)?;
        let result = deep(|| compute(self, &value, top + 1))?;
        self.vm.heap.set_note(self.vm.stack[top], note, result);
        Ok(result)
    }

    /// A word that is equal to `value`, and at least one step nearer to its weak head normal form.
    fn evaluate(&mut self, value: &Val, top: usize) -> Result<Word> {
        let environment = self.machine.environment;
        Ok(match &value.kind {
            Kind::Delayed(thunk) => {
                let pending = match &*thunk.borrow() {
                    Thunk::Term { term, env, .. } if !is_inert(environment, term)? => {
                        Some((term.clone(), env.clone()))
                    }
                    _ => None,
                };
                match pending {
                    Some((term, env)) => self.evaluate_in(&term, &env, top)?,
                    None => self.import(&self.machine.force(value, Mode::Folded)?),
                }
            }
            Kind::Sort(_) | Kind::Product { .. } => self.vm.heap.stuck(value.clone()),
            Kind::Function(term, env) => self.evaluate_in(term, env, top)?,
            Kind::Built { constructor, instance, fields } => {
                let tag = self.vm.program.tag(environment, *constructor, instance.clone(), fields.len())?;
                let fields = self.import_all(fields);
                self.vm.heap.allocate(Word::new(Class::Built, tag, 0), fields)
            }
            Kind::Literal(literal) => self.vm.heap.literal(literal.clone()),
            Kind::Array(array) => {
                let (ty, default) = (self.import(&array.ty), self.import(&array.items.default()));
                let items = self.import_all(&array.items.to_vec());
                self.vm.heap.array(ty, default, items.into_iter())
            }
            Kind::Neutral(neutral) => match neutral.last.get() {
                Some(unfolded) => self.import(unfolded),
                None if self.is_stuck(value)? => self.vm.heap.stuck(value.clone()),
                None => self.evaluate_neutral(neutral, top)?,
            },
        })
    }

    /// Whether a neutral value neither unfolds, nor could compute with more arguments.
    fn is_stuck(&self, value: &Val) -> Result<bool> {
        let (head, arguments) = value.spine();
        Ok(value.unfolds().is_none()
            && match head.shape() {
                Some(Shape::Constructor(..)) => false,
                Some(Shape::Fix(fix)) => arguments.len() > fix.chosen().decreasing as usize,
                Some(Shape::Constant(global, _)) => {
                    match self.machine.environment.constant(*global)?.definition {
                        Definition::Operation(operation) => arguments.len() >= needs(operation).0,
                        _ => true,
                    }
                }
                _ => true,
            })
    }

    fn evaluate_neutral(&mut self, neutral: &Neutral, top: usize) -> Result<Word> {
        let (machine, environment) = (self.machine, self.machine.environment);
        match &neutral.shape {
            Shape::Constant(global, instance) => {
                let routine = self.vm.program.constant(environment, *global, instance.clone())?;
                self.global(routine, top)
            }
            Shape::Constructor(constructor, instance) => {
                let routine = self.vm.program.constructor(environment, *constructor, instance.clone())?;
                self.global(routine, top)
            }
            Shape::Fix(fix) => {
                self.evaluate_in(&Term::new(Syntax::Fix(fix.functions.clone(), fix.which)), &fix.env, top)
            }
            Shape::Apply(head, arguments) => {
                let head = self.import(head);
                self.apply(head, arguments, top)
            }
            Shape::Project(record, field, mark) => {
                let record = self.import(record);
                self.project(record, *field, *mark, top)
            }
            Shape::Match(scrutinee, it, env) => {
                let scrutinee = self.import(scrutinee);
                let scrutinee = self.expose(scrutinee, top)?;
                let scrutinee = machine.whnf(&self.export(scrutinee)?)?;
                match &scrutinee.kind {
                    Kind::Built { constructor, fields, .. } if constructor.of == it.on => {
                        let (body, env) = machine.branch(it, env, constructor.index, fields)?;
                        self.evaluate_in(body, &env, top)
                    }
                    _ => Ok(self.vm.heap.stuck(machine.select(scrutinee, it, env, Mode::Full)?)),
                }
            }
            Shape::Variable { .. } | Shape::Inductive(..) | Shape::Cofix(_) => {
                unreachable!("these are stuck")
            }
        }
    }

    fn evaluate_in(&mut self, term: &Term, env: &Env, top: usize) -> Result<Word> {
        let instance = if term.is_polymorphic { env.instance() } else { Default::default() };
        let routine = self.vm.program.routine(self.machine.environment, term, &instance)?;
        if let Syntax::Constant(..) = term.kind {
            return self.global(routine, top);
        }
        let free = self.vm.program.routines[routine as usize].free.clone();
        let free: Vec<_> =
            free.iter().map(|&index| Ok(self.import(env.get(index)?))).collect::<Result<_>>()?;
        self.instantiate(routine, &free, top)
    }

    fn apply(&mut self, function: Word, arguments: &[Val], top: usize) -> Result<Word> {
        if arguments.is_empty() {
            return Ok(function);
        }
        let words = [vec![function], self.import_all(arguments)].concat();
        self.call(&words, top)
    }

    fn import_all(&mut self, values: &[Val]) -> Vec<Word> {
        values.iter().map(|value| self.import(value)).collect()
    }
}
