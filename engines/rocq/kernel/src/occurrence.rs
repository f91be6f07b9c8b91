//! Whether a value mentions some variables, or a block. It evaluates nothing, so a "yes" may be a mention
//! that evaluation would erase.

use rustc_hash::FxHashSet;

use crate::stack::deep;
use crate::term::{Global, Syntax, Term};
use crate::value::{Codomain, Env, Kind, Shape, Thunk, Val};

#[derive(Clone, Copy)]
pub enum Sought<'a> {
    Variables(&'a [Val]),
    Block(Global),
}

impl Sought<'_> {
    pub fn is_in(self, value: &Val) -> bool {
        self.is_in_any(std::slice::from_ref(value))
    }

    pub fn is_in_any(self, values: &[Val]) -> bool {
        Search { sought: self, values: FxHashSet::default(), terms: FxHashSet::default() }.in_any(values)
    }
}

struct Search<'a> {
    sought: Sought<'a>,
    /// What was searched before. All of it lives as long as the search does.
    values: FxHashSet<usize>,
    terms: FxHashSet<(usize, u32, usize)>,
}

impl Search<'_> {
    fn in_any(&mut self, values: &[Val]) -> bool {
        values.iter().any(|value| self.in_value(value))
    }

    fn in_value(&mut self, value: &Val) -> bool {
        self.values.insert(value.address())
            && deep(|| match &value.kind {
                Kind::Delayed(thunk) => match &*thunk.borrow() {
                    Thunk::Term { term, env, .. } => self.in_term(term, 0, env),
                    Thunk::Done(value) | Thunk::Field(value, ..) => self.in_value(value),
                    Thunk::TypeOf(..) | Thunk::Running | Thunk::Failed(_) => true,
                },
                Kind::Sort(_) | Kind::Literal(_) => false,
                Kind::Product { domain, codomain: Codomain::Term(term, env), .. } => {
                    self.in_value(domain) || self.in_term(term, 1, env)
                }
                Kind::Product { codomain: Codomain::TypeOf(..), .. } => true,
                Kind::Function(term, env) => self.in_term(term, 0, env),
                Kind::Built { fields, .. } => self.in_any(fields),
                Kind::Array(array) => {
                    self.in_any(&[array.ty.clone(), array.items.default()])
                        || self.in_any(&array.items.to_vec())
                }
                Kind::Neutral(neutral) => self.in_neutral(value, &neutral.shape),
            })
    }

    fn in_neutral(&mut self, value: &Val, shape: &Shape) -> bool {
        match shape {
            Shape::Variable { .. } => {
                matches!(self.sought, Sought::Variables(all) if all.iter().any(|it| it.is(value)))
            }
            Shape::Inductive(inductive, _) => self.is_sought(inductive.block),
            Shape::Constant(..) | Shape::Constructor(..) => false,
            Shape::Apply(head, arguments) => self.in_value(head) || self.in_any(arguments),
            Shape::Project(record, ..) => self.in_value(record),
            Shape::Match(scrutinee, it, env) => {
                let mut found = self.in_value(scrutinee);
                it.for_each_part(|part, binders| found = found || self.in_term(part, binders, env));
                found
            }
            Shape::Fix(recursion) | Shape::Cofix(recursion) => recursion.functions.iter().any(|function| {
                self.in_term(&function.ty, 0, &recursion.env)
                    || self.in_term(&function.body, recursion.functions.len() as u32, &recursion.env)
            }),
        }
    }

    fn is_sought(&self, block: Global) -> bool {
        matches!(self.sought, Sought::Block(sought) if sought == block)
    }

    /// `term` lies under `depth` binders, and then in `env`.
    fn in_term(&mut self, term: &Term, depth: u32, env: &Env) -> bool {
        match &term.kind {
            _ if term.scope <= depth && matches!(self.sought, Sought::Variables(_)) => false,
            Syntax::Variable(index) => index
                .checked_sub(depth)
                .is_some_and(|index| env.get(index).map_or(true, |value| self.in_value(value))),
            Syntax::Inductive(inductive, _) => self.is_sought(inductive.block),
            _ if !self.terms.insert((term.address(), depth.min(term.scope), env.address())) => false,
            syntax => deep(|| {
                let mut found = false;
                syntax.for_each_child(|child, binders| {
                    found = found || self.in_term(child, depth.saturating_add(binders), env)
                });
                found
            }),
        }
    }
}
