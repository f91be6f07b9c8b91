//! What can be read off a Rocq file without running it.

mod assumptions;
mod filling;
mod header;
mod lexer;
mod lint;
mod mending;
mod native;
mod outline;
mod requires;
mod roles;
mod sentences;
mod tactics;

use std::collections::HashSet;

use proofhouse_core::Position;

pub use assumptions::{Assumptions, is_in_an_argument};
pub use filling::fill_in;
pub use header::{Header, Origin, SharedHeader};
pub use mending::{Edit, Mender, Repair};
pub use outline::{Item, Opening, Outline, as_written, label_of, words};
pub use requires::{Ambiguous, MAX_REQUIRES, Modules, Require, Visible};
pub use roles::Sort;
pub use sentences::{Stopped, proof_before, sentence_at};

use lexer::{Sentence, Source};

const MAX_VIOLATIONS: usize = 20;

#[derive(Debug, PartialEq, Eq)]
pub struct Violation {
    pub position: Position,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Scan {
    pub requires: Vec<Require>,
    pub header: Header,
    pub violations: Vec<Violation>,
    /// Whether it turns off one of Rocq's checks, which does not always leave a mark on what is compiled.
    pub switches_a_check_off: bool,
}

/// Finds a file's `Require`s and forbidden commands. The rules of [`native`] apply even without `lint`.
pub fn scan(bytes: &[u8], lint: bool) -> Scan {
    let text = String::from_utf8_lossy(bytes);
    let source = Source::new(&text);
    let mut linter = lint::Linter::default();
    let (mut requires, mut header, mut findings) = (Vec::new(), Header::default(), Vec::new());
    let mut switches_a_check_off = false;
    let too_deep = source.for_each_sentence(|sentence: &Sentence| {
        let mut finding = native::check(sentence);
        if !sentence.in_doubtful_comment {
            let before = requires.len();
            requires::collect(&source, sentence, &mut requires);
            header.read(source.text, sentence, before..requires.len());
            switches_a_check_off |= lint::switches_a_check_off(sentence);
            if lint {
                finding = finding.or(linter.check(&source, sentence));
            }
        }
        if findings.len() < MAX_VIOLATIONS {
            findings.extend(finding);
        }
    });
    findings.extend(
        too_deep.map(|offset| (offset, "comments nest too deeply; put a space before each `(*`".into())),
    );
    findings.sort();
    let violation = |(offset, message)| Violation { position: source.position(offset), message };
    Scan { requires, header, violations: findings.into_iter().map(violation).collect(), switches_a_check_off }
}

pub fn why_unreadable(bytes: &[u8]) -> Option<&'static str> {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        .then_some("the file is saved as UTF-16, which Rocq cannot read; save it as UTF-8")
}

/// Where `name` last stands as the second word of a sentence, as it does in `Theorem name`.
pub fn find_declaration(bytes: &[u8], name: &str) -> Option<Position> {
    let text = String::from_utf8_lossy(bytes);
    let source = Source::new(&text);
    let mut found = None;
    source.for_each_sentence(|sentence: &Sentence| {
        if let [keyword, declared, _, ..] = sentence.command()
            && declared.text == name
            && !sentence.in_doubtful_comment
        {
            found = Some(keyword.offset);
        }
    });
    found.map(|offset| source.position(offset))
}

/// Rocq gives no position for what is still open at the end of a file, and only names it in `message`.
/// This finds the last sentence that declares such a name, or else the last sentence.
pub fn find_unfinished(bytes: &[u8], message: &str) -> Option<Position> {
    let text = String::from_utf8_lossy(bytes);
    let source = Source::new(&text);
    // What comes before a colon is Rocq's own words, and a path.
    let named = message.rsplit(':').next().unwrap_or_default();
    let named = HashSet::<_>::from_iter(named.split(|c: char| c.is_whitespace() || ",.".contains(c)));
    let (mut declared, mut last) = (None, None);
    source.for_each_sentence(|sentence: &Sentence| {
        let command = sentence.command();
        let Some(keyword) = command.first().filter(|_| !sentence.in_doubtful_comment) else { return };
        let name = match lexer::texts(command) {
            ["Goal", _, _] => "Unnamed_thm",
            ["Module", "Type" | "Import" | "Export", name] | [_, name, _] => name,
        };
        last = Some(keyword.offset);
        if keyword.text.starts_with(char::is_uppercase) && !name.is_empty() && named.contains(name) {
            declared = last;
        }
    });
    declared.or(last).map(|offset| source.position(offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_read_to_its_end_is_refused() {
        let violations = scan("x(*".repeat(1000).as_bytes(), false).violations;
        assert!(violations[0].message.contains("nest too deeply"));
    }

    #[test]
    fn a_switch_is_seen_with_the_lint_off() {
        for text in
            ["Local Unset Guard Checking.", "#[bypass_check(guard)] Fixpoint f.", "Set Definitional UIP."]
        {
            assert!(scan(text.as_bytes(), false).switches_a_check_off, "{text}");
        }
        assert!(!scan(b"Set Guard Checking. (* Unset Guard Checking. *)", false).switches_a_check_off);
    }

    #[test]
    fn positions_count_as_rocq_does() {
        let scan = scan("\u{feff}Axiom a : False.\r\n(* é *) Axiom b : False.".as_bytes(), true);
        let positions: Vec<_> =
            scan.violations.iter().map(|v| (v.position.line, v.position.column)).collect();
        assert_eq!(positions, [(1, 0), (2, 9)]);
    }

    #[test]
    fn what_is_left_open_is_found_by_its_name() {
        let text = b"Module Type M.\nSection S.\nLemma in_file : True.\nGoal True.\nProof.\n  apply in_file.";
        let cases = [
            ("There are pending proofs in file S.v: in_file.", 3),
            ("There are pending proofs in file A.v: Unnamed_thm.", 4),
            ("The section S needs to be closed.", 2),
            ("The module type M needs to be closed.", 1),
            ("Something else.", 6),
        ];
        for (message, line) in cases {
            assert_eq!(find_unfinished(text, message).unwrap().line, line, "{message}");
        }
    }

    #[test]
    fn a_theorem_is_found_where_it_is_last_stated() {
        let text = b"Theorem t : False. Abort.\n#[local] Lemma t : True.\nProof. exact I. Qed.\nCheck t.";
        assert_eq!(find_declaration(text, "t"), Some(Position { line: 2, column: 9 }));
    }
}
