//! Which of a catalog's assumptions are left open, and which are granted. A compiled file does not tell them apart.
//!
//! One that we cannot place is neither: it must stay as it is, and nothing may rest on it.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::reached;
use proofhouse_kernel::Name;
use serde::{Deserialize, Serialize};

use super::outline::{APPLIED, Item, Outline, RESULT, label_of, words};
use super::roles::{BlockKind, Role};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Assumptions {
    libraries: BTreeMap<String, Library>,
    /// Labels from functors and module types, which turn up wherever those are applied or included.
    /// An open one comes with the names of the modules around it.
    open_labels: BTreeMap<String, BTreeSet<String>>,
    assumed_labels: BTreeSet<String>,
    instances: Vec<Instance>,
}

/// A command that makes a module of others, or includes them.
#[derive(Clone, Serialize, Deserialize)]
struct Instance {
    library: String,
    /// What the paths of its fields start with.
    prefix: String,
    /// Its own, and those of the modules around it.
    names: BTreeSet<String>,
    sources: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Library {
    grants: bool,
    open: BTreeSet<String>,
    /// A module that is assumed as a whole has a final dot.
    assumed: BTreeSet<String>,
}

impl Assumptions {
    /// `grants` is whether a solution may rest on what this library assumes.
    pub fn add(&mut self, library: &str, outline: &Outline, grants: bool) {
        let mut own = Library { grants, ..Library::default() };
        let around = |item: &Item| Vec::from_iter(outline.around(item.block).map(|block| block.name.clone()));
        for opening in outline.openings() {
            if opening.path != opening.name {
                self.open_labels
                    .entry(label_of(&opening.path).into())
                    .or_default()
                    .extend(around(&outline.items[opening.item]));
            }
            own.open.insert(opening.path);
        }
        for item in &outline.items {
            let end = match item.role {
                Role::Assumes(false) if outline.is_within(item, |kind| *kind == BlockKind::Section) => {
                    continue;
                }
                Role::Assumes(_) => "",
                Role::AssumesAModule => ".",
                Role::Instantiates => {
                    let prefix = outline.compiled(
                        item.block,
                        &String::from_iter(item.labels.iter().map(|it| format!("{it}."))),
                    );
                    let names = around(item).into_iter().chain(item.labels.clone()).collect();
                    let text = &outline.text[item.span.clone()];
                    let sources = words(text);
                    self.instances.push(Instance {
                        library: library.into(),
                        prefix,
                        names,
                        sources: sources.map(Into::into).collect(),
                    });
                    continue;
                }
                _ => continue,
            };
            if outline.is_within(item, |kind| matches!(kind, BlockKind::Functor(_) | BlockKind::ModuleType)) {
                self.assumed_labels.extend(item.labels.iter().filter(|_| grants).cloned());
            }
            own.assumed.extend(item.labels.iter().map(|label| outline.compiled(item.block, label) + end));
        }
        if !own.open.is_empty() || !own.assumed.is_empty() || grants {
            self.libraries.insert(library.into(), own);
        }
    }

    pub fn is_open(&self, name: &Name) -> bool {
        self.libraries.get(&name.library).is_some_and(|library| library.open.contains(&name.path))
            || !self.is_assumed_by_name(name)
                && (self.comes_from_an_opening(name) || self.is_named_by_rocq(name))
    }

    /// An admitted instance with no name, an obligation, or a proof of termination.
    fn is_named_by_rocq(&self, Name { path, .. }: &Name) -> bool {
        let stem = path.trim_end_matches(|c: char| c.is_ascii_digit());
        ["_instance_", "_obligation_", "_terminate"].iter().any(|ending| stem.ends_with(ending))
            && !self.assumed_labels.contains(label_of(path))
    }

    fn comes_from_an_opening(&self, Name { library, path }: &Name) -> bool {
        let Some(holders) = self.open_labels.get(label_of(path)) else { return false };
        let made_of = |module| self.instances.iter().filter(move |it| it.sources.contains::<String>(module));
        let carriers = reached(holders, |module| made_of(module).flat_map(|it| &it.names));
        carriers
            .into_iter()
            .flat_map(made_of)
            .any(|it| it.library == *library && path.starts_with(&it.prefix))
    }

    /// What a functor assumes is granted only to the statements within it.
    pub fn is_granted(&self, name: &Name, statement: &Name) -> bool {
        let label = label_of(&name.path);
        let application = name.path.rfind(&format!("{APPLIED}.")).map(|at| &name.path[..=at + APPLIED.len()]);
        application.is_none_or(|it| name.library == statement.library && statement.path.starts_with(it))
            && self.libraries.get(&name.library).is_some_and(|library| library.grants)
            && !self.is_open(name)
            && (self.is_assumed_by_name(name)
                || self.assumed_labels.contains(label) && !self.open_labels.contains_key(label))
    }

    fn is_assumed_by_name(&self, Name { library, path }: &Name) -> bool {
        let mut names = path.match_indices('.').map(|(dot, _)| &path[..=dot]).chain([&**path]);
        is_in_an_argument(path)
            || self.libraries.get(library).is_some_and(|own| names.any(|name| own.assumed.contains(name)))
    }
}

pub fn is_in_an_argument(path: &str) -> bool {
    path.rsplit_once(&format!("{APPLIED}.")).is_some_and(|(_, rest)| !rest.starts_with(RESULT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_admitted_is_never_granted() {
        let text =
            "Parameters (a b : T) (c : U d). Section S. Hypothesis e : P. Axiom f : P. End S. Variable g : T.
            Module Type I. Axiom law : P. Axiom other : P. End I. Declare Module D : I. Lemma l : P. Admitted.
            Module F (X : I) <: I. Lemma law : P. Admitted. End F. Module G := F D. Instance : C. Admitted.";
        let mut assumptions = Assumptions::default();
        assumptions.add("L", &Outline::of(text.as_bytes()), true);
        assumptions.add("M", &Outline::of(b"Axiom a : P."), false);
        let name = |library: &str, path: &str| Name { library: library.into(), path: path.into() };
        let standing = |path: &str, statement: &str| {
            (
                assumptions.is_open(&name("L", path)),
                assumptions.is_granted(&name("L", path), &name("L", statement)),
            )
        };
        for path in ["a", "b", "c", "f", "g", "D.law", "Included.other"] {
            assert_eq!(standing(path, "l"), (false, true), "{path}");
        }
        for path in ["l", "G.law", "C_instance_0", "F'applied.Result'.law"] {
            assert_eq!(standing(path, "F'applied.Result'.law"), (true, false), "{path}");
        }
        for path in ["d", "e", "Unrelated.law", "F'applied.X.law"] {
            assert_eq!(standing(path, "l"), (false, false), "{path}");
        }
        assert_eq!(standing("F'applied.X.law", "F'applied.Result'.law"), (false, true));
        assert!(!assumptions.is_granted(&name("M", "a"), &name("L", "l")));
    }
}
