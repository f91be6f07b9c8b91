//! Applies the primitive operations.

use super::Pending;
use crate::declaration::Definition;
use crate::fault::Result;
use crate::machine::Machine;
use crate::primitive::{Answer, Array, ArrayOp, Literal, Operation, ScalarOp, needs};
use crate::term::{Constructor, Global};
use crate::universe::Instance;
use crate::value::{ArrayValue, Kind, Val};

impl Machine<'_> {
    /// The operation that `global` is, if that many arguments are enough for it.
    pub fn saturated_operation(&self, global: Global, arguments: usize) -> Result<Option<Operation>> {
        Ok(match self.environment.constant(global)?.definition {
            Definition::Operation(operation) if needs(operation).0 <= arguments => Some(operation),
            _ => None,
        })
    }

    /// Takes the operation's arguments and gives the weak head normal form of its result, unless it is stuck.
    pub(super) fn operate(&self, operation: Operation, pending: &mut Pending) -> Result<Option<Val>> {
        let (arity, strict) = needs(operation);
        let rest = pending.len() - arity;
        let mut arguments = Pending::from_iter(pending[rest..].iter().rev().cloned());
        for position in strict {
            arguments[position] = self.whnf(&arguments[position])?;
        }
        let result = match operation {
            Operation::Scalar(scalar) => self.on_scalars(scalar, &arguments)?,
            Operation::Array(operation) => on_an_array(operation, &arguments),
        };
        let Some(result) = result else { return Ok(None) };
        pending.truncate(rest);
        self.whnf(&result).map(Some)
    }

    fn on_scalars(&self, operation: ScalarOp, arguments: &[Val]) -> Result<Option<Val>> {
        let literals = arguments.iter().map(|argument| match &argument.kind {
            Kind::Literal(literal) => Some(literal.clone()),
            _ => None,
        });
        let literals: Option<smallvec::SmallVec<[Literal; 3]>> = literals.collect();
        let Some(answer) = literals.and_then(|literals| operation.apply(&literals)) else { return Ok(None) };
        let (index, fields) = match answer {
            Answer::Literal(literal) => return Ok(Some(Val::new(Kind::Literal(literal)))),
            Answer::Constant(index) => (index, [None, None]),
            Answer::Carry(carries, value) => (carries.into(), [Some(Literal::Int(value)), None]),
            Answer::Pair(first, second) => (0, [Some(first), Some(second)]),
        };
        Ok(Some(Val::new(Kind::Built {
            constructor: Constructor {
                of: self.environment.pinned_type(operation.signature().1.into())?,
                index,
            },
            instance: Instance::default(),
            fields: fields.into_iter().flatten().map(|literal| Val::new(Kind::Literal(literal))).collect(),
        })))
    }
}

fn on_an_array(operation: ArrayOp, arguments: &[Val]) -> Option<Val> {
    let int = |position: usize| match arguments[position].kind {
        Kind::Literal(Literal::Int(value)) => Some(value),
        _ => None,
    };
    let array = || match &arguments[1].kind {
        Kind::Array(array) => Some(&array.items),
        _ => None,
    };
    let items = match operation {
        ArrayOp::Get => return Some(array()?.get(int(2)?)),
        ArrayOp::Default => return Some(array()?.default()),
        ArrayOp::Length => return Some(Val::new(Kind::Literal(Literal::Int(array()?.length())))),
        ArrayOp::Make => Array::make(int(1)?, arguments[2].clone()),
        ArrayOp::Set => array()?.set(int(2)?, arguments[3].clone()),
        ArrayOp::Copy => array()?.copy(),
    };
    Some(Val::new(Kind::Array(Box::new(ArrayValue { ty: arguments[0].clone(), items }))))
}
