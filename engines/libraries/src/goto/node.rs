//! The tree in which CBMC keeps every expression, type and source location.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proofhouse_core::{Digest, Hasher};

use crate::places::{Spot, in_repository};

/// Each character stands for one byte, since a C string need not be UTF-8.
pub type Text = Rc<str>;

#[derive(Clone)]
pub struct Node(Rc<Content>);

#[derive(Clone)]
pub struct Content {
    pub id: Text,
    pub parts: Vec<Node>,
    pub named: Vec<(Text, Node)>,
}

impl std::ops::Deref for Node {
    type Target = Content;

    fn deref(&self) -> &Content {
        &self.0
    }
}

impl Node {
    pub fn new(id: impl Into<Text>, parts: Vec<Node>, named: Vec<(Text, Node)>) -> Self {
        Self(Rc::new(Content { id: id.into(), parts, named }))
    }

    pub fn leaf(id: &str) -> Self {
        Self::new(id, Vec::new(), Vec::new())
    }

    /// The same for nodes that are shared.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.named.iter().find(|(own, _)| **own == *name).map(|(_, node)| node)
    }

    /// Empty if it has none of that name.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).map_or("", |node| &node.id)
    }

    pub fn with(&self, name: &str, node: Node) -> Self {
        let others = self.named.iter().filter(|(own, _)| **own != *name).cloned();
        Self::new(self.id.clone(), self.parts.clone(), others.chain([(name.into(), node)]).collect())
    }

    pub fn with_text(&self, name: &str, text: &str) -> Self {
        self.with(name, Self::leaf(text))
    }

    /// Its name, if it is a variable or a function.
    pub fn symbol(&self) -> Option<&str> {
        (*self.id == *"symbol").then(|| self.text("identifier"))
    }

    /// Itself and its operands, at any depth, with no types.
    pub fn operands(&self) -> Vec<&Node> {
        self.walk(&mut HashSet::new(), false)
    }

    /// Itself and all that it holds, but for those in `seen`.
    pub fn everything<'a>(&'a self, seen: &mut HashSet<usize>) -> Vec<&'a Node> {
        self.walk(seen, true)
    }

    fn walk<'a>(&'a self, seen: &mut HashSet<usize>, with_named: bool) -> Vec<&'a Node> {
        let (mut found, mut to_visit) = (Vec::new(), vec![self]);
        while let Some(node) = to_visit.pop() {
            if seen.insert(node.address()) {
                found.push(node);
                to_visit.extend(&node.parts);
                to_visit.extend(node.named.iter().filter(|_| with_named).map(|(_, node)| node));
            }
        }
        found
    }

    /// Of a source location.
    pub fn spot(&self) -> Spot {
        let [folder, file] = ["working_directory", "file"].map(|name| readable(self.text(name)));
        Spot { path: in_repository(&folder, &file), line: self.text("line").parse().unwrap_or_default() }
    }

    /// The checks that a pragma turns off at a source location.
    pub fn disabled_checks(&self) -> impl Iterator<Item = &str> {
        let pragmas = self.get("pragma").into_iter().flat_map(|pragmas| &pragmas.named);
        pragmas.filter_map(|(pragma, _)| pragma.strip_prefix("disable:"))
    }
}

pub fn bytes_of(text: &str) -> impl Iterator<Item = u8> {
    text.chars().map(|byte| byte as u8)
}

pub fn readable(text: &str) -> String {
    String::from_utf8_lossy(&Vec::from_iter(bytes_of(text))).into()
}

/// Hashes nodes, leaving out the named parts that are not `wanted`. The nodes must outlive it.
pub struct Digests {
    wanted: fn(&str) -> bool,
    known: HashMap<usize, Digest>,
}

impl Digests {
    pub fn new(wanted: fn(&str) -> bool) -> Self {
        Self { wanted, known: HashMap::new() }
    }

    pub fn of(&mut self, node: &Node) -> Digest {
        if let Some(known) = self.known.get(&node.address()) {
            return *known;
        }
        let mut named = Vec::from_iter(node.named.iter().filter(|(name, _)| (self.wanted)(name)));
        named.sort_by_key(|(name, _)| name);
        let mut hasher = Hasher::default();
        let parts = node.parts.iter().map(|part| ("", Some(part)));
        let named = named.into_iter().map(|(name, part)| (&**name, Some(part)));
        for (text, part) in [(&*node.id, None)].into_iter().chain(parts).chain(named) {
            hasher.update(&text.len().to_le_bytes());
            hasher.update(text.as_bytes());
            part.into_iter().for_each(|part| hasher.update(&self.of(part).bytes()));
        }
        *self.known.entry(node.address()).or_insert(hasher.finish())
    }
}
