//! The `Require` sentences with which a file starts. A warm compiler runs them once, for all files that start so.
//!
//! A mistake here costs only time: the compiler reads each file's start for itself, and declines one that differs.

use std::ops::Range;

use super::lexer::{Kind, Sentence, texts};

const MAX_SENTENCES: usize = 64;
const MAX_BYTES: usize = 8192;

#[derive(Debug, Default)]
pub struct Header {
    /// Each with its share of the file's requires.
    sentences: Vec<(String, Range<usize>)>,
    is_over: bool,
}

/// Where a module comes from.
pub enum Origin<T> {
    Image,
    Catalog(T),
    Submission,
}

/// The start of a header, up to where it needs a submitted file. Any account's file may start the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SharedHeader<T> {
    pub sentences: Vec<String>,
    /// What it needs of the catalog.
    pub needs: Vec<T>,
}

impl Header {
    /// Takes a file's sentences in turn. `requires` are the places of those that one has.
    pub(super) fn read(&mut self, file: &str, sentence: &Sentence, requires: Range<usize>) {
        let is_require = matches!(texts(&sentence.tokens), ["Require", _, _] | ["From", _, "Require"]);
        self.is_over |= !is_require || self.sentences.len() == MAX_SENTENCES;
        if self.is_over {
            return;
        }
        let text = file.get(sentence.tokens[0].offset..sentence.end).unwrap_or_default();
        let length = text.len() + self.sentences.iter().map(|(text, _)| text.len()).sum::<usize>();
        // What a warm process holds is only ever names of modules, and of what is in them.
        let is_plain = sentence.tokens.iter().all(|token| token.kind != Kind::String)
            && !text.contains("(*")
            && !text.contains('\0');
        self.is_over = !is_plain || !text.ends_with('.') || length > MAX_BYTES;
        self.sentences.extend((!self.is_over).then(|| (text.into(), requires)));
    }

    /// How many of the file's requires are in it.
    pub fn requires(&self) -> usize {
        self.sentences.last().map_or(0, |(_, own)| own.end)
    }

    /// `origin` takes the place of one of the file's requires.
    pub fn shared<T>(&self, origin: impl Fn(usize) -> Origin<T>) -> SharedHeader<T> {
        let mut shared = SharedHeader { sentences: Vec::new(), needs: Vec::new() };
        for (text, own) in &self.sentences {
            let mut needs = Vec::new();
            for require in own.clone() {
                match origin(require) {
                    Origin::Image => {}
                    Origin::Catalog(module) => needs.push(module),
                    Origin::Submission => return shared,
                }
            }
            shared.sentences.push(text.clone());
            shared.needs.extend(needs);
        }
        shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::scan;

    fn shared(text: &str) -> SharedHeader<String> {
        let scan = scan(text.as_bytes(), false);
        scan.header.shared(|require| match &*scan.requires[require].name {
            "Own" => Origin::Submission,
            name if name.starts_with("Given") => Origin::Catalog(name.into()),
            _ => Origin::Image,
        })
    }

    #[test]
    fn a_header_ends_at_the_first_thing_that_is_not_for_everyone() {
        let start = "\u{feff}(* Mine. *) From A Require Import\r\n  B.\r\nRequire Given1.\n";
        let ends = [
            "Require Given2 Own. Require C.",
            "Import B. Require C.",
            "Time Require C.",
            "Require (* secret *) C.",
            "Require \"secret\".",
            "Require C",
        ];
        for end in ends {
            let sentences = vec!["From A Require Import\r\n  B.".into(), "Require Given1.".into()];
            assert_eq!(
                shared(&format!("{start}{end}")),
                SharedHeader { sentences, needs: vec!["Given1".into()] },
                "{end}"
            );
        }
    }

    #[test]
    fn a_header_is_short() {
        assert_eq!(shared(&"Require A. ".repeat(1000)).sentences.len(), MAX_SENTENCES);
        assert_eq!(
            shared(&format!("Require A. Require {}.", "B ".repeat(MAX_BYTES))).sentences,
            ["Require A."]
        );
    }
}
