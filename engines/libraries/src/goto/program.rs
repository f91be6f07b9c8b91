//! A goto program's symbols and instructions.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::reached;
use strum::FromRepr;

use super::node::{Node, Text};
use crate::exchange::Called;
use crate::places::Spot;

/// The function that CBMC makes to call the harness.
pub const START: &str = "__CPROVER__start";
/// In place of a label.
pub const NO_TARGET: u64 = u32::MAX as u64;

#[derive(Clone, Default)]
pub struct Program {
    pub(super) symbols: BTreeMap<Text, Symbol>,
    pub(super) bodies: BTreeMap<Text, Vec<Instruction>>,
}

#[derive(Clone)]
pub struct Symbol {
    pub r#type: Node,
    pub value: Node,
    pub location: Node,
    /// Its module, base name, language and name for people.
    pub names: [Text; 4],
    pub flags: u64,
}

impl Symbol {
    pub const EXTERN: u64 = 1 << 1;
    pub const FILE_LOCAL: u64 = 1 << 2;
    pub const TYPE: u64 = 1 << 15;

    pub fn is(&self, flag: u64) -> bool {
        self.flags & flag != 0
    }

    pub fn is_function(&self) -> bool {
        *self.r#type.id == *"code" && !self.is(Self::TYPE)
    }
}

/// In the order of their numbers.
#[derive(Clone, Copy, PartialEq, FromRepr)]
pub enum Kind {
    Goto = 1,
    Assume,
    Assert,
    Other,
    Skip,
    StartThread,
    EndThread,
    Location,
    EndFunction,
    AtomicBegin,
    AtomicEnd,
    SetReturnValue,
    Assign,
    Declare,
    Dead,
    Call,
}

#[derive(Clone)]
pub struct Instruction {
    pub kind: Kind,
    pub code: Node,
    pub condition: Node,
    pub location: Node,
    /// The number by which jumps name it.
    pub target: u64,
    pub jumps_to: Vec<u64>,
    pub labels: Vec<Text>,
}

impl Instruction {
    /// Of a call by name.
    pub fn callee(&self) -> Option<&str> {
        self.code.parts.get(1).filter(|_| self.kind == Kind::Call)?.symbol()
    }
}

impl Program {
    /// The function that begins the proof.
    pub fn entry(&self) -> Option<&str> {
        self.bodies.get(START)?.iter().filter_map(Instruction::callee).find(|callee| {
            self.symbols.get(*callee).is_some_and(|symbol| {
                let is_implicit =
                    symbol.r#type.get("return_type").is_some_and(|it| it.id.ends_with("structor"));
                !is_implicit && *callee != "__CPROVER_initialize"
            })
        })
    }

    /// The file that defines it.
    pub fn harness(&self) -> Option<String> {
        Some(self.symbols.get(self.entry()?)?.location.spot().path)
    }

    /// The functions that the start can come to, with a body or not.
    pub(super) fn reachable(&self) -> BTreeSet<&str> {
        reached([START], |name| self.functions_named_in(name))
    }

    fn functions_named_in(&self, function: &str) -> Vec<&str> {
        let body = self.bodies.get(function).into_iter().flatten();
        let names =
            body.flat_map(|it| [&it.code, &it.condition]).flat_map(Node::operands).filter_map(Node::symbol);
        names.filter(|name| self.symbols.get(*name).is_some_and(Symbol::is_function)).collect()
    }

    /// Those that the start can come to, if they have a body or are `unspecified`.
    pub fn functions(&self, unspecified: &BTreeSet<String>) -> Vec<Called> {
        let path_of = |name: &str| {
            self.symbols
                .get(name)
                .filter(|_| self.bodies.contains_key(name))
                .map(|it| it.location.spot().path)
        };
        let mut callers: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for caller in self.reachable() {
            for callee in self.functions_named_in(caller) {
                callers.entry(callee).or_default().extend(path_of(caller));
            }
        }
        let all =
            callers.into_iter().map(|(name, from)| Called { name: name.into(), path: path_of(name), from });
        all.filter(|called| called.path.is_some() || unspecified.contains(&called.name)).collect()
    }

    /// Each check that a pragma turns off, with the functions where it does.
    pub fn disabled_checks(&self) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut disabled: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for instruction in self.reachable().into_iter().filter_map(|name| self.bodies.get(name)).flatten() {
            let is_the_repositorys = |_: &&str| !instruction.location.spot().path.starts_with(['/', '<']);
            let function = instruction.location.text("function");
            for check in instruction.location.disabled_checks() {
                disabled.entry(check).or_default().extend(Some(function).filter(is_the_repositorys));
            }
        }
        disabled.retain(|_, functions| !functions.is_empty());
        disabled
    }

    /// The first that the start can come to, if it is more than a barrier to the compiler.
    pub fn assembly(&self) -> Option<Spot> {
        let mut instructions =
            self.reachable().into_iter().filter_map(|name| self.bodies.get(name)).flatten();
        let has_text = |code: &Node| code.parts.first().is_some_and(|text| !text.text("value").is_empty());
        instructions
            .find(|it| it.code.text("statement") == "asm" && has_text(&it.code))
            .map(|it| it.location.spot())
    }

    /// Those with a body that other units can call.
    pub fn exported(&self) -> impl Iterator<Item = &str> {
        let is_shared = |name: &&Text| self.symbols.get(*name).is_some_and(|it| !it.is(Symbol::FILE_LOCAL));
        self.bodies.keys().filter(is_shared).map(|name| &**name)
    }
}
