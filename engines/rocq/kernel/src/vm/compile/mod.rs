//! Compiles one routine, when it is first called.

mod calls;
mod matches;

use crate::compiled::code::{Callee, Elimination, Label, List, Op, RETURN_FIRST, RoutineId, Site, Slot};
use crate::compiled::free::Free;
use crate::compiled::program::{Program, Role, Routine};
use crate::compiled::word::{Class, Word};
use crate::environment::Environment;
use crate::fault::{Result, Rule, limit};
use crate::primitive::{Literal, MAX_ARRAY_LENGTH};
use crate::stack::deep;
use crate::term::{Recursive, Syntax, Term};
use crate::universe::Instance;
use crate::vm::routines::{instantiate, is_inert, strip_functions};

/// A shared term with more nodes than this is a routine of its own, so that code grows in step with exports.
const MOST_COPIED: usize = 48;
/// Of instructions, and of the slots that they list, which 32 bits must be able to number.
const MOST_CODE: usize = 1 << 30;

/// Where a term's value goes. A slot is written last, and is at most the `top` that it comes with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Return,
    Slot(Slot),
}

/// What a term's variables and bound universes stand for.
#[derive(Default)]
struct Scope {
    /// The slots of the variables that are bound within the routine, outermost first.
    bound: Vec<Slot>,
    /// The others, whose slots are in a row from `first_free`.
    free: Free,
    first_free: Slot,
    instance: Instance,
}

/// `top` is always the first slot that is not in use.
struct Compiler<'c> {
    program: &'c mut Program,
    environment: &'c Environment,
    scope: Scope,
    /// The size of the frame so far.
    slots: u32,
    /// If not, closed terms are worth computing once and for all.
    runs_once: bool,
}

/// Does nothing if the routine is compiled already.
pub fn routine(program: &mut Program, environment: &Environment, id: RoutineId) -> Result<()> {
    let entry = program.entries[id as usize];
    if entry.slots > 0 {
        return Ok(());
    }
    let Routine { term, instance, free, role } = program.routines[id as usize].clone();
    let (label, first_free) = (program.code.len() as Label, 1 + entry.arity);
    let top = first_free + entry.free;
    let runs_once = role == Role::Computation && free.is_empty();
    let scope = Scope { bound: Vec::new(), free, first_free, instance };
    let mut compiler = Compiler { program, environment, scope, slots: top, runs_once };
    match (&term.kind, role) {
        (Syntax::Fix(functions, which), _) => compiler.fix(functions, *which, id, top)?,
        (Syntax::Constant(global, _), Role::Computation) => {
            compiler.inline(environment.body(*global)?, Target::Return, top)?;
        }
        (Syntax::Constant(..) | Syntax::Constructor(..), _) => {
            compiler.scope.bound.extend(1..first_free);
            let arguments =
                Vec::from_iter((0..entry.arity).rev().map(|index| Term::new(Syntax::Variable(index))));
            compiler.application(&term, &arguments, Target::Return, top)?;
        }
        (Syntax::Function(_), _) => {
            compiler.scope.bound.extend(1..first_free);
            compiler.term(strip_functions(&term).1, Target::Return, top)?;
        }
        _ => compiler.inline(&term, Target::Return, top)?,
    }
    let slots = compiler.slots;
    program.entries[id as usize].slots = slots;
    program.entries[id as usize].label = label;
    Ok(())
}

