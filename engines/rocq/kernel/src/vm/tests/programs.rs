//! Writes random programs that are well typed, in the language of the rules' tests.

use std::fmt;

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

const DECLARATIONS: &str = "
    #[record] Inductive both (A B : Set) : Set := make (first : A) (again : A := first) (second : B).
    Inductive sum (p : nat) (q : nat := S p) : Set := none | some (x : nat) (total : nat := add q x) (b : bool).
    CoInductive stream : Set := next (head : nat) (tail : stream).
    Primitive float_add : float -> float -> float := float64_add.
    Primitive to_float : int -> float := float64_of_uint63.
    Primitive int_eqb : int -> int -> bool := int63_eq.
    Primitive length@{u} (A : Type@{u}) : array@{u} A -> int := array_length.
    Primitive default@{u} (A : Type@{u}) : array@{u} A -> A := array_default.
    Primitive copy@{u} (A : Type@{u}) : array@{u} A -> array@{u} A := array_copy.
    Primitive filled@{u} (A : Type@{u}) : int -> A -> array@{u} A := array_make.
    Definition same@{u} (A : Type@{u}) (x : A) : A := x.
    Axiom unknown : forall (A : Set), A.";

#[derive(Clone, PartialEq)]
enum Type {
    Nat,
    Bool,
    Int,
    Float,
    Sum,
    Stream,
    List(Box<Type>),
    Array(Box<Type>),
    Both(Box<Type>, Box<Type>),
    Function(Box<Type>, Box<Type>),
}

use Type::*;

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Nat => f.write_str("nat"),
            Bool => f.write_str("bool"),
            Int => f.write_str("int"),
            Float => f.write_str("float"),
            Sum => f.write_str("(sum 1)"),
            Stream => f.write_str("stream"),
            List(item) => write!(f, "(list {item})"),
            Array(item) => write!(f, "(array@{{Set}} {item})"),
            Both(first, second) => write!(f, "(both {first} {second})"),
            Function(from, to) => write!(f, "({from} -> {to})"),
        }
    }
}

fn function(from: &Type, to: &Type) -> Type {
    Function(from.clone().into(), to.clone().into())
}

pub struct Programs<'r> {
    random: &'r mut TestRng,
    /// The terms that can be used as they are: variables, constants, and recursive calls.
    scope: Vec<(String, Type)>,
    names: u32,
    /// Whether its computations may get stuck.
    is_open: bool,
}

