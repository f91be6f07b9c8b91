//! Checks that a sealed module's implementation fits its signature.
//!
//! A realized declaration stands for its counterpart. Each is well-formed by itself, and stays true when the
//! fields of its seal are replaced by theirs. So the same replacement turns any proof that uses the
//! signature into one that uses the implementation, and no axiom.

use std::rc::Rc;

use crate::comparisons::Relation;
use crate::declaration::{Block, BlockUniverses, Constant, Declared, Definition, Realized, Telescope};
use crate::environment::Environment;
use crate::fault::{Fault, Result, Rule};
use crate::machine::Machine;
use crate::term::{Global, Inductive, Term};
use crate::universe::{Hierarchy, Instance, Polymorphism, Scope};
use crate::value::{Env, Val};

pub fn check(
    environment: &Environment,
    hierarchy: &Rc<Hierarchy>,
    global: Global,
    realized: Realized,
) -> Result<()> {
    let library = environment.library_of(global).number;
    let counterpart = |used: Global| {
        if environment.library_of(used).number != library {
            return Ok(used);
        }
        Ok(environment
            .declaration(used)?
            .realized
            .filter(|it| it.seal == realized.seal)
            .map_or(used, |it| it.by))
    };
    let (wanted, body) = environment.read(global, true, counterpart)?;
    let machine =
        |own: &Polymorphism| Scope::new(hierarchy, own).map(|scope| Machine::new(environment, scope));
    match (&wanted.kind, &environment.declaration(realized.by)?.kind) {
        (Declared::Constant(wanted), Declared::Constant(_)) => {
            machine(&wanted.polymorphism)?.fit_constant(realized.by, wanted, body.as_ref())
        }
        (Declared::Block(wanted), Declared::Block(found)) => {
            let may_match = !found.is_private || environment.library_of(realized.by).number == library;
            Rule::Sealing.require(may_match, "a type is implemented by another library's private one")?;
            let bound = if wanted.is_template() { &Polymorphism::default() } else { &wanted.polymorphism };
            machine(bound)?.fit_block(realized.by, wanted, &bound.identity())
        }
        (_, Declared::Unsupported(what)) => Err(Fault::Unsupported(what.clone()).into()),
        _ => Err(Rule::Sealing.broken("a field is implemented by another kind of declaration")),
    }
}

impl Machine<'_> {
    fn fit_constant(&self, by: Global, wanted: &Constant, body: Option<&Term>) -> Result<()> {
        let (found, instance) = (self.environment.constant(by)?, wanted.polymorphism.identity());
        let env = Env::root(&instance);
        let ty = self.instantiate(&found.ty, &found.polymorphism, &instance)?;
        self.fit(&ty, &self.delay(&wanted.ty, &env), Relation::AtMost)?;
        match (&wanted.definition, body) {
            (Definition::Transparent, Some(body)) => {
                self.fit(&self.constant(by, instance)?, &self.delay(body, &env), Relation::Equal)
            }
            (Definition::Assumed | Definition::Opaque(_), _) => Ok(()),
            _ => Err(Rule::Sealing.broken("a primitive is implemented")),
        }
    }

    /// Two blocks with the same constructors have the same values, so what we computed of each holds of both.
    pub fn fit_block(&self, by: Global, wanted: &Block, instance: &Instance) -> Result<()> {
        let found = self.environment.block(by)?;
        self.facts(by)?;
        let instance_of = |block: &Block| match &block.universes {
            BlockUniverses::Template { defaults } if instance.is_empty() => defaults.clone(),
            _ => instance.clone(),
        };
        let (own, env) = (instance_of(found), Env::root(&instance_of(wanted)));
        let form = |block: &Block| {
            let constructors = Vec::from_iter(block.types.iter().map(|ty| ty.constructors.len()));
            (
                block.is_coinductive,
                block.parameters.arity,
                constructors,
                block.is_template() && !instance.is_empty(),
            )
        };
        Rule::Sealing.require(
            form(found) == form(wanted),
            "an inductive type is implemented by one of another form",
        )?;
        let parameters = self.open(&wanted.parameters, &env)?;
        let parameters =
            (self.open_at(&found.parameters, &Env::root(&own), &parameters.arguments())?.env, parameters.env);
        for ((found_type, wanted_type), index) in found.types.iter().zip(&wanted.types).zip(0..) {
            let arity = self.instantiate(&found_type.ty, &found.polymorphism, &own)?;
            self.fit(&arity, &self.delay(&wanted_type.ty, &env), Relation::AtMost)?;
            let keeps_its_sort =
                own.quality(found_type.sort.quality()) == env.mark(wanted_type.sort.quality());
            let fits = keeps_its_sort || self.eliminates_freely(Inductive { block: by, index }, &own)?;
            Rule::Sealing.require(fits, "a type with data is implemented by a proposition")?;
            self.fit_lets(&found_type.indices, &wanted_type.indices, &parameters)?;
            for (found, wanted) in found_type.constructors.iter().zip(&wanted_type.constructors) {
                self.fit(
                    &self.delay(&found.ty, &Env::root(&own)),
                    &self.delay(&wanted.ty, &env),
                    Relation::Equal,
                )?;
                self.fit_lets(&found.fields, &wanted.fields, &parameters)?;
            }
        }
        Ok(())
    }

    /// Lets vanish from a product, but a match binds them, and so must find the same under either name.
    fn fit_lets(
        &self,
        found: &Telescope,
        wanted: &Telescope,
        (outer, wanted_outer): &(Env, Env),
    ) -> Result<()> {
        let kinds = |it: &Telescope| Vec::from_iter(it.entries.iter().map(std::mem::discriminant));
        Rule::Sealing
            .require(kinds(found) == kinds(wanted), "an inductive type is implemented with other lets")?;
        let wanted = self.open(wanted, wanted_outer)?;
        let found = self.open_at(found, outer, &wanted.arguments())?;
        found.entries.iter().zip(&wanted.entries).try_for_each(|((value, ty), (wanted, wanted_type))| {
            self.fit(ty, wanted_type, Relation::Equal).and_then(|()| self.fit(value, wanted, Relation::Equal))
        })
    }

    fn fit(&self, found: &Val, wanted: &Val, relation: Relation) -> Result<()> {
        if self.relate(found, wanted, relation)? {
            return Ok(());
        }
        Err(Rule::Sealing.broken(format!(
            "the implementation has `{}`, and the signature `{}`",
            self.show(found),
            self.show(wanted)
        )))
    }
}
