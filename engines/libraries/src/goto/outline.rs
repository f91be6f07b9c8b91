//! From a unit's goto program to its outline.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use proofhouse_core::Digest;

use super::conduct::conduct;
use super::node::{Digests, Node};
use super::program::{Instruction, Program, Symbol};
use crate::exchange::{Outline, Outlined};

const NAMING: [&str; 4] = ["symbol", "struct_tag", "union_tag", "c_enum_tag"];
/// The symbols of all contracts start so, as if they were its local variables.
const CONTRACTS: &str = "contract";

impl Program {
    pub fn outline(&self) -> Outline {
        let mut members: BTreeMap<&str, Vec<(&str, &Symbol)>> = BTreeMap::new();
        for (name, symbol) in &self.symbols {
            members.entry(self.owner(name)).or_default().push((name, symbol));
        }
        let mut contents = Digests::new(|name| !matches!(name, "line" | "column" | "working_directory"));
        let mut signatures = Digests::new(|name| !name.starts_with('#'));
        let mut outline = Outline { symbols: BTreeMap::new(), roots: [CONTRACTS.into()].into() };
        for (name, members) in members {
            let (symbol, body) = (members[0].1, self.bodies.get(name).map_or(&[][..], Vec::as_slice));
            let declared = members.iter().flat_map(|(_, it)| [&it.r#type, &it.value, &it.location]);
            let nodes = Vec::from_iter(
                declared.clone().chain(body.iter().flat_map(|it| [&it.code, &it.condition, &it.location])),
            );
            let digest = Digest::of_json(&(
                Vec::from_iter(members.iter().map(|(name, symbol)| (name, symbol.flags))),
                Vec::from_iter(body.iter().map(|it| {
                    (it.kind as u8, it.target, &it.jumps_to, Vec::from_iter(it.labels.iter().map(|it| &**it)))
                })),
                Vec::from_iter(nodes.iter().map(|node| contents.of(node))),
            ));
            let is_linked = !symbol.is(Symbol::FILE_LOCAL) && !symbol.is(Symbol::TYPE);
            let outlined = Outlined {
                digest,
                spot: symbol.location.spot(),
                is_defined: if symbol.is_function() {
                    !body.is_empty()
                } else {
                    !symbol.is(Symbol::EXTERN) || *symbol.value.id != *"nil"
                },
                signature: is_linked.then(|| signatures.of(&symbol.r#type)),
                uses: self.named_in(nodes).into_iter().filter(|used| *used != name).map(Into::into).collect(),
                conduct: symbol.is_function().then(|| conduct(body)),
            };
            let as_values = self.named_in(declared.chain(body.iter().flat_map(values_of)));
            let is_function = |name: &&str| self.symbols.get(*name).is_some_and(Symbol::is_function);
            let runs_by_itself =
                symbol.r#type.get("return_type").is_some_and(|it| it.id.ends_with("structor"));
            let roots = as_values.into_iter().filter(is_function).chain(runs_by_itself.then_some(name));
            outline.roots.extend(roots.map(Into::into));
            outline.symbols.insert(name.into(), outlined);
        }
        outline
    }

    /// The function of a local name, and any other name itself.
    fn owner<'a>(&self, name: &'a str) -> &'a str {
        let outer = name.split_once("::").map(|(outer, _)| outer);
        outer.filter(|outer| *outer == CONTRACTS || self.symbols.contains_key(*outer)).unwrap_or(name)
    }

    /// The symbols of the whole unit that some nodes name.
    fn named_in<'a>(&self, nodes: impl IntoIterator<Item = &'a Node>) -> BTreeSet<&'a str> {
        let mut seen = HashSet::new();
        let all = nodes.into_iter().flat_map(|node| node.everything(&mut seen));
        let names = all.filter(|node| NAMING.contains(&&*node.id)).map(|node| node.text("identifier"));
        names.filter(|name| self.owner(name) == *name).collect()
    }
}

/// All of an instruction but the name of the function that it calls.
fn values_of(instruction: &Instruction) -> Vec<&Node> {
    match (instruction.callee(), &instruction.code.parts[..]) {
        (Some(_), [result, _, arguments]) => vec![result, arguments],
        _ => vec![&instruction.code, &instruction.condition],
    }
}
