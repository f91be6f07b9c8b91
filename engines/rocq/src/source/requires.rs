//! Which files a `Require` names.
//!
//! A mistake here cannot let a false proof in. A step sees only the files found here, so Rocq would
//! fail to load one that was missed.

use std::collections::HashMap;
use std::sync::Arc;

use proofhouse_core::Position;

use super::lexer::{Kind, Sentence, Source, texts};

/// One name in `[From <from>] Require <names>`.
#[derive(Debug, PartialEq, Eq)]
pub struct Require {
    pub from: Option<Arc<str>>,
    pub name: Box<str>,
    pub position: Position,
}

impl Require {
    /// What follows `From`, with a final dot.
    fn root(&self) -> String {
        self.from.as_ref().map_or(String::new(), |from| format!("{from}."))
    }
}

/// Of the modules that one `Require` could mean.
const MAX_CANDIDATES: usize = 16;
/// For a whole submission. A file's are not collected any further once they are past it.
pub const MAX_REQUIRES: usize = 1_000_000;
/// No module that we hold has a longer name.
const MAX_NAME: usize = 1000;

pub(super) fn collect(source: &Source, sentence: &Sentence, requires: &mut Vec<Require>) {
    let Some(at) = sentence.tokens.iter().position(|token| token.text == "Require") else { return };
    let from = match texts(&sentence.tokens[at.saturating_sub(2)..at]) {
        ["From", from] if from.len() > MAX_NAME => return,
        ["From", from] => Some(Arc::from(from)),
        _ => None,
    };
    // Import categories and filters stand in parentheses.
    let mut depth = 0;
    for (index, token) in sentence.tokens[at + 1..].iter().enumerate() {
        match token.text {
            _ if requires.len() > MAX_REQUIRES => return,
            "(" => depth += 1,
            ")" => depth -= 1,
            "Import" | "Export" if index == 0 => {}
            name if depth == 0 && token.kind == Kind::Word => requires.push(Require {
                from: from.clone(),
                name: name.into(),
                position: source.position(token.offset),
            }),
            _ => {}
        }
    }
}

/// A part of the module tree that a file may require from.
#[derive(Clone, Copy)]
pub struct Visible<'a> {
    /// A logical path, with a final dot.
    pub prefix: &'a str,
    /// Whether the end of a name is enough, as under Rocq's `-R`.
    pub short_names: bool,
}

/// Two of the modules that a `Require` could mean.
#[derive(Debug, PartialEq)]
pub struct Ambiguous(pub usize, pub usize);

/// Finds modules, given as fully qualified names, by their index.
pub struct Modules<'a> {
    /// For each way to end a name: the names that end so, in order.
    by_ending: HashMap<&'a str, Vec<(&'a str, usize)>>,
}

impl<'a> Modules<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_ending: HashMap<_, Vec<_>> = HashMap::new();
        for (index, name) in names.into_iter().enumerate() {
            for start in [0].into_iter().chain(name.match_indices('.').map(|(dot, _)| dot + 1)) {
                by_ending.entry(&name[start..]).or_default().push((name, index));
            }
        }
        by_ending.values_mut().for_each(|names| names.sort_unstable());
        Self { by_ending }
    }

    /// The module that `require` means in module `requirer`, or `None` if that is left to the image.
    pub fn resolve(
        &self,
        require: &Require,
        requirer: usize,
        visible: &[Visible],
    ) -> Result<Option<usize>, Ambiguous> {
        if let Some((name, index)) = self.exactly(require).next() {
            return Ok(visible.iter().any(|part| name.starts_with(part.prefix)).then_some(index));
        }
        // A file named `List.v` that requires `List` means the image's.
        let mut matches = self.by_its_end(require, visible).filter(|index| *index != requirer);
        match (matches.next(), matches.next()) {
            (Some(first), Some(second)) => Err(Ambiguous(first, second)),
            (only, _) => Ok(only),
        }
    }

    /// The modules whose whole name `require` spells out.
    pub fn exactly(&self, require: &Require) -> impl Iterator<Item = (&'a str, usize)> {
        let full = require.root() + &require.name;
        Vec::from_iter(self.starting(&full, &full).take_while(|(name, _)| *name == full)).into_iter()
    }

    /// Those that it could mean with a part of the name left out.
    pub fn by_its_end(&self, require: &Require, visible: &[Visible]) -> impl Iterator<Item = usize> {
        let from = require.root();
        let matches = visible.iter().filter(|part| part.short_names || !from.is_empty()).flat_map(|part| {
            let prefix = if part.prefix.starts_with(&from) { part.prefix } else { &from };
            let is_match = |(name, _): &(&str, usize)| name.len() >= from.len() + require.name.len();
            let within = prefix.starts_with(part.prefix);
            self.starting(&require.name, prefix)
                .take_while(move |_| within)
                .filter(is_match)
                .take(MAX_CANDIDATES)
        });
        Vec::from_iter(matches.map(|(_, index)| index)).into_iter()
    }

    /// The names that end in `ending` and start with `prefix`.
    fn starting(&self, ending: &str, prefix: &str) -> impl Iterator<Item = (&'a str, usize)> {
        let names = self.by_ending.get(ending).map_or(&[][..], Vec::as_slice);
        let first = names.partition_point(|(name, _)| *name < prefix);
        names[first..].iter().copied().take_while(move |(name, _)| name.starts_with(prefix))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::scan;

    #[test]
    fn every_form_of_require_is_read() {
        let text = "\u{feff}Require A.B. Module M. Time From C.D Require Import -(notations) E(f, g(..))\n (* G *) H. (* Require I. *)";
        let found = scan(text.as_bytes(), false).requires;
        let found: Vec<_> = found.iter().map(|require| (require.from.as_deref(), &*require.name)).collect();
        assert_eq!(found, [(None, "A.B"), (Some("C.D"), "E"), (Some("C.D"), "H")]);
    }

    #[test]
    fn names_resolve_as_in_rocq() {
        let names =
            ["N.Core.Lists", "N.lib.List", "N.lib.a.X", "N.lib.b.X", "N.lib.b.Y", "N.lib.Y", "N.other.Z"];
        let modules = Modules::new(names);
        let visible = [
            Visible { prefix: "N.Core.", short_names: false },
            Visible { prefix: "N.lib.", short_names: true },
        ];
        let cases = [
            ("Require N.Core.Lists.", Ok(Some(0))),
            ("From N Require Lists.", Ok(Some(0))),
            ("Require Lists.", Ok(None)),
            ("Require a.X.", Ok(Some(2))),
            ("From N.lib.b Require X.", Ok(Some(3))),
            ("From N.lib Require Y.", Ok(Some(5))),
            ("From N.lib Require X.", Err(Ambiguous(2, 3))),
            ("Require Y.", Err(Ambiguous(5, 4))),
            ("Require List.", Ok(None)),
            ("From Stdlib Require X.", Ok(None)),
            ("Require N.other.Z.", Ok(None)),
            ("From N.other Require Z.", Ok(None)),
        ];
        for (text, expected) in cases {
            let require = &scan(text.as_bytes(), false).requires[0];
            assert_eq!(modules.resolve(require, 1, &visible), expected, "{text}");
        }
    }
}
