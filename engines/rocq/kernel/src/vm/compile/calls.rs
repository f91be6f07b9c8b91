//! Compiles applications: of constructors, of primitive operations, and of all else.

use super::{Compiler, Target};
use crate::compiled::code::{Callee, Elimination, Op, Slot};
use crate::compiled::word::{Class, Word};
use crate::declaration::Definition;
use crate::fault::Result;
use crate::primitive::{FloatOp, Operation, ScalarOp, needs};
use crate::term::{Syntax, Term};
use crate::vm::routines::arities;

impl Compiler<'_> {
    /// Only a constructor may have no arguments.
    pub(super) fn application(
        &mut self,
        head: &Term,
        arguments: &[Term],
        target: Target,
        top: Slot,
    ) -> Result<()> {
        match &head.kind {
            Syntax::Constructor(constructor, instance) => {
                let (parameters, fields) = arities(self.environment, *constructor)?;
                if arguments.len() == parameters + fields {
                    let tag = self.program.tag(
                        self.environment,
                        *constructor,
                        self.instantiate(instance),
                        fields,
                    )?;
                    return self.build(tag, &arguments[parameters..], target, top);
                }
            }
            Syntax::Constant(global, _) => {
                if let Definition::Operation(operation) = self.environment.constant(*global)?.definition
                    && arguments.len() == needs(operation).0
                {
                    return self.operation(head, operation, arguments, target, top);
                }
            }
            _ => {}
        }
        if arguments.is_empty() {
            return self.outline(head, target, top);
        }
        let callee = match head.kind {
            Syntax::Constant(..) | Syntax::Constructor(..) => Callee::Global(self.routine_of(head)?),
            _ => Callee::Slot(self.operand(head, &mut { top })?),
        };
        // What is computed goes straight to its place in the callee's frame.
        let places =
            arguments.iter().zip(top + 1..).map(|(argument, mut place)| self.operand(argument, &mut place));
        let places = places.collect::<Result<_>>()?;
        self.call(callee, places, target, top);
        Ok(())
    }

    /// Each argument is below `top`, or at its place in a frame that starts there.
    pub(super) fn call(&mut self, callee: Callee, mut arguments: Vec<Slot>, target: Target, top: Slot) {
        self.reserve(top + 1 + arguments.len() as Slot);
        if target != Target::Return {
            let arguments = self.list(&arguments);
            self.emit(Op::Call { to: top, callee, arguments });
            return self.deliver(top, target);
        }
        for (argument, place) in arguments.iter_mut().zip(1..) {
            // An earlier argument would be copied over it.
            if (1..place).contains(argument) {
                self.emit(Op::Move { to: top + place, from: *argument });
                *argument = top + place;
            }
        }
        let arguments = self.list(&arguments);
        self.emit(Op::TailCall { callee, arguments });
    }

    fn build(&mut self, tag: u32, fields: &[Term], target: Target, top: Slot) -> Result<()> {
        if fields.is_empty() {
            self.load(Word::new(Class::Built, tag, 0), target, top);
        } else {
            let fields = self.operands(fields, top)?;
            let fields = self.list(&fields);
            match target {
                Target::Return => self.emit(Op::ReturnBuilt { tag, fields }),
                Target::Slot(_) => self.produce(target, top, |to| Op::Build { to, tag, fields }),
            };
        }
        Ok(())
    }

    fn operation(
        &mut self,
        head: &Term,
        operation: Operation,
        arguments: &[Term],
        target: Target,
        top: Slot,
    ) -> Result<()> {
        let first = match operation {
            Operation::Scalar(op) if !op.signature().1.constructors().is_empty() => {
                let result = self.environment.pinned_type(op.signature().1.into())?;
                self.program.first_tag(self.environment, result, Default::default())?
            }
            _ => 0,
        };
        let slots = self.operands(arguments, top)?;
        let arguments = self.list(&slots);
        let label = self.produce(target, top, |to| match (operation, &slots[..]) {
            (Operation::Scalar(ScalarOp::Int(op)), &[left, right]) => Op::Int { to, op, first, left, right },
            (Operation::Scalar(ScalarOp::Float(op)), &[left, right]) if op != FloatOp::Ldshiftexp => {
                Op::Float { to, op, first, left, right }
            }
            _ => Op::Operate { to, operation, first, arguments },
        });
        let constant = self.routine_of(head)?;
        self.site(label, Elimination::Operation { constant, operation, first, arguments }, target);
        Ok(())
    }
}