impl<'r> Programs<'r> {
    /// Declares `main`, whose body starts with a let.
    pub fn next(random: &'r mut TestRng) -> String {
        let is_open = random.next_u32().is_multiple_of(2);
        let mut programs = Self { random, scope: Vec::new(), names: 0, is_open };
        let mut source = DECLARATIONS.to_owned();
        for name in ["helper", "other"] {
            let ty = programs.ty(2);
            source += &format!("\nDefinition {name} : {ty} := {}.", programs.term(&ty, 2));
            programs.scope.push((name.into(), ty));
        }
        let (outer, ty) = (programs.ty(1), programs.ty(2));
        let (value, body) = (programs.term(&outer, 2), programs.under(&[("outer", &outer)], &ty, 4));
        source + &format!("\nDefinition main : {ty} := let outer : {outer} := {value} in {body}.")
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn fresh<const N: usize>(&mut self) -> [String; N] {
        [(); N].map(|()| {
            self.names += 1;
            format!("v{}", self.names)
        })
    }

    fn ty(&mut self, depth: u32) -> Type {
        match self.below(if depth == 0 { 8 } else { 14 }) {
            0..3 => Nat,
            3 => Bool,
            4 => Int,
            5 => Float,
            6 => Sum,
            7 => Stream,
            8 => List(self.ty(depth - 1).into()),
            9 => Array(self.ty(depth - 1).into()),
            10 => Both(self.ty(depth - 1).into(), self.ty(depth - 1).into()),
            _ => function(&self.ty(depth - 1), &self.ty(depth - 1)),
        }
    }

    fn under(&mut self, bound: &[(&str, &Type)], ty: &Type, depth: u32) -> String {
        let outside = self.scope.len();
        self.scope.extend(bound.iter().map(|(name, ty)| (name.to_string(), (*ty).clone())));
        let term = self.term(ty, depth);
        self.scope.truncate(outside);
        term
    }

    fn term(&mut self, ty: &Type, depth: u32) -> String {
        let term = match (self.below(24), depth.checked_sub(1)) {
            (0, _) if self.is_open => Some(format!("unknown {ty}")),
            (..10, _) | (..20, None) => self.used(ty, depth),
            (..20, Some(depth)) => Some(self.taken_apart(ty, depth)),
            _ => None,
        };
        format!("({})", term.unwrap_or_else(|| self.built(ty, depth.saturating_sub(1))))
    }

    /// Something in scope, with the arguments that it needs to be of `ty`.
    fn used(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let with_arguments = |(head, own): &(String, Type)| {
            let (mut rest, mut arguments) = (own, Vec::new());
            while let Function(from, to) = rest
                && rest != ty
                && depth > 0
            {
                arguments.push((**from).clone());
                rest = to;
            }
            (rest == ty).then(|| (head.clone(), arguments))
        };
        let mut fitting = Vec::from_iter(self.scope.iter().filter_map(with_arguments));
        let chosen = (!fitting.is_empty()).then(|| self.below(fitting.len()))?;
        let (head, arguments) = fitting.swap_remove(chosen);
        Some(arguments.iter().fold(head, |call, ty| format!("{call} {}", self.term(ty, depth - 1))))
    }

    fn built(&mut self, ty: &Type, depth: u32) -> String {
        let ([x, y], is_compound) = (self.fresh(), depth > 0 && self.below(4) > 0);
        let mut part = |ty: &Type| self.term(ty, depth);
        match ty {
            Nat if is_compound => format!("add {} (S {})", part(&Nat), part(&Nat)),
            Nat => self.below(4).to_string(),
            Bool if is_compound => format!("int_eqb {} {}", part(&Int), part(&Int)),
            Bool => ["true", "false"][self.below(2)].into(),
            Int if is_compound => format!("int_add {} {}", part(&Int), part(&Int)),
            Int => format!("{}%int", self.below(3)),
            Float if is_compound => format!("float_add {} (to_float {})", part(&Float), part(&Int)),
            Float => format!("{}%float", self.below(3)),
            Sum if is_compound => format!("some 1 {} {}", part(&Nat), part(&Bool)),
            Sum => "none 1".into(),
            Stream => {
                let [head, step] = [(); 2].map(|()| self.under(&[(&y, &Nat)], &Nat, depth));
                format!("(cofix {x} ({y} : nat) : stream := next {head} ({x} {step})) {}", self.below(3))
            }
            List(item) if is_compound => format!("cons {item} {} {}", part(item), part(ty)),
            List(item) => format!("nil {item}"),
            Array(item) if is_compound => match self.below(4) {
                0 => format!("filled@{{Set}} {item} {} {}", self.term(&Int, 0), self.term(item, depth)),
                1 => format!("copy@{{Set}} {item} {}", self.term(ty, depth)),
                _ => {
                    let [array, index, new] = [ty, &Int, item].map(|ty| self.term(ty, depth));
                    format!("set@{{Set}} {item} {array} {index} {new}")
                }
            },
            Array(item) => format!("items@{{Set}} {item} {} [{}, {}]", part(item), part(item), part(item)),
            Both(first, second) => format!("make {first} {second} {} {}", part(first), part(second)),
            Function(from, to) => match (&**from, &**to) {
                (Nat, Nat) if !is_compound => "S".into(),
                (Int, Int) if !is_compound => "int_add 1%int".into(),
                _ => format!("fun ({x} : {from}) => {}", self.under(&[(&x, from)], to, depth)),
            },
        }
    }

    fn taken_apart(&mut self, ty: &Type, depth: u32) -> String {
        let ([x, y, z], some, more) = (self.fresh(), self.ty(1), self.ty(0));
        let (list, array) = (List(some.clone().into()), Array(ty.clone().into()));
        let choice = self.below(18);
        let mut part = |bound: &[(&str, &Type)], ty: &Type| self.under(bound, ty, depth);
        match choice {
            0 => format!("let {x} : {some} := {} in {}", part(&[], &some), part(&[(&x, &some)], ty)),
            1 => format!("{} {}", part(&[], &function(&some, ty)), part(&[], &some)),
            2 => {
                let head = part(&[], &function(&some, &function(&more, ty)));
                format!("{head} {} {}", part(&[], &some), part(&[], &more))
            }
            3 => {
                let (body, shared) = (part(&[(&x, &some), (&y, &some)], ty), part(&[], &some));
                format!("(fun ({x} {y} : {some}) => {body}) {shared} {shared}")
            }
            4 => format!(
                "match {} return {ty} with true => {} | false => {} end",
                part(&[], &Bool),
                part(&[], ty),
                part(&[], ty)
            ),
            5 => {
                let (on, empty, rest) =
                    (part(&[], &list), part(&[], ty), part(&[(&x, &some), (&y, &list)], ty));
                format!(
                    "match {on} in list {some} return {ty} with nil => {empty} | cons {x} {y} => {rest} end"
                )
            }
            6 => {
                let (on, none, some) =
                    (part(&[], &Sum), part(&[], ty), part(&[(&x, &Nat), (&y, &Nat), (&z, &Bool)], ty));
                format!(
                    "match {on} in sum 1 return {ty} with none => {none} | some {x} {y} {z} => {some} end"
                )
            }
            7 => format!(
                "match {} return {ty} with next {x} {y} => {} end",
                part(&[], &Stream),
                part(&[(&x, &Nat), (&y, &Stream)], ty)
            ),
            8 => format!("{}.(first)", part(&[], &Both(ty.clone().into(), more.into()))),
            9 => format!("{}.(second)", part(&[], &Both(more.into(), ty.clone().into()))),
            10 => format!("get@{{Set}} {ty} {} {}", part(&[], &array), part(&[], &Int)),
            11 if *ty == Int => format!("length@{{Set}} {some} {}", part(&[], &Array(some.clone().into()))),
            11 => format!("default@{{Set}} {ty} {}", part(&[], &array)),
            12 => format!("same@{{Set}} {ty} ({} : {ty})", part(&[], ty)),
            _ => self.recursion(ty, &more, depth),
        }
    }

    /// A fixpoint on a number, in each of the forms that are compiled apart.
    fn recursion(&mut self, ty: &Type, carried: &Type, depth: u32) -> String {
        let [own, sibling, kept, n, p, x] = self.fresh();
        let mut body = |callee: &str| {
            let bound = [(&*kept, carried), (&n, &Nat)];
            let call = format!("({callee} {} {p})", self.under(&bound, carried, 1));
            let (zero, step) = (
                self.under(&bound, ty, depth),
                self.under(&[bound[0], (&p, &Nat), (&call, ty), (&call, ty)], ty, depth),
            );
            format!("match {n} return {ty} with O => {zero} | S {p} => {step} end")
        };
        let (plain, mutual) = (body(&own), body(&sibling));
        let signature = format!("({kept} : {carried}) ({n} : nat) {{struct {n}}} : {ty}");
        let fixpoint = match self.below(4) {
            0 => format!("fix {own} {signature} := {plain}"),
            1 => format!("fix {own} {signature} := let {x} : nat := {n} in {plain}"),
            2 => format!(
                "fix {own} ({kept} : {carried}) {{struct 1}} : nat -> {ty} := let {x} : nat := 0 in fun ({n} : nat) => {plain}"
            ),
            _ => format!(
                "fix {own} {signature} := {mutual} with {sibling} {signature} := {plain} for {sibling}"
            ),
        };
        format!("({fixpoint}) {} {}", self.term(carried, depth), self.term(&Nat, 1))
    }
}
