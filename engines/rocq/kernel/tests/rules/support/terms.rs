//! Writes the terms of one declaration into its table of nodes.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::code::{Code, bytes, list, nat, raw, subterm};
use super::names::{Role, Symbols, Tables};
use super::syntax::{Binder, Clause, Context, Instance, Match, Node, Recursive, Term};

/// The kernel takes other paths for a node that has several parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// As the exporter does.
    EqualSubterms,
    OnlyIterations,
}

pub struct Terms<'a> {
    symbols: &'a Symbols,
    pub tables: &'a mut Tables,
    sharing: Sharing,
    bound: Instance,
    pub variables: Vec<String>,
    /// The latest node of each `iterate`.
    iterated: FxHashMap<String, usize>,
    pub uses: IndexSet<usize>,
    indices: FxHashMap<Code, usize>,
    count: usize,
    unwritten: Vec<Code>,
}

impl<'a> Terms<'a> {
    pub fn new(symbols: &'a Symbols, tables: &'a mut Tables, sharing: Sharing) -> Self {
        let (bound, variables, iterated, uses, indices, count, unwritten) = Default::default();
        Self { symbols, tables, sharing, bound, variables, iterated, uses, indices, count, unwritten }
    }

    /// Binds its sorts and levels for all that follows.
    pub fn context(&mut self, Context { bound, constraints }: &Context) -> Code {
        self.bound.sorts.extend_from_slice(&bound.sorts);
        self.bound.levels.extend_from_slice(&bound.levels);
        nat(bound.sorts.len()) + nat(bound.levels.len()) + self.tables.constraints(constraints, &self.bound)
    }

    pub fn quality(&mut self, name: &str) -> Code {
        self.tables.quality(name, &self.bound)
    }

    pub fn used(&mut self, name: &str) -> Code {
        nat(self.uses.insert_full(self.tables.reference(self.symbols.get(name))).0)
    }

    pub fn root(&mut self, term: &Term) -> Code {
        nat(self.index(term))
    }

    /// Those that were added since the last call.
    pub fn nodes(&mut self) -> Code {
        list(std::mem::take(&mut self.unwritten))
    }

    pub fn sort(&mut self, sort: &Node) -> Code {
        let Node::Sort(quality, parts) = sort else { panic!("expected a sort") };
        let parts =
            list(parts.iter().map(|(level, more)| self.tables.level(level, &self.bound) + nat(*more)));
        self.quality(quality) + if quality.ends_with("Prop") { Code::default() } else { parts }
    }

    fn add(&mut self, node: Code) -> usize {
        let index = match self.sharing {
            Sharing::EqualSubterms => *self.indices.entry(node.clone()).or_insert(self.count),
            Sharing::OnlyIterations => self.count,
        };
        if index == self.count {
            self.unwritten.push(node.at(index));
            self.count += 1;
        }
        index
    }

    fn term(&mut self, term: &Term) -> Code {
        subterm(self.index(term))
    }

    fn terms(&mut self, terms: &[Term]) -> Code {
        list(terms.iter().map(|term| self.term(term)))
    }

    fn under<T>(&mut self, names: &[String], write: impl FnOnce(&mut Self) -> T) -> T {
        self.variables.extend_from_slice(names);
        let written = write(self);
        self.variables.truncate(self.variables.len() - names.len());
        written
    }

    fn index(&mut self, term: &Term) -> usize {
        let node = match &**term {
            Node::Name(name, _) if self.iterated.contains_key(name) => return self.iterated[name],
            Node::Name(name, instance) => self.name(name, instance),
            Node::Sort(..) => nat(1) + self.sort(term),
            Node::Cast { term, to, is_compiled } => {
                nat(2) + self.term(term) + self.term(to) + nat(*is_compiled)
            }
            Node::Product(binders, body) => return self.bind(3, binders, body),
            Node::Function(binders, body) => return self.bind(4, binders, body),
            Node::Apply(head, arguments) => nat(6) + self.term(head) + self.terms(arguments),
            Node::Match(it) => nat(10) + self.matching(it),
            Node::Recursion { is_cofix, which, functions } => {
                nat(if *is_cofix { 12 } else { 11 }) + nat(*which) + self.functions(functions, *is_cofix)
            }
            Node::Project { record, field, mark } => {
                let field = format!(".{field}");
                let Role::Field(ty, position) = self.symbols.get(&field).role else { unreachable!() };
                nat(13) + self.used(&field) + nat(ty) + nat(position) + self.quality(mark) + self.term(record)
            }
            Node::Int(value) => nat(14) + nat(*value),
            Node::Float(value) => nat(15) + raw(&value.to_le_bytes()),
            Node::String(text) => nat(16) + bytes(text),
            Node::Array { level, ty, default, items } => {
                let level = self.tables.level(level, &self.bound);
                nat(17) + level + self.term(ty) + self.term(default) + self.terms(items)
            }
            Node::Iterate { count, name, first, next } => {
                let last = (0..*count).fold(self.index(first), |latest, _| {
                    self.iterated.insert(name.clone(), latest);
                    self.index(next)
                });
                self.iterated.remove(name);
                return last;
            }
            Node::Raw(numbers) => numbers.iter().fold(Code::default(), |code, number| code + nat(*number)),
        };
        self.add(node)
    }

    fn name(&mut self, name: &str, instance: &Instance) -> Code {
        if let Some(index) = self.variables.iter().rev().position(|it| it == name) {
            return nat(0) + nat(index);
        }
        let head = match self.symbols.get(name).role {
            Role::Type(ty) => nat(8) + self.used(name) + nat(ty),
            Role::Constructor(ty, index) => nat(9) + self.used(name) + nat(ty) + nat(index),
            _ => nat(7) + self.used(name),
        };
        head + self.instance(instance)
    }

    fn instance(&mut self, Instance { sorts, levels }: &Instance) -> Code {
        list(sorts.iter().map(|sort| self.quality(sort)))
            + list(levels.iter().map(|level| self.tables.level(level, &self.bound)))
    }

    fn bind(&mut self, tag: u8, binders: &[Binder], body: &Term) -> usize {
        let Some((Binder { name, of, value }, rest)) = binders.split_first() else { return self.index(body) };
        let head = match value {
            Some(value) => nat(5) + self.term(&of.ty) + self.term(value),
            None => nat(tag) + self.quality(&of.mark) + self.term(&of.ty),
        };
        let body = self.under(std::slice::from_ref(name), |this| this.bind(tag, rest, body));
        self.add(head + subterm(body))
    }

    fn clause(&mut self, Clause { binders, body }: &Clause) -> Code {
        nat(binders.len()) + self.under(binders, |this| this.term(body))
    }

    fn matching(&mut self, it: &Match) -> Code {
        let ty = match self.symbols.get(&it.on).role {
            Role::Type(ty) | Role::Constructor(ty, _) => ty,
            _ => 0,
        };
        let on = self.used(&it.on) + nat(ty) + self.instance(&it.instance) + self.terms(&it.parameters);
        let head = on + self.quality(&it.mark) + self.clause(&it.motive) + self.term(&it.scrutinee);
        head + list(it.branches.iter().map(|branch| self.clause(branch)))
    }

    fn functions(&mut self, functions: &[Recursive], is_cofix: bool) -> Code {
        let names = Vec::from_iter(functions.iter().map(|it| it.name.clone()));
        list(functions.iter().map(|it| {
            let decreasing = if is_cofix { Code::default() } else { nat(it.decreasing) };
            let head = self.quality(&it.of.mark) + decreasing + self.term(&it.of.ty);
            head + self.under(&names, |this| this.term(&it.body))
        }))
    }
}
