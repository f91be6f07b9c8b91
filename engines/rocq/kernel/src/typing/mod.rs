//! The typing rules.

mod matching;
mod primitives;
mod templates;

use crate::comparisons::Relation;
use crate::fault::{Result, Rule};
use crate::machine::{Machine, Trust, Typed};
use crate::stack::deep;
use crate::term::{Binder, Constructor, Global, Inductive, Recursive, Syntax, Term};
use crate::universe::{Instance, Polymorphism, Quality, Sort};
use crate::value::{Codomain, Context, Env, Kind, Recursion, Val};

impl Machine<'_> {
    /// Checks `term`, and gives its type.
    pub fn infer(&self, term: &Term, context: &Context) -> Result<Val> {
        self.synthesize(term, context, Trust::Check)
    }

    /// The type of a term that has been checked.
    pub fn type_of(&self, term: &Term, context: &Context) -> Result<Val> {
        self.synthesize(term, context, Trust::Known)
    }

    pub fn check(&self, term: &Term, expected: &Val, context: &Context) -> Result<()> {
        match &term.kind {
            _ if term.is_shared.get() => {}
            Syntax::Function(binder) => {
                if let Some((_, domain, codomain)) = self.whnf(expected)?.as_product() {
                    let (variable, own, inner) = self.assume(binder, context, Trust::Check)?;
                    self.require(&own, domain, Relation::Equal)?;
                    return deep(|| {
                        self.check(&binder.body, &self.codomain(domain, codomain, variable), &inner)
                    });
                }
            }
            Syntax::Let { ty, value, body } => {
                return deep(|| self.check(body, expected, &self.define(ty, value, context, Trust::Check)?));
            }
            _ => {}
        }
        self.require(&self.infer(term, context)?, expected, Relation::AtMost)
    }

    /// Checks that `term` is a type, and gives its sort.
    pub fn check_type(&self, term: &Term, context: &Context) -> Result<Sort> {
        self.sort_of(term, context, Trust::Check)
    }

    pub fn check_marked_type(&self, mark: Quality, term: &Term, context: &Context) -> Result<Sort> {
        let sort = self.check_type(term, context)?;
        self.universes.check_mark(mark, sort.quality())?;
        Ok(sort)
    }

    pub fn require(&self, found: &Val, expected: &Val, relation: Relation) -> Result<()> {
        if self.relate(found, expected, relation)? {
            return Ok(());
        }
        Err(Rule::Conversion.broken(format!(
            "`{}` stands where `{}` is expected",
            self.show(found),
            self.show(expected)
        )))
    }

    fn sort_of(&self, term: &Term, context: &Context, trust: Trust) -> Result<Sort> {
        match &self.whnf(&self.synthesize(term, context, trust)?)?.kind {
            Kind::Sort(sort) => Ok(sort.clone()),
            _ => Err(Rule::Typing.broken("what is not a type is used as one")),
        }
    }

    fn synthesize(&self, term: &Term, context: &Context, trust: Trust) -> Result<Val> {
        if let Syntax::Variable(index) = term.kind {
            return context.types.get(index).cloned();
        }
        if !term.is_shared.get() {
            return deep(|| self.by_its_rule(term, context, trust));
        }
        let seen = context.values.seen_by(term);
        let key = (term.address(), seen.address());
        if let Some(known) = self.types.0.borrow().get(&key).filter(|known| known.trust <= trust) {
            return Ok(known.ty.clone());
        }
        let ty = deep(|| self.by_its_rule(term, context, trust))?;
        let _keeps = (term.clone(), seen.clone(), self.delay(term, &context.values));
        self.types.0.borrow_mut().insert(key, Typed { ty: ty.clone(), trust, _keeps });
        Ok(ty)
    }

    fn by_its_rule(&self, term: &Term, context: &Context, trust: Trust) -> Result<Val> {
        self.environment.spend(1)?;
        let env = &context.values;
        match &term.kind {
            Syntax::Variable(index) => context.types.get(*index).cloned(),
            Syntax::Sort(sort) => Ok(Val::sort(sort.successor())),
            Syntax::Cast { term, to, is_compiled } => {
                let expected = self.delay(to, env);
                if trust == Trust::Check {
                    self.check_type(to, context)?;
                    let found = self.infer(term, context)?;
                    let was_compiling = self.is_compiling.replace(*is_compiled);
                    let result = self.require(&found, &expected, Relation::AtMost);
                    self.is_compiling.set(was_compiling);
                    result?;
                }
                Ok(expected)
            }
            Syntax::Product(binder) => {
                let domain = self.sort_of(&binder.domain, context, trust)?;
                self.universes.check_mark(binder.mark, domain.quality())?;
                let inner = context.with(Val::variable(binder.mark), self.delay(&binder.domain, env));
                Ok(Val::sort(Sort::of_product(&domain, &self.sort_of(&binder.body, &inner, trust)?)))
            }
            Syntax::Function(binder) => {
                let (_, domain, inner) = self.assume(binder, context, trust)?;
                if trust == Trust::Check {
                    self.infer(&binder.body, &inner)?;
                }
                let codomain = Codomain::TypeOf(binder.body.clone(), context.clone());
                Ok(Val::new(Kind::Product { mark: binder.mark, domain, codomain }))
            }
            Syntax::Let { ty, value, body } => {
                self.synthesize(body, &self.define(ty, value, context, trust)?, trust)
            }
            Syntax::Apply(head, arguments) => {
                let ty = match self.type_as_a_template(head, arguments, context, trust)? {
                    Some(ty) => ty,
                    None => (self.synthesize(head, context, trust)?, Vec::new()),
                };
                self.pass(ty, arguments, context, trust)
            }
            Syntax::Constant(global, instance) => {
                let constant = self.environment.constant(*global)?;
                self.require_pinned(*global, constant)?;
                self.instantiate(&constant.ty, &constant.polymorphism, instance)
            }
            Syntax::Inductive(inductive, instance) => {
                let instance = self.instance_of_block(inductive.block, instance, &[])?;
                Ok(self.delay(&self.environment.inductive(*inductive)?.ty, &Env::root(&instance)))
            }
            Syntax::Constructor(constructor, instance) => {
                let instance = self.instance_of_block(constructor.of.block, instance, &[])?;
                Ok(self.delay(self.type_of_constructor(*constructor)?, &Env::root(&instance)))
            }
            Syntax::Match(it) => self.type_of_match(it, context, trust),
            Syntax::Project(field, mark, record) => {
                self.type_of_projection(*field, *mark, record, context, trust)
            }
            Syntax::Fix(functions, which) | Syntax::Cofix(functions, which) => {
                let recursion = Recursion { functions: functions.clone(), which: *which, env: env.clone() };
                if trust == Trust::Check {
                    // The guard evaluates parts of the bodies, which is safe only once they have types.
                    self.check_bodies(functions, context)?;
                    match term.kind {
                        Syntax::Fix(..) => self.check_termination(&recursion)?,
                        _ => self.check_productivity(&recursion)?,
                    }
                }
                Ok(self.delay(&recursion.chosen().ty, env))
            }
            Syntax::Literal(literal) => self.type_of_literal(literal),
            Syntax::Array(array) => self.type_of_array(array, context, trust),
        }
    }

    /// Returns a new variable, its type, and the context under the binder.
    fn assume(&self, binder: &Binder, context: &Context, trust: Trust) -> Result<(Val, Val, Context)> {
        if trust == Trust::Check {
            self.check_marked_type(binder.mark, &binder.domain, context)?;
        }
        let (variable, ty) = (Val::variable(binder.mark), self.delay(&binder.domain, &context.values));
        Ok((variable.clone(), ty.clone(), context.with(variable, ty)))
    }

    fn define(&self, ty: &Term, value: &Term, context: &Context, trust: Trust) -> Result<Context> {
        let expected = self.delay(ty, &context.values);
        if trust == Trust::Check {
            self.check_type(ty, context)?;
            self.check(value, &expected, context)?;
        }
        Ok(context.with(self.delay(value, &context.values), expected))
    }

    /// Checks a let, and gives the context under it.
    pub fn check_let(&self, ty: &Term, value: &Term, context: &Context) -> Result<Context> {
        self.define(ty, value, context, Trust::Check)
    }

    /// Passes `arguments` to a function of type `ty`. The types of the first may have been found already.
    fn pass(
        &self,
        (mut ty, found): (Val, Vec<Val>),
        arguments: &[Term],
        context: &Context,
        trust: Trust,
    ) -> Result<Val> {
        for (position, argument) in arguments.iter().enumerate() {
            let product = self.whnf(&ty)?;
            let (_, domain, codomain) = product
                .as_product()
                .ok_or_else(|| Rule::Typing.broken("what is not a function is applied"))?;
            match (trust, found.get(position)) {
                (Trust::Known, _) => {}
                (Trust::Check, Some(found)) => self.require(found, domain, Relation::AtMost)?,
                (Trust::Check, None) => self.check(argument, domain, context)?,
            }
            ty = self.codomain(domain, codomain, self.delay(argument, &context.values));
        }
        Ok(ty)
    }

    pub fn instantiate(&self, ty: &Term, polymorphism: &Polymorphism, instance: &Instance) -> Result<Val> {
        self.universes.check_instance(polymorphism, instance)?;
        Ok(self.delay(ty, &Env::root(instance)))
    }

    /// The instance at which a block's types are read, where a term names it with `written` and gives it
    /// parameters of the types `parameters`.
    fn instance_of_block(&self, global: Global, written: &Instance, parameters: &[Val]) -> Result<Instance> {
        let block = self.environment.block(global)?;
        Rule::Templates.require(!block.is_template() || written.is_empty(), "a template has an instance")?;
        if self.defining == Some(global) {
            let own = block.polymorphism.identity();
            Rule::Universes
                .require(block.is_template() || *written == own, "a type names itself at another instance")?;
            return Ok(own);
        }
        self.facts(global)?;
        let instance = self.template_instance(block, parameters)?.unwrap_or_else(|| written.clone());
        self.universes.check_instance(&block.polymorphism, &instance)?;
        Ok(instance)
    }

    fn type_of_constructor(&self, constructor: Constructor) -> Result<&Term> {
        Ok(&self.complete_type(constructor.of)?.constructor(constructor.index)?.ty)
    }

    /// A type whose constructors exist: any but those that are being declared.
    fn complete_type(&self, inductive: Inductive) -> Result<&crate::declaration::InductiveType> {
        Rule::Positivity
            .require(self.defining != Some(inductive.block), "a type uses its own constructors")?;
        self.environment.inductive(inductive)
    }

    fn check_bodies(&self, functions: &[Recursive], context: &Context) -> Result<()> {
        let (mut inner, mut types) = (context.clone(), Vec::new());
        for function in functions {
            self.check_marked_type(function.mark, &function.ty, context)?;
            let ty = self.delay(&function.ty, &context.values);
            inner = inner.with(Val::variable(function.mark), ty.clone());
            types.push(ty);
        }
        functions.iter().zip(&types).try_for_each(|(function, ty)| self.check(&function.body, ty, &inner))
    }
}
