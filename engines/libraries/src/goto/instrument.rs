//! The changes that we make to a goto program before CBMC checks it.

use std::collections::{BTreeMap, BTreeSet};

use super::node::{Node, Text, readable};
use super::program::{Instruction, Kind, NO_TARGET, Program, Symbol};
use crate::places::Remark;

/// The class of the assertions that we add. Each is described by its number.
pub const PROBE: &str = "proofhouse_probe";
/// The one field of a source location that C leaves free, and that a trace repeats.
const TAG: &str = "java_bytecode_index";
/// The tag of a declaration. That of any other choice is the name of the function that makes it.
pub const CHOICE_OF_A_VARIABLE: &str = "-";

fn boolean(value: &str) -> Node {
    Node::leaf("constant").with("type", Node::leaf("bool")).with_text("value", value)
}

fn instruction(kind: Kind, condition: Node, location: Node) -> Instruction {
    let (jumps_to, labels) = Default::default();
    Instruction { kind, code: Node::leaf("nil"), condition, location, target: NO_TARGET, jumps_to, labels }
}

/// Puts what `before` gives ahead of each instruction, where jumps to that now lead.
fn insert(body: &mut Vec<Instruction>, mut before: impl FnMut(usize, &Instruction) -> Option<Instruction>) {
    for (at, mut old) in std::mem::take(body).into_iter().enumerate() {
        if let Some(mut new) = before(at, &old) {
            std::mem::swap(&mut new.target, &mut old.target);
            body.push(new);
        }
        body.push(old);
    }
}

/// Where the source's assertion begins that ends at `at`. `None` for `assert(0)`, which says that a place is not reached.
fn start_of_assertion(body: &[Instruction], at: usize) -> Option<usize> {
    let has_a_condition = |it: &Instruction| it.condition.operands().iter().any(|it| it.symbol().is_some());
    if has_a_condition(&body[at]) {
        return Some(at);
    }
    // If its condition has a call, `assert` is an expression that does nothing, and then a branch to `assert(0)`.
    let on_its_line = (0..at).rev().take_while(|it| body[*it].location.spot() == body[at].location.spot());
    let start = on_its_line.clone().find(|it| body[*it].kind == Kind::Other).or(on_its_line.last())?;
    body[start..at].iter().any(has_a_condition).then_some(start)
}

impl Program {
    /// Adds an assertion that fails wherever it is reached: before each of the harness's own, and at its end.
    /// An assertion narrows no path, so the others keep their meaning. Returns what each stands for.
    pub fn add_probes(&mut self) -> Vec<Remark> {
        let (entry, harness, mut probes) = (self.entry().map(String::from), self.harness(), Vec::new());
        for name in Vec::from_iter(self.reachable().into_iter().map(Text::from)) {
            let Some(body) = self.bodies.get_mut(&name) else { continue };
            let probed = |(at, Instruction { kind, location, .. }): (usize, &Instruction)| match kind {
                Kind::EndFunction if Some(&*name) == entry.as_deref() => {
                    Some((at, "the end of the harness".into()))
                }
                Kind::Assert if location.text("property_class") == "assertion" => {
                    let start =
                        start_of_assertion(body, at).filter(|_| Some(location.spot().path) == harness)?;
                    Some((start, readable(location.text("comment"))))
                }
                _ => None,
            };
            let mut texts = BTreeMap::from_iter(body.iter().enumerate().filter_map(probed));
            insert(body, |at, old| {
                let text = texts.remove(&at)?;
                let location = old.location.with_text("property_class", PROBE).with_text("function", &name);
                let location = location.with_text("comment", &probes.len().to_string());
                probes.push(Remark { spot: old.location.spot(), text });
                Some(instruction(Kind::Assert, boolean("false"), location))
            });
        }
        probes
    }

    /// Keeps each description to one line of CBMC's report, and tags the instructions that choose a value.
    pub fn label(&mut self) {
        for Instruction { kind, code, location, .. } in self.bodies.values_mut().flatten() {
            let mut operands = code.operands().into_iter();
            match kind {
                Kind::Assert => {
                    *location =
                        location.with_text("comment", &location.text("comment").replace(['\n', '\r'], " "))
                }
                Kind::Declare => *location = location.with_text(TAG, CHOICE_OF_A_VARIABLE),
                Kind::Assign => {
                    if let Some(any) = operands.find(|it| it.text("statement") == "nondet") {
                        *location = location.with_text(TAG, any.text("#identifier"));
                    }
                }
                _ => {}
            }
        }
    }

    /// Leaves out the runs that ask `malloc` for more than `most` bytes.
    pub fn bound_allocations(&mut self, most: u64) {
        let bound = |_, call: &Instruction| {
            let size = call.code.parts.get(2).filter(|_| call.callee() == Some("malloc"))?.parts.first()?;
            let most = Node::leaf("constant")
                .with("type", size.get("type")?.clone())
                .with_text("value", &format!("{most:X}"));
            let condition =
                Node::new("<=", vec![size.clone(), most], Vec::new()).with("type", Node::leaf("bool"));
            Some(instruction(Kind::Assume, condition, call.location.clone()))
        };
        self.bodies.values_mut().for_each(|body| insert(body, bound));
    }

    /// A call of one of these, which have no body, then gives any value and does nothing else.
    pub fn leave_unspecified(&mut self, functions: &BTreeSet<String>) {
        for call in self.bodies.values_mut().flatten() {
            let Some(name) = call.callee().filter(|name| functions.contains(*name)) else { continue };
            let result = &call.code.parts[0];
            let Some(r#type) = result.get("type") else {
                (call.kind, call.code) = (Kind::Skip, Node::leaf("nil"));
                continue;
            };
            let any = |r#type: Node| {
                Node::leaf("side_effect")
                    .with("type", r#type)
                    .with_text("statement", "nondet")
                    .with_text("#identifier", name)
            };
            // A `_Bool` has eight bits, of which only one may be set.
            let value = match &*r#type.id {
                "c_bool" => Node::new("typecast", vec![any(Node::leaf("bool"))], Vec::new())
                    .with("type", r#type.clone()),
                _ => any(r#type.clone()),
            };
            let assignment = Node::new("code", vec![result.clone(), value], call.code.named.clone());
            (call.kind, call.code) = (Kind::Assign, assignment.with_text("statement", "assign"));
        }
    }

    /// Lets other units call and replace the static functions that are `chosen`.
    pub fn expose(&mut self, chosen: impl Fn(&str) -> bool) {
        let functions = self.symbols.iter_mut().filter(|(name, symbol)| symbol.is_function() && chosen(name));
        functions.for_each(|(_, symbol)| symbol.flags &= !Symbol::FILE_LOCAL);
    }

    /// Leaves these to another unit, unless they are static here.
    pub fn remove_bodies(&mut self, functions: &BTreeSet<String>) {
        for (name, symbol) in &mut self.symbols {
            if functions.contains(&**name)
                && !symbol.is(Symbol::FILE_LOCAL)
                && self.bodies.remove(name).is_some()
            {
                symbol.value = Node::leaf("nil");
            }
        }
    }
}
