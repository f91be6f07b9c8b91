//! The rules for matches and projections.

use crate::comparisons::Relation;
use crate::eval::{Mode, Opened};
use crate::fault::{Result, Rule};
use crate::machine::{Machine, Trust};
use crate::term::{Constructor, Field, Inductive, Match, Term};
use crate::universe::{Instance, Quality};
use crate::value::{Context, Env, Kind, Shape, Thunk, Val};

impl Machine<'_> {
    pub(super) fn type_of_match(&self, it: &Match, context: &Context, trust: Trust) -> Result<Val> {
        let actual = self.type_as(it.on, &it.scrutinee, context, trust)?;
        let indices = &actual.spine().1[self.environment.block(it.on.block)?.parameters.arity..];
        if trust == Trust::Check {
            let parameters = self.check_parameters(it, context)?;
            self.require(&actual, &self.family(it, &parameters, indices)?, Relation::AtMost)?;
            self.check_motive(it, &parameters, context)?;
            self.check_branches(it, &parameters, context)?;
        }
        self.motive(it, &context.values, indices, self.delay(&it.scrutinee, &context.values))
    }

    /// The type of `term`, which must be `inductive` with all its arguments.
    fn type_as(&self, inductive: Inductive, term: &Term, context: &Context, trust: Trust) -> Result<Val> {
        let arity = self.environment.block(inductive.block)?.parameters.arity
            + self.complete_type(inductive)?.indices.arity;
        let ty = self.whnf(&self.synthesize(term, context, trust)?)?;
        let fits = ty
            .as_inductive()
            .is_some_and(|(found, _, arguments)| found == inductive && arguments.len() == arity);
        Rule::Matching.require(fits, "a value is taken apart as one of another type")?;
        Ok(ty)
    }

    fn check_parameters(&self, it: &Match, context: &Context) -> Result<Opened> {
        let block = self.environment.block(it.on.block)?;
        Rule::Matching.require(
            it.parameters.len() == block.parameters.arity,
            "a match has the wrong number of parameters",
        )?;
        Rule::Matching.require(!(block.is_private && it.is_foreign), "a match is on a private type")?;
        let found = self.types_of_parameters(block, &it.parameters, context, Trust::Check)?;
        let instance = self.instance_of_block(it.on.block, &it.instance, &found)?;
        self.open_with(&block.parameters, &Env::root(&instance), |position, _, expected| {
            match found.get(position) {
                Some(found) => self.require(found, expected, Relation::AtMost)?,
                None => self.check(&it.parameters[position], expected, context)?,
            }
            Ok(self.delay(&it.parameters[position], &context.values))
        })
    }

    /// The type that a match is on, at `indices`.
    fn family(&self, it: &Match, parameters: &Opened, indices: &[Val]) -> Result<Val> {
        let head = Val::neutral(Shape::Inductive(it.on, it.instance.clone()), None);
        self.apply(&head, &[&parameters.arguments(), indices].concat(), Mode::Folded)
    }

    fn check_motive(&self, it: &Match, parameters: &Opened, context: &Context) -> Result<()> {
        let ty = self.environment.inductive(it.on)?;
        Rule::Records.require(!ty.is_primitive_record, "a match is on a primitive record")?;
        let binders = ty.indices.entries.len() + 1;
        Rule::Matching.require(
            it.motive.binders as usize == binders,
            "a return clause binds the wrong number of variables",
        )?;
        let own = it.instance.quality(ty.sort.quality());
        let indices = self.open(&ty.indices, &parameters.env)?;
        let inner = under(context, &indices)
            .with(Val::variable(own), self.family(it, parameters, &indices.arguments())?);
        let into = self.check_marked_type(it.mark, &it.motive.body, &inner)?.quality();
        Rule::Elimination.require(
            self.universes.eliminates(own, into) || self.eliminates_freely(it.on, &it.instance)?,
            "a match gets more out of a proof than its sort allows",
        )
    }

    /// Whether a type's sort can hold all that its values tell, so that a match on it may build anything.
    pub fn eliminates_freely(&self, inductive: Inductive, instance: &Instance) -> Result<bool> {
        let own = instance.quality(self.environment.inductive(inductive)?.sort.quality());
        let mut holds = self.facts(inductive.block)?.of(inductive)?.holds.iter();
        Ok(holds.all(|held| self.universes.eliminates(own, instance.quality(*held))))
    }

    fn check_branches(&self, it: &Match, parameters: &Opened, context: &Context) -> Result<()> {
        let constructors = &self.environment.inductive(it.on)?.constructors;
        Rule::Matching
            .require(it.branches.len() == constructors.len(), "a match has the wrong number of branches")?;
        for ((declared, branch), index) in constructors.iter().zip(&it.branches).zip(0..) {
            let binders = declared.fields.entries.len();
            Rule::Matching.require(
                branch.binders as usize == binders,
                "a branch binds the wrong number of variables",
            )?;
            let fields = self.open(&declared.fields, &parameters.env)?;
            let (constructor, instance) = (Constructor { of: it.on, index }, it.instance.clone());
            let built = Val::new(Kind::Built { constructor, instance, fields: fields.arguments().into() });
            let expected =
                self.motive(it, &context.values, &self.delay_all(&declared.indices, &fields.env), built)?;
            self.check(&branch.body, &expected, &under(context, &fields))?;
        }
        Ok(())
    }

    pub(super) fn type_of_projection(
        &self,
        field: Field,
        mark: Quality,
        record: &Term,
        context: &Context,
        trust: Trust,
    ) -> Result<Val> {
        let actual = self.type_as(field.of, record, context, trust)?;
        let (block, declared) =
            (self.environment.block(field.of.block)?, self.environment.inductive(field.of)?);
        self.facts(field.of.block)?;
        Rule::Records
            .require(declared.is_primitive_record, "a projection is of what is no primitive record")?;
        let (_, instance, parameters) = actual.as_inductive().expect("it was found to be one");
        let parameters = self.open_at(&block.parameters, &Env::root(instance), parameters)?;
        let (record, mut found) = (self.delay(record, &context.values), None);
        self.open_with(&declared.constructor(0)?.fields, &parameters.env, |position, own, ty| {
            if position == field.index as usize {
                found = Some((own, ty.clone()));
            }
            Ok(Val::delayed(Thunk::Field(record.clone(), Field { index: position as u32, ..field }, own)))
        })?;
        let (own, ty) = found.ok_or_else(|| Rule::Records.broken("a record has no such field"))?;
        self.universes.check_mark(mark, own)?;
        Ok(ty)
    }
}

fn under(context: &Context, opened: &Opened) -> Context {
    opened
        .entries
        .iter()
        .fold(context.clone(), |context, (value, ty)| context.with(value.clone(), ty.clone()))
}
