//! The language that tests write exports in. It is Rocq's with nothing implicit, and with these changes:
//!
//! | | |
//! |---|---|
//! | `Library catalog A.B.` | Starts an `image`, `catalog` or `submitted` library |
//! | `Require A B.` | It loads only these, and not all those before it |
//! | `(x : [SProp] P)`, `return [s] P`, `r.(field [s])` | A mark. It is `Type` if left out |
//! | `Type@{s; u+1, v}`, `f@{s; u v}` | A level or sort that is not bound is global. `Type` is `Type@{top}` |
//! | `Inductive vec (A : Set) [(n : nat)] : Set := nil [0]` | Indices are in brackets |
//! | `match v as x in vec A [n] return P with ... end` | `P` is the enclosing function's result if left out |
//! | `Theorem t@{u} : P := @{w \| u < w} proof.` | An opaque constant, with private levels |
//! | `#[hidden, seal 1 by, unchecked 4, template top, cumulative covariant, record, private]` | The rest |
//! | `5%int`, `-0%float`, `abc%string`, `items@{u} A default [a, b]` | Literals |
//! | `iterate 40 t := 0 in add t t` | Puts each result in for `t` again, shared, and with no shift |
//! | `node [0, 7]` | A node with exactly these numbers |

use std::rc::Rc;

pub type Term = Rc<Node>;

pub enum Node {
    Name(String, Instance),
    /// Its quality, and the levels with their increments.
    Sort(String, Vec<(String, u64)>),
    Cast {
        term: Term,
        to: Term,
        is_compiled: bool,
    },
    Product(Vec<Binder>, Term),
    Function(Vec<Binder>, Term),
    Apply(Term, Vec<Term>),
    Match(Match),
    Recursion {
        is_cofix: bool,
        which: usize,
        functions: Vec<Recursive>,
    },
    Project {
        record: Term,
        field: String,
        mark: String,
    },
    Int(u64),
    Float(f64),
    String(String),
    Array {
        level: String,
        ty: Term,
        default: Term,
        items: Vec<Term>,
    },
    Iterate {
        count: u64,
        name: String,
        first: Term,
        next: Term,
    },
    Raw(Vec<u64>),
}

#[derive(Clone, Default)]
pub struct Instance {
    pub sorts: Vec<String>,
    pub levels: Vec<String>,
}

/// Two levels or two sorts, with the sign between them.
pub type Constraint = [String; 3];

#[derive(Default)]
pub struct Context {
    pub bound: Instance,
    pub constraints: Vec<Constraint>,
}

#[derive(Clone)]
pub struct Marked {
    pub mark: String,
    pub ty: Term,
}

/// A let, if it has a value.
#[derive(Clone)]
pub struct Binder {
    pub name: String,
    pub of: Marked,
    pub value: Option<Term>,
}

pub struct Match {
    /// The type, or one of its constructors.
    pub on: String,
    pub instance: Instance,
    pub parameters: Vec<Term>,
    pub mark: String,
    pub motive: Clause,
    pub scrutinee: Term,
    pub branches: Vec<Clause>,
}

pub struct Clause {
    pub binders: Vec<String>,
    pub body: Term,
}

pub struct Recursive {
    pub name: String,
    pub decreasing: usize,
    pub of: Marked,
    pub body: Term,
}

pub struct Library {
    pub origin: String,
    pub name: String,
    pub requires: Option<Vec<String>>,
    pub constraints: Vec<Constraint>,
    pub declarations: Vec<Declaration>,
    pub aliases: Vec<(String, String)>,
}

pub struct Declaration {
    pub name: String,
    /// Each is a word with its arguments.
    pub attributes: Vec<Vec<String>>,
    pub context: Context,
    pub kind: Declared,
}

pub enum Declared {
    Constant(Marked, Definition),
    Block { is_coinductive: bool, parameters: Vec<Binder>, types: Vec<Inductive> },
    Unsupported,
}

pub enum Definition {
    Assumed,
    Transparent(Term),
    Opaque(Context, Term),
    Primitive(String),
}

pub struct Inductive {
    pub name: String,
    pub indices: Vec<Binder>,
    pub sort: Term,
    pub constructors: Vec<Constructor>,
}

pub struct Constructor {
    pub name: String,
    pub fields: Vec<Binder>,
    pub indices: Vec<Term>,
}

impl Declaration {
    pub fn attribute(&self, name: &str) -> Option<&[String]> {
        self.attributes.iter().find(|words| words[0] == name).map(|words| &words[1..])
    }
}
