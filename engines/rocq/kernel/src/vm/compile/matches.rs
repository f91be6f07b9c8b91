//! Compiles matches and projections.

use std::mem;
use std::rc::Rc;

use super::{Compiler, Scope, Target};
use crate::compiled::code::{Arm, Elimination, Label, List, Op, Slot};
use crate::declaration::{Entry, Telescope};
use crate::fault::{Result, Rule};
use crate::term::{Field, Match, Term};
use crate::universe::Quality;

impl Compiler<'_> {
    pub(super) fn match_on(&mut self, it: &Rc<Match>, target: Target, mut top: Slot) -> Result<()> {
        let on = self.operand(&it.scrutinee, &mut top)?;
        let label = self.branches(it, on, target, top)?;
        let free = self.program.free.of_parts(it);
        let (slots, instance) = (self.slots_of(&free)?, self.scope.instance.clone());
        self.site(label, Elimination::Match { it: it.clone(), instance, free, slots }, target);
        Ok(())
    }

    /// The body of a fixpoint that matches on its decreasing argument. If that is stuck, so is the whole call.
    pub(super) fn guarding_match(&mut self, it: &Match, on: Slot, top: Slot) -> Result<()> {
        let label = self.branches(it, on, Target::Return, top)?;
        self.site(label, Elimination::Fix, Target::Return);
        Ok(())
    }

    pub(super) fn projection(
        &mut self,
        field: Field,
        mark: Quality,
        record: &Term,
        target: Target,
        top: Slot,
    ) -> Result<()> {
        let fields = self.environment.inductive(field.of)?.constructor(0)?.fields.arity;
        Rule::Records.require((field.index as usize) < fields, "a record has no such field")?;
        let first = self.program.first_tag(self.environment, field.of, Default::default())?;
        let from = self.operand(record, &mut { top })?;
        let label = self.produce(target, top, |to| Op::Project { to, from, first, field: field.index });
        self.site(label, Elimination::Project(field, self.scope.instance.quality(mark)), target);
        Ok(())
    }

    /// Returns the label of the instruction that chooses among them.
    fn branches(&mut self, it: &Match, on: Slot, target: Target, top: Slot) -> Result<Label> {
        let constructors = &self.environment.inductive(it.on)?.constructors;
        Rule::Matching
            .require(constructors.len() == it.branches.len(), "a match has another number of branches")?;
        let first = self.program.first_tag(self.environment, it.on, self.instantiate(&it.instance))?;
        let start = self.program.arms.len();
        self.program.arms.resize(start + constructors.len(), Arm::default());
        let arms = List { start: start as u32, length: constructors.len() as u32 };
        let label = self.emit(Op::Match { on, first, arms, fields: top });
        let mut exits = Vec::new();
        for (index, (branch, constructor)) in it.branches.iter().zip(constructors).enumerate() {
            let telescope = &constructor.fields;
            let fits = branch.binders as usize == telescope.entries.len();
            Rule::Matching
                .require(fits, "a clause binds another number of variables than its type declares")?;
            self.environment.spend(branch.binders.into())?;
            let fields = telescope.arity as u32;
            self.program.arms[start + index] = Arm { label: self.next_label(), fields };
            let (mut slots, mut inner_top) = (Vec::from_iter(top..top + fields), top + fields);
            self.reserve(inner_top);
            if telescope.has_lets() {
                slots = self.with_lets(it, telescope, slots, &mut inner_top)?;
            }
            let outside = self.scope.bound.len();
            self.scope.bound.extend(slots);
            self.term(&branch.body, target, inner_top)?;
            self.scope.bound.truncate(outside);
            if target != Target::Return && index + 1 < constructors.len() {
                exits.push(self.emit(Op::Jump(0)));
            }
        }
        for exit in exits {
            self.program.code[exit as usize] = Op::Jump(self.next_label());
        }
        Ok(label)
    }

    /// The slots of a constructor's fields and lets. The lets see the type's parameters, not the match's scope.
    fn with_lets(
        &mut self,
        it: &Match,
        telescope: &Telescope,
        fields: Vec<Slot>,
        top: &mut Slot,
    ) -> Result<Vec<Slot>> {
        let parameters = it.parameters.iter().map(|it| self.operand(it, top)).collect::<Result<_>>()?;
        let inside = Scope { instance: self.instantiate(&it.instance), ..Scope::default() };
        let outside = mem::replace(&mut self.scope, inside);
        self.bind(&self.environment.block(it.on.block)?.parameters, parameters, top)?;
        let first_field = self.scope.bound.len();
        self.bind(telescope, fields, top)?;
        Ok(mem::replace(&mut self.scope, outside).bound.split_off(first_field))
    }

    /// Brings a telescope into scope, given the slots of what it assumes.
    fn bind(&mut self, telescope: &Telescope, assumed: Vec<Slot>, top: &mut Slot) -> Result<()> {
        Rule::Typing
            .require(assumed.len() == telescope.arity, "a telescope has another number of arguments")?;
        let mut assumed = assumed.into_iter();
        for entry in &telescope.entries {
            let slot = match entry {
                Entry::Assume { .. } => assumed.next(),
                Entry::Define { value, .. } => Some(self.operand(value, top)?),
            };
            self.scope.bound.extend(slot);
        }
        Ok(())
    }
}
