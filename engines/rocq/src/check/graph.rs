//! Which submitted file needs which, and how much work waits behind each.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use bytesize::ByteSize;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use proofhouse_core::Owner;
use proofhouse_core::step::Usage;
use proofhouse_core::{Diagnostic, Digest, Judgement, Position, Reason};

use super::failures::Failures;
use super::sources::SourceFile;
use super::statements::Statements;
use crate::source::{Ambiguous, Modules, Origin, SharedHeader, Visible};
use crate::spec::Problem;

/// For a file that was never timed: about what Rocq takes to start, and to get through a byte of stdpp.
const START_UP: Duration = Duration::from_millis(400);
const PER_BYTE: Duration = Duration::from_micros(80);

/// An index into [`Graph::files`].
pub type FileIndex = usize;

pub struct File {
    /// Among the submitted files.
    pub path: String,
    pub module: String,
    pub owner: Owner,
    pub source: Digest,
    pub needs: Vec<FileIndex>,
    pub needed_by: Vec<FileIndex>,
    pub needs_catalog: bool,
    pub header: SharedHeader<()>,
    pub switches_a_check_off: bool,
    /// The estimated time of its own compile.
    pub estimate: Duration,
    /// The estimated time of the longest chain of compiles that starts with this one.
    pub remaining: Duration,
    pub expected_memory: ByteSize,
}

pub struct Graph {
    pub files: Vec<File>,
    by_module: HashMap<String, FileIndex>,
}

impl Graph {
    /// An ambiguous or circular `Require` is recorded in `failures`.
    pub fn new(
        problem: &Problem,
        sources: Vec<SourceFile>,
        statements: &Statements,
        past: &HashMap<String, Usage>,
        failures: &mut Failures,
    ) -> Self {
        let mut reject = |file: &SourceFile, position, reason, message: String| {
            let diagnostic = Diagnostic::new(message).at(problem.submitted_path(&file.path), position);
            failures.record(&file.owner, Judgement::rejected(reason, diagnostic));
        };
        let names: Vec<&str> =
            sources.iter().map(|file| &file.module).chain(&statements.modules).map(String::as_str).collect();
        let modules = Modules::new(names.iter().copied());
        let theories = &problem.spec.theories;
        let shared = [&theories.common.name, &theories.harness.name, &theories.of_owner(&Owner::Library)]
            .map(|theory| format!("{theory}."));

        let mut graph = DiGraph::<bool, Position>::new();
        for _ in &sources {
            graph.add_node(false);
        }
        let mut headers = Vec::new();
        for (index, file) in sources.iter().enumerate() {
            let own = format!("{}.", theories.of_owner(&file.owner));
            let others = shared
                .iter()
                .filter(|prefix| **prefix != own)
                .map(|prefix| Visible { prefix, short_names: false });
            let visible: Vec<_> = others.chain([Visible { prefix: &own, short_names: true }]).collect();
            headers.push(file.header.shared(|require| {
                match modules.resolve(&file.requires[require], index, &visible) {
                    Ok(None) => Origin::Image,
                    Ok(Some(module)) if module >= sources.len() => Origin::Catalog(()),
                    _ => Origin::Submission,
                }
            }));
            let mut seen = BTreeSet::new();
            for require in &file.requires {
                match modules.resolve(require, index, &visible) {
                    Ok(Some(module)) if module >= sources.len() => graph[NodeIndex::new(index)] = true,
                    Ok(Some(module)) if seen.insert(module) => {
                        graph.add_edge(NodeIndex::new(index), NodeIndex::new(module), require.position);
                    }
                    Ok(_) => {}
                    Err(Ambiguous(first, second)) => {
                        let (name, first, second) = (&require.name, names[first], names[second]);
                        let message = format!(
                            "`Require {name}` could mean {first} or {second}; write more of its name"
                        );
                        reject(file, Some(require.position), Reason::BadSubmission, message);
                    }
                }
            }
        }

        // Each group comes after the groups that it needs.
        let groups = kosaraju_scc(&graph);
        for group in &groups {
            let first = group[0];
            if let Some(edge) = group.iter().find_map(|other| graph.find_edge(first, *other)) {
                let members: BTreeSet<_> =
                    group.iter().take(20).map(|node| sources[node.index()].path.as_str()).collect();
                let message = format!(
                    "these files require each other in a cycle: {}",
                    Vec::from_iter(members).join(", ")
                );
                reject(&sources[first.index()], Some(graph[edge]), Reason::CompileError, message);
            }
        }

        let mut files: Vec<_> = sources
            .into_iter()
            .zip(graph.node_indices())
            .map(|(source, node)| {
                let past = past.get(&source.path);
                let estimate =
                    past.map_or(START_UP + PER_BYTE * source.size as u32, |usage| usage.duration());
                File {
                    needs: graph.neighbors(node).map(NodeIndex::index).collect(),
                    needed_by: graph
                        .neighbors_directed(node, petgraph::Incoming)
                        .map(NodeIndex::index)
                        .collect(),
                    needs_catalog: graph[node],
                    header: std::mem::take(&mut headers[node.index()]),
                    switches_a_check_off: source.switches_a_check_off,
                    estimate,
                    remaining: estimate,
                    expected_memory: ByteSize(past.map_or(0, |usage| usage.peak_memory_bytes)),
                    path: source.path,
                    module: source.module,
                    owner: source.owner,
                    source: source.digest,
                }
            })
            .collect();
        for index in groups.iter().rev().map(|group| group[0].index()) {
            let after = files[index].needed_by.iter().map(|later| files[*later].remaining).max();
            files[index].remaining += after.unwrap_or_default();
        }
        let by_module = files.iter().enumerate().map(|(index, file)| (file.module.clone(), index)).collect();
        Self { files, by_module }
    }

    /// The library's files that an owner's files load, directly or not.
    pub fn library_of(&self, owner: &Owner) -> Vec<String> {
        let loaded = self.loaded_by(self.files.iter().filter(|file| file.owner == *owner));
        let loaded = loaded.into_iter().map(|index| &self.files[index]);
        loaded.filter(|file| file.owner == Owner::Library).map(|file| file.path.clone()).collect()
    }

    /// Tells whether `file` loads a module, directly or not. A forged export may ask that of any number.
    pub fn loads(&self, file: &File) -> impl Fn(&str) -> bool {
        let (direct, all) = (BTreeSet::from_iter(&file.needs), LazyCell::new(move || self.loaded_by([file])));
        move |module| {
            self.by_module.get(module).is_some_and(|index| direct.contains(index) || all.contains(index))
        }
    }

    fn loaded_by<'a>(&'a self, files: impl IntoIterator<Item = &'a File>) -> BTreeSet<FileIndex> {
        let (mut loaded, mut to_visit) = (BTreeSet::new(), Vec::from_iter(files));
        while let Some(file) = to_visit.pop() {
            to_visit.extend(
                file.needs.iter().filter(|need| loaded.insert(**need)).map(|need| &self.files[*need]),
            );
        }
        loaded
    }

    pub fn file_of(&self, module: &str) -> Option<&File> {
        self.by_module.get(module).map(|index| &self.files[*index])
    }

    /// Whether `file`, or one that it loads, turns off one of Rocq's checks.
    pub fn has_a_check_off(&self, file: &File) -> bool {
        let mut loaded = self.loaded_by([file]).into_iter();
        file.switches_a_check_off || loaded.any(|index| self.files[index].switches_a_check_off)
    }
}
