//! What Rocq would not compile, or not in time. `exporter/samples/Evaluation.v` has the rest.

mod agreement;
mod collector;
mod programs;
#[path = "../../../tests/rules/support/mod.rs"]
#[allow(dead_code, unused_imports, unused_macros, reason = "the rules' tests use the rest")]
mod written;

use super::whnf;
use crate::api::Folders;
use crate::environment::Environment;
use crate::fault::{Fault, Result};
use crate::machine::Machine;
use crate::primitive::Literal;
use crate::term::{Binder, Recursive, Syntax, Term};
use crate::universe::{Polymorphism, Quality, Scope, Sort};
use crate::value::{Env, Kind};

fn int(value: u64) -> Term {
    Term::new(Syntax::Literal(Literal::Int(value)))
}

fn variable(index: u32) -> Term {
    Term::new(Syntax::Variable(index))
}

/// The evaluator looks at no type.
fn any_type() -> Term {
    Term::new(Syntax::Sort(Sort::small(Quality::Type)))
}

fn function(body: Term) -> Term {
    Term::new(Syntax::Function(Binder { mark: Quality::Type, domain: any_type(), body }))
}

fn first_of(first: Term, second: Term) -> Term {
    function(function(variable(1))).apply(vec![first, second])
}

/// `leaf` under `pair`, 40 times over.
fn doubled(leaf: Term, pair: impl Fn(Term, Term) -> Term) -> Term {
    (0..40).fold(leaf, |half, _| {
        half.is_shared.set(true);
        pair(half.clone(), half)
    })
}

fn number(term: &Term, fuel: u64) -> Result<u64> {
    let environment = Environment::new(Folders::default());
    environment.fuel.set(fuel);
    let universes = Scope::new(&environment.libraries.hierarchy(&[])?, &Polymorphism::default())?;
    let machine = Machine::new(&environment, universes);
    match whnf(&machine, &machine.delay(term, &Env::default()))?.kind {
        Kind::Literal(Literal::Int(value)) => Ok(value),
        _ => panic!("the value is no integer"),
    }
}

#[test]
fn a_closed_term_is_computed_once_however_often_it_is_shared() {
    assert_eq!(number(&doubled(int(7), first_of), 100_000), Ok(7));
}

#[test]
fn an_open_term_is_compiled_once_however_often_it_is_shared() {
    // It goes wrong before it would run its 2^40 leaves, but only after they have been compiled.
    let body = doubled(variable(0), |left, right| int(0).apply(vec![int(0)]).apply(vec![left, right]));
    let fault = number(&function(body).apply(vec![int(7)]), 100_000).unwrap_err();
    assert!(matches!(*fault, Fault::IllTyped { .. }), "{fault}");
}

#[test]
fn a_deep_term_needs_no_deep_stack() {
    let identity = function(variable(0));
    let body = (0..300_000).fold(variable(0), |inner, _| identity.clone().apply(vec![inner]));
    assert_eq!(number(&function(body).apply(vec![int(7)]), u64::MAX), Ok(7));
}

#[test]
fn a_closure_captures_variables_from_far_out() {
    let lets = (0..200).rev().fold(function(variable(200)), |body, value| {
        Term::new(Syntax::Let { ty: any_type(), value: int(value + 1), body })
    });
    assert_eq!(number(&lets.apply(vec![int(0)]), 100_000), Ok(1));
}

#[test]
fn an_endless_loop_runs_out_of_fuel() {
    let half = function(variable(0).apply(vec![variable(0)]));
    let fault = number(&half.clone().apply(vec![half]), 1_000_000).unwrap_err();
    assert!(matches!(*fault, Fault::Limit(_)), "{fault}");
}

#[test]
fn an_ill_typed_term_is_a_fault() {
    let fix = |which| {
        let only = Recursive { mark: Quality::Type, decreasing: 0, ty: any_type(), body: function(int(0)) };
        Term::new(Syntax::Fix([only].into(), which))
    };
    let terms = [
        int(1).apply(vec![int(2)]),
        any_type().apply(vec![int(2)]),
        function(int(1)).apply(vec![int(2), int(3)]),
        function(variable(1)).apply(vec![int(2)]),
        first_of(variable(u32::MAX), int(2)),
        fix(1).apply(vec![int(2)]),
    ];
    for (index, term) in terms.iter().enumerate() {
        let fault = number(term, 100_000).unwrap_err();
        assert!(matches!(*fault, Fault::IllTyped { .. }), "{index}: {fault}");
    }
}
