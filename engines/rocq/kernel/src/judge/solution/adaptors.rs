//! Rocq takes an admitted declaration out of its section over all the section's variables, and a finished one
//! over those that it uses. An adaptor takes the first's arguments, and passes the second those that it wants.
//!
//! This only guesses one. It counts once it has been checked like any other term.

use crate::comparisons::Relation;
use crate::fault::Result;
use crate::machine::Machine;
use crate::term::{Binder, Syntax, Term};
use crate::value::{Env, Val};

/// One side: a type, and the names of its leading products.
#[derive(Clone, Copy)]
pub struct Signature<'a, T> {
    pub ty: T,
    pub names: &'a [&'a str],
}

#[derive(Clone, Copy)]
enum Guide {
    Names,
    /// For variables that were renamed: the first of the right type is taken.
    Types,
}

struct Opened<'a> {
    name: Option<&'a str>,
    variable: Val,
    ty: Val,
    /// How many binders lie outside it.
    depth: u32,
}

impl Machine<'_> {
    /// A term of the type `wanted`, which applies `head` of the type `found`.
    pub(super) fn adaptor(
        &self,
        head: &Term,
        found: Signature<&Val>,
        wanted: Signature<&Term>,
        root: &Env,
    ) -> Result<Option<Term>> {
        match self.guess(Guide::Names, head, found, wanted, root)? {
            None => self.guess(Guide::Types, head, found, wanted, root),
            adaptor => Ok(adaptor),
        }
    }

    fn guess(
        &self,
        guide: Guide,
        head: &Term,
        found: Signature<&Val>,
        wanted: Signature<&Term>,
        root: &Env,
    ) -> Result<Option<Term>> {
        let (mut left, mut rest, mut env) = (found.ty.clone(), wanted.ty, root.clone());
        let (mut binders, mut passed) = (Vec::new(), Vec::new());
        let (mut unused, mut names) = (Vec::<Opened>::new(), wanted.names.iter().copied());
        loop {
            let name = found.names.get(passed.len()).copied();
            let named = unused
                .iter()
                .position(|it| name.is_some() && it.name == name)
                .filter(|_| matches!(guide, Guide::Names));
            // With a variable of the right name still to pass, the types may agree by chance.
            if named.is_none() && self.relate(&left, &self.delay(rest, &env), Relation::AtMost)? {
                break;
            }
            let next = match guide {
                Guide::Names => named,
                Guide::Types => unused.len().checked_sub(1),
            };
            if let (Some(next), Some((_, domain, codomain))) = (next, self.whnf(&left)?.as_product())
                && self.are_equal(&unused[next].ty, domain)?
            {
                let Opened { variable, depth, .. } = unused.remove(next);
                left = self.codomain(domain, codomain, variable);
                passed.push(depth);
                if matches!(guide, Guide::Types) {
                    unused.clear();
                }
                continue;
            }
            let (value, body) = match &rest.kind {
                Syntax::Product(Binder { mark, domain, body }) => {
                    let (variable, ty) = (Val::variable(env.mark(*mark)), self.delay(domain, &env));
                    unused.push(Opened {
                        name: names.next(),
                        variable: variable.clone(),
                        ty,
                        depth: binders.len() as u32,
                    });
                    (variable, body)
                }
                Syntax::Let { value, body, .. } => (self.delay(value, &env), body),
                _ => return Ok(None),
            };
            binders.push(std::mem::replace(&mut rest, body));
            env = env.push(value);
        }
        let variable = |depth| Term::new(Syntax::Variable(binders.len() as u32 - 1 - depth));
        let applied = head.clone().apply(passed.into_iter().map(variable).collect());
        Ok(Some(binders.iter().rev().fold(applied, |body, binder| abstracted(binder, body))))
    }
}

/// `body`, under the same variable as the rest of the type `binder`.
fn abstracted(binder: &Term, body: Term) -> Term {
    Term::new(match &binder.kind {
        Syntax::Product(Binder { mark, domain, .. }) => {
            Syntax::Function(Binder { mark: *mark, domain: domain.clone(), body })
        }
        Syntax::Let { ty, value, .. } => Syntax::Let { ty: ty.clone(), value: value.clone(), body },
        _ => unreachable!("only products and lets are opened"),
    })
}
