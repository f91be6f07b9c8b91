//! The types of literals, and the only types that primitives may be declared with.

use crate::declaration::{Constant, Definition};
use crate::fault::{Fault, Result, Rule};
use crate::machine::{Machine, Trust};
use crate::pinned::Pin;
use crate::primitive::{ArrayOp, Carrier, Data, Literal, Operation};
use crate::term::{ArrayLiteral, Binder, Global, Syntax, Term};
use crate::universe::{Instance, Level, Quality, Sort};
use crate::value::{Context, Env, Val};

fn arrow(domain: Term, body: Term) -> Term {
    Term::new(Syntax::Product(Binder { mark: Quality::Type, domain, body }))
}

fn type_at(level: Level) -> Term {
    Term::new(Syntax::Sort(Sort::new(Quality::Type, level.into())))
}

impl Machine<'_> {
    pub(super) fn type_of_literal(&self, literal: &Literal) -> Result<Val> {
        let pin = match literal {
            Literal::Int(_) => Pin::Int,
            Literal::Float(_) => Pin::Float,
            Literal::String(_) => Pin::String,
        };
        self.constant(self.environment.pinned(pin)?, Instance::default())
    }

    pub(super) fn type_of_array(&self, array: &ArrayLiteral, context: &Context, trust: Trust) -> Result<Val> {
        let carrier =
            Term::new(Syntax::Constant(self.environment.pinned(Pin::Array)?, array.instance.clone()));
        let ty = carrier.apply(vec![array.ty.clone()]);
        if trust == Trust::Check {
            self.check_type(&ty, context)?;
            let item = self.delay(&array.ty, &context.values);
            array
                .items
                .iter()
                .chain([&array.default])
                .try_for_each(|term| self.check(term, &item, context))?;
        }
        Ok(self.delay(&ty, &context.values))
    }

    /// Literals and operations have the pinned primitive types. Another may be declared, which is sound since it is
    /// then an axiom that no checked term can name.
    pub(super) fn require_pinned(&self, global: Global, constant: &Constant) -> Result<()> {
        match constant.definition {
            Definition::Carrier(carrier) if self.environment.pinned(carrier.into()) != Ok(global) => {
                Err(Fault::Unsupported("a primitive type other than the standard one".into()).into())
            }
            _ => Ok(()),
        }
    }

    /// Does nothing for a constant that is not primitive.
    pub fn check_primitive(&self, constant: &Constant) -> Result<()> {
        let (expected, levels) = match constant.definition {
            Definition::Carrier(Carrier::Array) => {
                (arrow(type_at(Level::Bound(0)), type_at(Level::Bound(0))), 1)
            }
            Definition::Carrier(_) => (type_at(Level::Set), 0),
            Definition::Operation(Operation::Scalar(operation)) => {
                let (arguments, result) = operation.signature();
                let take =
                    |rest, argument: &Data| self.data_type(*argument).map(|argument| arrow(argument, rest));
                (arguments.iter().rev().try_fold(self.data_type(result)?, take)?, 0)
            }
            Definition::Operation(Operation::Array(operation)) => {
                (self.type_of_array_operation(operation)?, 1)
            }
            Definition::Assumed | Definition::Transparent | Definition::Opaque(_) => return Ok(()),
        };
        let (own, env) = (&constant.polymorphism, Env::root(&constant.polymorphism.identity()));
        let fits = (own.sorts, own.levels) == (0, levels)
            && self.are_equal(&self.delay(&constant.ty, &env), &self.delay(&expected, &env))?;
        Rule::Primitives.require(fits, "a primitive is declared with another type than its own")
    }

    fn data_type(&self, data: Data) -> Result<Term> {
        let parameters: &[Data] = match data {
            Data::Int | Data::Float | Data::String => {
                return Ok(Term::new(Syntax::Constant(
                    self.environment.pinned(data.into())?,
                    Instance::default(),
                )));
            }
            Data::Carry => &[Data::Int],
            Data::IntPair => &[Data::Int, Data::Int],
            Data::FloatIntPair => &[Data::Float, Data::Int],
            Data::Bool | Data::Comparison | Data::FloatComparison | Data::FloatClass => &[],
        };
        let head =
            Term::new(Syntax::Inductive(self.environment.pinned_type(data.into())?, Instance::default()));
        Ok(head.apply(parameters.iter().map(|parameter| self.data_type(*parameter)).collect::<Result<_>>()?))
    }

    fn type_of_array_operation(&self, operation: ArrayOp) -> Result<Term> {
        enum Part {
            Int,
            Item,
            Array,
        }
        use Part::*;
        // The arguments after the type of the items, and then the result.
        let parts: &[Part] = match operation {
            ArrayOp::Make => &[Int, Item, Array],
            ArrayOp::Get => &[Array, Int, Item],
            ArrayOp::Default => &[Array, Item],
            ArrayOp::Set => &[Array, Int, Item, Array],
            ArrayOp::Copy => &[Array, Array],
            ArrayOp::Length => &[Array, Int],
        };
        let instance = Instance::new(Vec::new(), vec![Level::Bound(0).into()]);
        let (int, array) = (
            self.data_type(Data::Int)?,
            Term::new(Syntax::Constant(self.environment.pinned(Pin::Array)?, instance)),
        );
        let types = parts.iter().enumerate().map(|(depth, part)| {
            let item = Term::new(Syntax::Variable(depth as u32));
            match part {
                Int => int.clone(),
                Item => item,
                Array => array.clone().apply(vec![item]),
            }
        });
        let function = types.rev().reduce(|rest, argument| arrow(argument, rest)).expect("each has a result");
        Ok(arrow(type_at(Level::Bound(0)), function))
    }
}