impl Compiler<'_> {
    fn fix(&mut self, functions: &[Recursive], which: u32, id: RoutineId, mut top: Slot) -> Result<()> {
        self.environment.spend(functions.len() as u64)?;
        for other in 0..functions.len() as u32 {
            self.scope.bound.push(if other == which { 0 } else { top });
            if other != which {
                self.emit(Op::Sibling { to: top, routine: id - which + other });
                top += 1;
            }
        }
        self.reserve(top);
        let function = &functions[which as usize];
        let (binders, body) = strip_functions(&function.body);
        let (named, decreasing) = (1 + binders as Slot, 1 + function.decreasing);
        self.scope.bound.extend(1..named);
        // Most bodies begin with a match on the decreasing argument, which then serves as the guard.
        if let Syntax::Match(it) = &body.kind
            && matches!(it.scrutinee.kind, Syntax::Variable(index) if self.slot_of(index)? == decreasing)
        {
            return self.guarding_match(it, decreasing, top);
        }
        let guard = self.emit(Op::Guard { on: decreasing });
        self.site(guard, Elimination::Fix, Target::Return);
        if named > decreasing {
            return self.term(body, Target::Return, top);
        }
        // The body has yet to compute a function that takes the decreasing argument.
        self.term(body, Target::Slot(top), top)?;
        self.call(Callee::Slot(top), (named..=decreasing).collect(), Target::Return, top);
        Ok(())
    }

    fn term(&mut self, term: &Term, target: Target, top: Slot) -> Result<()> {
        let is_compound = matches!(
            term.kind,
            Syntax::Apply(..)
                | Syntax::Let { .. }
                | Syntax::Match(_)
                | Syntax::Cast { .. }
                | Syntax::Project(..)
                | Syntax::Array(_)
                | Syntax::Literal(Literal::Float(_) | Literal::String(_))
        );
        let is_constant = term.scope == 0 && !self.runs_once;
        if is_compound && (is_constant || term.is_shared.get() && is_large(term)) {
            self.outline(term, target, top)
        } else {
            deep(|| self.inline(term, target, top))
        }
    }

    fn inline(&mut self, term: &Term, target: Target, top: Slot) -> Result<()> {
        self.environment.spend(1)?;
        if self.program.code.len().max(self.program.slots.len()) > MOST_CODE {
            return Err(limit("the size of compiled code"));
        }
        match &term.kind {
            _ if is_inert(self.environment, term)? => self.outline(term, target, top)?,
            Syntax::Variable(index) => self.deliver(self.slot_of(*index)?, target),
            Syntax::Cast { term, .. } => self.term(term, target, top)?,
            Syntax::Let { value, body, .. } => {
                let mut top = top;
                let slot = self.operand(value, &mut top)?;
                self.scope.bound.push(slot);
                self.term(body, target, top)?;
                self.scope.bound.pop();
            }
            Syntax::Apply(head, arguments) => self.application(head, arguments, target, top)?,
            Syntax::Constructor(..) => self.application(term, &[], target, top)?,
            Syntax::Match(it) => self.match_on(it, target, top)?,
            Syntax::Project(field, mark, record) => self.projection(*field, *mark, record, target, top)?,
            Syntax::Literal(Literal::Int(number)) => self.load(Word::int(*number), target, top),
            Syntax::Literal(literal) => {
                let index = self.program.literals.len() as u32;
                self.program.literals.push(literal.clone());
                self.produce(target, top, |to| Op::Literal { to, index });
            }
            Syntax::Array(array) => {
                let fits = array.items.len() as u64 <= MAX_ARRAY_LENGTH;
                Rule::Primitives.require(fits, "an array is too long")?;
                let parts =
                    self.operands([&array.ty, &array.default].into_iter().chain(&array.items), top)?;
                let parts = self.list(&parts);
                self.produce(target, top, |to| Op::Array { to, parts });
            }
            _ => self.outline(term, target, top)?,
        }
        Ok(())
    }

    /// Refers to the term as a routine of its own.
    fn outline(&mut self, term: &Term, target: Target, top: Slot) -> Result<()> {
        let routine = self.routine_of(term)?;
        let Routine { free, role, .. } = self.program.routines[routine as usize].clone();
        let free = self.slots_of(&free)?;
        match (role, free.length) {
            (Role::Computation, 0) => drop(self.produce(target, top, |to| Op::Global { to, routine })),
            (Role::Computation, _) => {
                self.produce(Target::Slot(top), top, |to| Op::Close { to, routine, free });
                self.call(Callee::Slot(top), Vec::new(), target, top);
            }
            (_, 0) => self.load(Word::new(Class::Closure, routine, 0), target, top),
            _ => drop(self.produce(target, top, |to| Op::Close { to, routine, free })),
        }
        Ok(())
    }

    /// A slot that holds the term's value. If that is a new one, `top` rises past it.
    fn operand(&mut self, term: &Term, top: &mut Slot) -> Result<Slot> {
        if let Syntax::Variable(index) = term.kind {
            return self.slot_of(index);
        }
        self.term(term, Target::Slot(*top), *top)?;
        *top += 1;
        Ok(*top - 1)
    }

    fn operands<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t Term>,
        mut top: Slot,
    ) -> Result<Vec<Slot>> {
        terms.into_iter().map(|term| self.operand(term, &mut top)).collect()
    }

    fn slot_of(&self, index: u32) -> Result<Slot> {
        let Scope { bound, free, first_free, .. } = &self.scope;
        match (index as usize).checked_sub(bound.len()) {
            None => Ok(bound[bound.len() - 1 - index as usize]),
            Some(outer) => match free.binary_search(&(outer as u32)) {
                Ok(position) => Ok(first_free + position as Slot),
                Err(_) => Err(Rule::Typing.broken("a variable is not bound")),
            },
        }
    }

    fn slots_of(&mut self, variables: &[u32]) -> Result<List> {
        self.environment.spend(variables.len() as u64)?;
        let slots = variables.iter().map(|&index| self.slot_of(index)).collect::<Result<Vec<_>>>()?;
        Ok(self.list(&slots))
    }

    fn routine_of(&mut self, term: &Term) -> Result<RoutineId> {
        self.program.routine(self.environment, term, &self.scope.instance)
    }

    fn instantiate(&self, instance: &Instance) -> Instance {
        instantiate(&self.scope.instance, instance)
    }

    fn list(&mut self, slots: &[Slot]) -> List {
        let start = self.program.slots.len() as u32;
        self.program.slots.extend(slots);
        List { start, length: slots.len() as u32 }
    }

    fn next_label(&self) -> Label {
        self.program.code.len() as Label
    }

    fn emit(&mut self, op: Op) -> Label {
        self.program.code.push(op);
        self.next_label() - 1
    }

    /// Makes the frame reach up to `top`.
    fn reserve(&mut self, top: Slot) {
        self.slots = self.slots.max(top);
    }

    /// Emits an instruction that writes one slot, and returns its label.
    fn produce(&mut self, target: Target, top: Slot, op: impl FnOnce(Slot) -> Op) -> Label {
        let to = if let Target::Slot(to) = target { to } else { top };
        self.reserve(to + 1);
        let label = self.emit(op(to));
        self.deliver(to, target);
        label
    }

    fn load(&mut self, word: Word, target: Target, top: Slot) {
        match target {
            Target::Return => self.emit(Op::ReturnWord(word)),
            Target::Slot(_) => self.produce(target, top, |to| Op::Load { to, word }),
        };
    }

    fn deliver(&mut self, from: Slot, target: Target) {
        match target {
            Target::Return => drop(self.emit(Op::Return { from })),
            Target::Slot(to) if to == from => {}
            Target::Slot(to) => {
                self.reserve(to + 1);
                self.emit(Op::Move { to, from });
            }
        }
    }

    /// Records that the instruction at `label` belongs to `term`, whose code has just ended.
    fn site(&mut self, label: Label, term: Elimination, target: Target) {
        let (to, next) = match target {
            Target::Return => (0, RETURN_FIRST),
            Target::Slot(to) => (to, self.next_label()),
        };
        self.reserve(to + 1);
        self.program.sites.insert(label, Site { term, to, next }.into());
    }
}

/// Whether the code for a term would have more than `MOST_COPIED` nodes. It looks at no more than that.
fn is_large(term: &Term) -> bool {
    fn fits(term: &Term, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        match &term.kind {
            Syntax::Cast { term, .. } | Syntax::Project(_, _, term) => fits(term, budget),
            Syntax::Let { value, body, .. } => fits(value, budget) && fits(body, budget),
            Syntax::Apply(head, arguments) => {
                fits(head, budget) && arguments.iter().all(|it| fits(it, budget))
            }
            Syntax::Match(it) => {
                let branches = it.branches.iter().map(|branch| &branch.body);
                [&it.scrutinee].into_iter().chain(&it.parameters).chain(branches).all(|it| fits(it, budget))
            }
            Syntax::Array(_) => false,
            _ => true,
        }
    }
    !fits(term, &mut { MOST_COPIED })
}
