//! Tells a proof by its term, so that a revoked one is known again however it is spelt. No acceptance rests on this.
//!
//! Left out are names, variables, universes and casts, what is bound and never used, and how the term is cut into lemmas.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::declaration::Declared;
use crate::environment::Environment;
use crate::fault::Result;
use crate::library::Origin;
use crate::primitive::Literal;
use crate::stack::deep;
use crate::term::{Global, Syntax, Term};

/// Half a SHA-256, so that most nodes take one block to hash.
pub type Essence = [u8; 16];

pub fn of(environment: &Environment, theorem: Global) -> Result<Essence> {
    Distiller { environment, globals: FxHashMap::default() }.global(theorem)
}

fn finish(hasher: Sha256) -> Essence {
    *hasher.finalize().first_chunk().expect("a SHA-256 has 32 bytes")
}

struct Distiller<'a> {
    environment: &'a Environment,
    globals: FxHashMap<Global, Essence>,
}

/// By address, for the nodes of one body that have several parents.
type Shared = FxHashMap<usize, Essence>;

impl Distiller<'_> {
    fn global(&mut self, global: Global) -> Result<Essence> {
        if let Some(known) = self.globals.get(&global) {
            return Ok(*known);
        }
        // A block names itself, and so may a forged constant.
        self.globals.insert(global, Essence::default());
        let essence = deep(|| self.declaration(global))?;
        self.globals.insert(global, essence);
        Ok(essence)
    }

    fn declaration(&mut self, global: Global) -> Result<Essence> {
        if self.environment.library_of(global).origin < Origin::Submission {
            return Ok(finish(Sha256::new_with_prefix(self.environment.name(global).to_string())));
        }
        let (declaration, body) = self.environment.read(global, true, Ok)?;
        let (mut hasher, shared) = (Sha256::new(), &mut Shared::default());
        match (&declaration.kind, declaration.realized, body) {
            (_, Some(realized), _) => return self.global(realized.by),
            (_, _, Some(body)) => return self.term(&body, shared),
            (Declared::Constant(constant), ..) => hasher.update(self.term(&constant.ty, shared)?),
            (Declared::Block(block), ..) => {
                for constructor in block.types.iter().flat_map(|ty| &ty.constructors) {
                    hasher.update(self.term(&constructor.ty, shared)?);
                }
            }
            (Declared::Unsupported(_), ..) => {}
        }
        Ok(finish(hasher))
    }

    fn term(&mut self, term: &Term, shared: &mut Shared) -> Result<Essence> {
        let is_shared = term.is_shared.get();
        if let Some(known) = is_shared.then(|| shared.get(&term.address())).flatten() {
            return Ok(*known);
        }
        let essence = deep(|| match (&term.kind, unwrapped(term)) {
            (_, Some(inner)) => self.term(inner, shared),
            (Syntax::Constant(global, _), _) => self.global(*global),
            (node, _) => self.node(node, shared),
        })?;
        shared.extend(is_shared.then(|| (term.address(), essence)));
        Ok(essence)
    }

    fn node(&mut self, node: &Syntax, shared: &mut Shared) -> Result<Essence> {
        let mut hasher = label(node);
        if let Some(global) = node.global() {
            hasher.update(self.global(global)?);
        }
        let mut failure = Ok(());
        node.for_each_child(|child, _| match self.term(child, shared) {
            Ok(essence) => hasher.update(essence),
            Err(fault) => failure = Err(fault),
        });
        failure.map(|()| finish(hasher))
    }
}

/// The part that `term` merely wraps, if there is one.
fn unwrapped(term: &Term) -> Option<&Term> {
    let (value, body) = match &term.kind {
        Syntax::Cast { term, .. } => return Some(term),
        Syntax::Let { value, body, .. } => (value, body),
        Syntax::Apply(head, arguments) => match (&head.kind, &arguments[..]) {
            (Syntax::Function(binder), [argument]) => (argument, &binder.body),
            _ => return None,
        },
        _ => return None,
    };
    match body.kind {
        Syntax::Variable(0) => Some(value),
        _ => (!body.may_use_innermost(1)).then_some(body),
    }
}

/// All that tells a node from another with the same children and the same declaration.
fn label(node: &Syntax) -> Sha256 {
    let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let (tag, number) = match node {
        Syntax::Variable(_) => (b'v', 0),
        Syntax::Sort(_) => (b's', 0),
        Syntax::Product(_) => (b'p', 0),
        Syntax::Function(_) => (b'f', 0),
        Syntax::Let { .. } => (b'l', 0),
        Syntax::Apply(..) | Syntax::Cast { .. } | Syntax::Constant(..) => (b'a', 0),
        Syntax::Inductive(ty, _) => (b'i', ty.index.into()),
        Syntax::Constructor(constructor, _) => (b'c', pair(constructor.of.index, constructor.index)),
        Syntax::Match(it) => (b'm', it.on.index.into()),
        Syntax::Fix(_, chosen) => (b'x', (*chosen).into()),
        Syntax::Cofix(_, chosen) => (b'y', (*chosen).into()),
        Syntax::Project(field, ..) => (b'j', pair(field.of.index, field.index)),
        Syntax::Literal(Literal::Int(value)) => (b'n', *value),
        Syntax::Literal(Literal::Float(value)) => (b'd', value.to_bits()),
        Syntax::Literal(Literal::String(bytes)) => return Sha256::new_with_prefix(b"t").chain_update(bytes),
        Syntax::Array(_) => (b'r', 0),
    };
    Sha256::new_with_prefix([tag]).chain_update(number.to_le_bytes())
}
