//! Builds a goal from the catalog's own export.

use std::rc::Rc;

use super::blame::{Judged, blame};
use crate::api::{Bound, Finding, Goal};
use crate::declaration::Declared;
use crate::environment::Environment;
use crate::fault::{Fault, Result};
use crate::library::{Library, Origin};
use crate::machine::Machine;
use crate::pinned::Pin;
use crate::term::{Binder, Constructor, Global, Inductive, Syntax, Term};
use crate::universe::{Hierarchy, Instance, Polymorphism, Quality, Scope, Sort};
use crate::value::{Context, Env, Val};

pub struct Stated<'e> {
    pub statement: Global,
    /// All that the goal needs loaded. None is submitted.
    pub libraries: Vec<&'e Library>,
    /// Under their constraints alone.
    pub hierarchy: Rc<Hierarchy>,
    /// A polymorphic statement is taken at any levels that it allows, and with `Type` for its sorts.
    pub polymorphism: Polymorphism,
    goal: Term,
}

impl<'e> Stated<'e> {
    pub fn new(environment: &'e Environment, goal: &Goal) -> Judged<Self> {
        let bad = |why: String| Box::new(Finding::BadStatement { why });
        let (name, blame) = (&goal.statement, blame(&goal.statement));
        let library = environment.libraries.open(&name.library).map_err(&blame)?;
        let statement = environment.find(library, &name.path).map_err(&blame)?;
        let statement = statement.filter(|_| library.origin < Origin::Submission);
        let statement = statement.ok_or_else(|| bad(format!("the catalog does not declare {name}")))?;
        Self::build(environment, goal, library, statement).map_err(|fault| match *fault {
            Fault::IllTyped { detail, .. } => bad(format!("{name} does not give a proposition: {detail}")),
            _ => blame(fault),
        })
    }

    fn build(
        environment: &'e Environment,
        goal: &Goal,
        library: &'e Library,
        statement: Global,
    ) -> Result<Self> {
        let mut polymorphism = match &environment.declaration(statement)?.kind {
            Declared::Block(block) if block.is_template() => Polymorphism::default(),
            Declared::Block(block) => block.polymorphism.clone(),
            _ => environment.constant(statement)?.polymorphism.clone(),
        };
        let levels = polymorphism.identity().universes().to_vec();
        let instance = Instance::new(vec![Quality::Type; polymorphism.sorts as usize], levels);
        (polymorphism.sorts, polymorphism.constraints.eliminations) = (0, Vec::new());
        let mut term = Term::new(match environment.block(statement) {
            Ok(_) => Syntax::Inductive(Inductive { block: statement, index: 0 }, instance),
            Err(_) => Syntax::Constant(statement, instance),
        });
        let mut libraries = vec![library];
        if let Some(bound) = &goal.bound {
            term = term.apply(vec![rational(environment, bound)?]);
            libraries.push(environment.library_of(environment.pinned(Pin::Rational)?));
        }
        let hierarchy = environment.libraries.hierarchy(&libraries)?;
        let machine = Machine::new(environment, Scope::new(&hierarchy, &polymorphism)?);
        machine.check(
            &term,
            &Val::sort(Sort::small(Quality::Prop)),
            &Context::root(&polymorphism.identity()),
        )?;
        if goal.negated {
            let absurd =
                Term::new(Syntax::Inductive(environment.pinned_type(Pin::False)?, Instance::default()));
            term = Term::new(Syntax::Product(Binder { mark: Quality::Type, domain: term, body: absurd }));
        }
        Ok(Self { statement, libraries, hierarchy, polymorphism, goal: term })
    }

    pub fn value(&self, machine: &Machine) -> Val {
        machine.delay(&self.goal, &Env::root(&self.polymorphism.identity()))
    }
}

fn rational(environment: &Environment, bound: &Bound) -> Result<Term> {
    let build = |pin, index, arguments: Vec<Term>| {
        let constructor = Constructor { of: environment.pinned_type(pin)?, index };
        Result::Ok(Term::new(Syntax::Constructor(constructor, Instance::default())).apply(arguments))
    };
    // The leading one is innermost.
    let positive = |digits: &[u8]| {
        let Some(leading) = digits.iter().position(|digit| *digit != 0) else { return Ok(None) };
        let append = |number, digit: &u8| build(Pin::Positive, u32::from(*digit == 0), vec![number]);
        digits[leading + 1..].iter().try_fold(build(Pin::Positive, 2, Vec::new())?, append).map(Some)
    };
    let numerator = match positive(&bound.numerator)? {
        Some(numerator) => build(Pin::Integer, 1, vec![numerator])?,
        None => build(Pin::Integer, 0, Vec::new())?,
    };
    let denominator =
        positive(&bound.denominator)?.ok_or_else(|| Fault::Unsupported("a bound over zero".into()))?;
    build(Pin::Rational, 0, vec![numerator, denominator])
}
