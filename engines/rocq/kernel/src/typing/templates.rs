//! Finds the instance of a template type from the types of its parameters.
//!
//! Any instance would do for soundness: the arguments are then checked against the type at that instance,
//! and a template means the same at each, since only its parameters' types and its sort can mention it.

use crate::declaration::{Block, BlockUniverses};
use crate::fault::Result;
use crate::machine::{Machine, Trust};
use crate::term::{Syntax, Term};
use crate::universe::{Instance, Level, Quality, Sort};
use crate::value::{Context, Env, Kind, Val};

impl Machine<'_> {
    /// If `head` is a template or one's constructor: its type for these arguments, and the types of its parameters.
    pub(super) fn type_as_a_template(
        &self,
        head: &Term,
        arguments: &[Term],
        context: &Context,
        trust: Trust,
    ) -> Result<Option<(Val, Vec<Val>)>> {
        let (inductive, written) = match &head.kind {
            Syntax::Inductive(inductive, written) => (*inductive, written),
            Syntax::Constructor(constructor, written) => (constructor.of, written),
            _ => return Ok(None),
        };
        let block = self.environment.block(inductive.block)?;
        if !block.is_template() {
            return Ok(None);
        }
        let ty = match head.kind {
            Syntax::Constructor(constructor, _) => self.type_of_constructor(constructor)?,
            _ => &block.inductive(inductive.index)?.ty,
        };
        let found = self.types_of_parameters(block, arguments, context, trust)?;
        let instance = self.instance_of_block(inductive.block, written, &found)?;
        Ok(Some((self.delay(ty, &Env::root(&instance)), found)))
    }

    /// As far as the instance depends on them.
    pub(super) fn types_of_parameters(
        &self,
        block: &Block,
        arguments: &[Term],
        context: &Context,
        trust: Trust,
    ) -> Result<Vec<Val>> {
        let binding = block
            .parameters
            .assumptions()
            .zip(1..)
            .filter(|((_, ty), _)| block.is_template() && ty.is_polymorphic);
        let count = binding.last().map_or(0, |(_, count)| count);
        arguments.iter().take(count).map(|argument| self.synthesize(argument, context, trust)).collect()
    }

    /// The least instance that fits parameters of the types `found`. Those that are missing get the defaults.
    pub(super) fn template_instance(&self, block: &Block, found: &[Val]) -> Result<Option<Instance>> {
        let BlockUniverses::Template { defaults } = &block.universes else { return Ok(None) };
        let mut qualities = vec![Quality::Prop; defaults.qualities().len()];
        let mut universes = defaults.universes().to_vec();
        for (position, (_, ty)) in block.parameters.assumptions().enumerate() {
            let Some(declared) = final_sort(ty).filter(|sort| sort.is_open()) else { continue };
            let actual = match found.get(position) {
                Some(found) => match &self.strip_products(found)?.kind {
                    Kind::Sort(sort) if self.universes.is_prop_or_type(sort.quality()) => sort.clone(),
                    _ => defaults.sort(declared),
                },
                None => defaults.sort(declared),
            };
            if let Quality::Bound(index) = declared.quality() {
                let quality = &mut qualities[index as usize];
                *quality = match (*quality, actual.quality()) {
                    (Quality::Prop, other) | (other, Quality::Prop) => other,
                    (first, second) if first == second => first,
                    _ => Quality::Type,
                };
            }
            if let Some((Level::Bound(index), 0)) = declared.universe().parts().next() {
                universes[index as usize] = actual.universe().clone();
            }
        }
        Ok(Some(Instance::new(qualities, universes)))
    }
}

/// The sort that a type is written to end in.
fn final_sort(mut ty: &Term) -> Option<&Sort> {
    loop {
        ty = match &ty.kind {
            Syntax::Sort(sort) => return Some(sort),
            Syntax::Product(binder) => &binder.body,
            Syntax::Let { body, .. } | Syntax::Cast { term: body, .. } => body,
            _ => return None,
        };
    }
}
