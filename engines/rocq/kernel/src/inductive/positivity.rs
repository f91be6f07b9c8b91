//! Strict positivity. The same walk finds the recursive fields, and the uniform parameters.

use crate::declaration::{Block, Definition};
use crate::facts::{Family, Position};
use crate::fault::{Result, Rule};
use crate::machine::Machine;
use crate::occurrence::Sought;
use crate::primitive::Carrier;
use crate::stack::deep;
use crate::term::{Global, Inductive};
use crate::universe::Instance;
use crate::value::{Env, Shape, Val};

struct Walk<'a, 'e> {
    machine: &'a Machine<'e>,
    global: Global,
    parameters: Vec<Val>,
    uniform: usize,
    positions: Vec<Position>,
    /// The containers that were met, each with its uniform parameters and its position.
    containers: Vec<(Inductive, Vec<Val>, usize)>,
}

/// Gives the block's positions, and the number of its uniform parameters.
pub fn check(machine: &Machine, global: Global, block: &Block) -> Result<(Vec<Position>, usize)> {
    let parameters = machine.open(&block.parameters, &Env::root(&block.polymorphism.identity()))?;
    let types = || (0..block.types.len() as u32).map(|index| Inductive { block: global, index });
    let mut walk = Walk {
        machine,
        global,
        parameters: parameters.arguments(),
        uniform: block.parameters.arity,
        positions: types()
            .map(|ty| Position { family: Family::Inductive(ty), children: Vec::new() })
            .collect(),
        containers: Vec::new(),
    };
    for (position, ty) in types().enumerate() {
        walk.positions[position].children = walk.constructors(ty, &parameters.env)?;
    }
    Ok((walk.positions, walk.uniform))
}

impl Walk<'_, '_> {
    fn constructors(&mut self, of: Inductive, parameters: &Env) -> Result<Vec<Vec<Option<usize>>>> {
        let machine = self.machine;
        let constructors = machine.environment.inductive(of)?.constructors.iter();
        let children = constructors.map(|constructor| {
            let fields = machine.open(&constructor.fields, parameters)?;
            self.require_absent(&machine.delay_all(&constructor.indices, &fields.env), "in an index")?;
            fields.assumptions.iter().map(|(_, ty)| deep(|| self.field(ty))).collect()
        });
        children.collect()
    }

    fn is_in(&self, value: &Val) -> Result<bool> {
        let block = Sought::Block(self.global);
        Ok(block.is_in(value) && block.is_in(&self.machine.whnf(value)?))
    }

    fn require_absent(&self, values: &[Val], place: &str) -> Result<()> {
        for value in values {
            if self.is_in(value)? {
                return Err(Rule::Positivity.broken(format!("a type occurs {place} of its own declaration")));
            }
        }
        Ok(())
    }

    /// The position of the values of `ty`, or of its results if it is a function type.
    fn field(&mut self, ty: &Val) -> Result<Option<usize>> {
        self.machine.environment.spend(1)?;
        if !self.is_in(ty)? {
            return Ok(None);
        }
        let ty = self.machine.whnf(ty)?;
        if let Some((mark, domain, codomain)) = ty.as_product() {
            self.require_absent(std::slice::from_ref(domain), "to the left of an arrow")?;
            return deep(|| self.field(&self.machine.codomain(domain, codomain, Val::variable(mark))));
        }
        if let Some(item) = self.machine.item_of_array(&ty)? {
            let children = vec![vec![deep(|| self.field(item))?]];
            self.positions.push(Position { family: Family::Array, children });
            return Ok(Some(self.positions.len() - 1));
        }
        match ty.as_inductive() {
            Some((own, _, arguments)) if own.block == self.global => {
                self.require_absent(arguments, "in its own arguments")?;
                for (position, (argument, parameter)) in arguments.iter().zip(&self.parameters).enumerate() {
                    if position < self.uniform && !self.machine.whnf(argument)?.is(parameter) {
                        self.uniform = position;
                    }
                }
                Ok(Some(own.index as usize))
            }
            Some((container, instance, arguments)) => self.nested(container, instance, arguments).map(Some),
            None => Err(Rule::Positivity
                .broken("a type occurs in its own declaration under what is not an inductive type")),
        }
    }

    /// The block may be among a container's uniform parameters, if the container is positive in them.
    fn nested(&mut self, container: Inductive, instance: &Instance, arguments: &[Val]) -> Result<usize> {
        let (machine, block) = (self.machine, self.machine.environment.block(container.block)?);
        Rule::Positivity.require(block.types.len() == 1, "a type is nested in a mutual one")?;
        let split = arguments.split_at_checked(machine.facts(container.block)?.uniform);
        let (uniform, others) = split.ok_or_else(|| Rule::Typing.broken("a container lacks parameters"))?;
        self.require_absent(others, "in a container's varying argument")?;
        for (_, known, position) in self.containers.iter().rev().filter(|known| known.0 == container) {
            if machine.are_all_equal(known, uniform)? {
                return Ok(*position);
            }
        }
        let position = self.positions.len();
        self.positions.push(Position { family: Family::Inductive(container), children: Vec::new() });
        self.containers.push((container, uniform.to_vec(), position));
        let parameters = machine.open_container(container, instance, uniform)?;
        self.positions[position].children = self.constructors(container, &parameters)?;
        Ok(position)
    }
}

impl Machine<'_> {
    /// The environment of a container's fields, with new variables for the parameters that are not `uniform`.
    pub fn open_container(&self, container: Inductive, instance: &Instance, uniform: &[Val]) -> Result<Env> {
        let parameters = &self.environment.block(container.block)?.parameters;
        let supply = |index: usize, mark, _: &Val| {
            Ok(uniform.get(index).cloned().unwrap_or_else(|| Val::variable(mark)))
        };
        Ok(self.open_with(parameters, &Env::root(instance), supply)?.env)
    }

    /// The type of the items, if `ty` is that of an array.
    pub fn item_of_array<'v>(&self, ty: &'v Val) -> Result<Option<&'v Val>> {
        let (Some(Shape::Constant(global, _)), [item]) = (ty.spine().0.shape(), ty.spine().1) else {
            return Ok(None);
        };
        Ok(matches!(self.environment.constant(*global)?.definition, Definition::Carrier(Carrier::Array))
            .then_some(item))
    }
}
