//! The submitted side: non-recursive `define-fun`s with the catalog's signatures, and nothing else.

use std::collections::BTreeMap;

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use proofhouse_core::Reason;

use crate::lemma::Signatures;
use crate::syntax::{Command, Term, is_plain, parse};

pub struct Definition {
    pub term: Term,
    /// Among the submitted files.
    pub path: String,
    pub line: u32,
}

#[derive(Debug)]
pub struct Refusal {
    pub reason: Reason,
    /// The path and the line.
    pub place: Option<(String, u32)>,
    pub message: String,
}

#[derive(Default)]
pub struct Definitions(BTreeMap<String, Definition>);

impl Definitions {
    pub fn add_file(&mut self, path: &str, text: &str, signatures: &Signatures) -> Result<(), Refusal> {
        let refuse = |reason, line, message| Refusal { reason, place: Some((path.into(), line)), message };
        for Command { term, line } in
            parse(text).map_err(|(line, cause)| refuse(Reason::CompileError, line, cause))?
        {
            check(&term, signatures).map_err(|(reason, cause)| refuse(reason, line, cause))?;
            if let Some(first) =
                self.0.insert(term.word(1).into(), Definition { term, path: path.into(), line })
            {
                let message = format!("{} is defined in {} already", first.term.word(1), first.path);
                return Err(refuse(Reason::BadSubmission, line, message));
            }
        }
        Ok(())
    }

    /// Those that some atoms name, and those that these use in turn, each after what it uses.
    pub fn needed_for<'a>(
        &'a self,
        atoms: impl Iterator<Item = &'a str>,
        signatures: &Signatures,
    ) -> Result<Vec<&'a Definition>, Refusal> {
        let is_declared = |atom: &&str| signatures.functions.contains_key(*atom);
        let (mut uses, mut pending) =
            (DiGraphMap::<&str, ()>::new(), Vec::from_iter(atoms.filter(is_declared)));
        let mut needed = BTreeMap::new();
        while let Some(name) = pending.pop() {
            let missing = || Refusal {
                reason: Reason::WrongStatement,
                place: None,
                message: format!("no .smt2 file defines {name}"),
            };
            let definition = self.0.get(name).ok_or_else(missing)?;
            if needed.insert(uses.add_node(name), definition).is_none() {
                for used in definition.term.free_atoms().into_iter().filter(is_declared) {
                    uses.add_edge(used, name, ());
                    pending.push(used);
                }
            }
        }
        let order = toposort(&uses, None).map_err(|cycle| {
            let Definition { path, line, .. } = needed[cycle.node_id()];
            let message =
                format!("{} is recursive, and a recursive definition can be contradictory", cycle.node_id());
            Refusal { reason: Reason::ForbiddenCommand, place: Some((path.clone(), *line)), message }
        })?;
        Ok(order.into_iter().map(|name| needed[name]).collect())
    }
}

fn check(term: &Term, signatures: &Signatures) -> Result<(), (Reason, String)> {
    if term.word(0) != "define-fun" {
        let shown = format!("{:.60}", term.atom().unwrap_or(term.word(0)));
        return Err((
            Reason::ForbiddenCommand,
            format!("{shown:?} is not allowed: send only non-recursive `define-fun`s"),
        ));
    }
    if let Some(odd) = term.atoms().into_iter().find(|atom| !is_plain(atom) || *atom == "!") {
        let message = format!(
            "{:?} is not allowed: use simple symbols and plain literals, and no attributes",
            format!("{odd:.60}")
        );
        return Err((Reason::ForbiddenCommand, message));
    }
    let [_, Term::Atom(name), Term::List(parameters), sort, _] = term.items() else {
        return Err((
            Reason::CompileError,
            "this must be `(define-fun NAME ((PARAMETER SORT) ...) SORT BODY)`".into(),
        ));
    };
    let unknown =
        || (Reason::WrongStatement, format!("the catalog declares no {name:.60}; a helper can be a `let`"));
    let declared = signatures.functions.get(name).ok_or_else(unknown)?;
    let sorts = parameters.iter().map(|parameter| parameter.items().get(1));
    if sorts.ne(declared.items()[2].items().iter().map(Some)) || *sort != declared.items()[3] {
        return Err((
            Reason::WrongStatement,
            format!("its sorts must be spelt as in the catalog's `{declared}`"),
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(text: &str) -> Result<Vec<String>, Reason> {
        let signatures =
            Signatures::parse("(declare-fun f (Int) Int) (declare-fun g (Int) Int) (declare-fun h () Int)")
                .unwrap();
        let mut definitions = Definitions::default();
        definitions.add_file("a.smt2", text, &signatures).map_err(|refusal| refusal.reason)?;
        let needed =
            definitions.needed_for(["f"].into_iter(), &signatures).map_err(|refusal| refusal.reason)?;
        Ok(needed.iter().map(|definition| definition.term.word(1).into()).collect())
    }

    #[test]
    fn only_what_is_used_is_needed_in_any_order() {
        let text =
            "(define-fun h () Int 0) (define-fun f ((x Int)) Int (g x)) (define-fun g ((x Int)) Int x)";
        assert_eq!(needed(text), Ok(vec!["g".into(), "f".into()]));
        assert_eq!(needed("(define-fun f ((g Int)) Int (let ((f g)) f))"), Ok(vec!["f".into()]));
    }

    #[test]
    fn anything_but_the_declared_definitions_is_refused() {
        let cases = [
            ("(define-fun f ((x Int)) Int (+ 1 (|f| x)))", Reason::ForbiddenCommand),
            (
                "(define-fun f ((x Int)) Int (g x)) (define-fun g ((x Int)) Int (f x))",
                Reason::ForbiddenCommand,
            ),
            ("(define-fun f ((x Int)) Int (! 0 :named length))", Reason::ForbiddenCommand),
            ("(define-fun f ((x Int)) Int x) unsat", Reason::ForbiddenCommand),
            ("(define-fun f ((x Real)) Int 0)", Reason::WrongStatement),
            ("(define-fun f () Int 0)", Reason::WrongStatement),
            ("(define-fun not ((x Bool)) Bool false)", Reason::WrongStatement),
            ("(define-fun f ((x Int)) Int (g x))", Reason::WrongStatement),
            ("(define-fun f ((x Int)) Int x (assert false))", Reason::CompileError),
            ("(define-fun f ((x Int)) Int x) (define-fun f ((x Int)) Int 0)", Reason::BadSubmission),
        ];
        for (text, reason) in cases {
            assert_eq!(needed(text), Err(reason), "{text}");
        }
    }
}
