//! Fast, clear refusals of what a catalog's maintainers do not want in a proof.
//!
//! No verdict's soundness rests on this: with the lint off, our kernel refuses every false proof.

use super::Finding;
use super::lexer::{Kind, Sentence, Source, Token, texts};

const ASSUMES: &str = "it assumes something without proof";
const SWITCHES_KERNEL: &str = "it changes what the kernel checks";
const TOUCHES_FILES: &str = "it reads or writes files";
const CHANGES_PATHS: &str = "it changes where Rocq looks for files";
/// Keeps a long line that is full of time limits from being searched whole for each.
const LONGEST_EXCUSE: usize = 1000;

#[derive(PartialEq)]
enum Block {
    Section,
    Module,
    ModuleType,
}

#[derive(Default)]
pub struct Linter {
    open: Vec<Block>,
    open_module_types: usize,
}

impl Linter {
    pub fn check(&mut self, source: &Source, sentence: &Sentence) -> Option<Finding> {
        let finding = self
            .check_command(sentence.command())
            .or_else(|| sentence.tails().find_map(|tail| self.check_phrase(tail)))
            .or_else(|| sentence.tails().find_map(|tail| check_time_limit(source, tail)))
            .or_else(|| sentence.tails().find_map(check_notation))
            .or_else(|| sentence.doubtful_comments.iter().find_map(|at| check_comment(source, *at)));
        if !sentence.is_undone() {
            self.track_blocks(sentence.command());
        }
        finding
    }

    /// Rules for words that are commands only at the start of a sentence.
    fn check_command(&self, command: &[Token]) -> Option<Finding> {
        let ends_with_path = command.last().is_some_and(|last| last.kind == Kind::String);
        let (words, why) = match texts::<3>(command) {
            ["Variable" | "Variables" | "Hypothesis" | "Hypotheses" | "Context", ..]
                if self.open.last() != Some(&Block::Section) =>
            {
                (1, "outside a Section it assumes something without proof")
            }
            ["Reset", "Ltac", "Profile"] => return None,
            ["Reset", ..] => (1, "it takes back earlier commands"),
            ["Attributes", ..] => (1, "it changes the files that require this one"),
            ["Cd", ..] => (1, CHANGES_PATHS),
            ["Print", "Universes", _] if ends_with_path => (2, TOUCHES_FILES),
            ["Print", "Sorted", "Universes"] if ends_with_path => (3, TOUCHES_FILES),
            _ => return None,
        };
        Some(not_allowed(&command[..words], why))
    }

    /// Rules for phrases, wherever they stand.
    fn check_phrase(&self, tail: &[Token]) -> Option<Finding> {
        let (words, why) = match texts::<4>(tail) {
            ["Axiom" | "Axioms" | "Parameter" | "Parameters", ..] if self.open_module_types > 0 => {
                return None;
            }
            ["Axiom" | "Axioms" | "Parameter" | "Parameters" | "Conjecture" | "Conjectures", ..] => {
                (1, ASSUMES)
            }
            ["Admitted" | "admit" | "give_up", ..] => (1, ASSUMES),
            ["Declare", "Instance" | "Module", ..] | ["Admit", "Obligations", ..] => (2, ASSUMES),
            ["Unset", _, "Checking", _] => (3, SWITCHES_KERNEL),
            ["bypass_check", ..] | ["Primitive", _, ":" | ":=", _] => (1, SWITCHES_KERNEL),
            ["Register", _, "as", _] | ["Register", "Inline", _, "as"] => (1, SWITCHES_KERNEL),
            ["Add", "LoadPath", ..] => (2, CHANGES_PATHS),
            ["Add", "Rec", "LoadPath", _] | ["Add", "ML", "Path", _] => (3, CHANGES_PATHS),
            ["Redirect" | "Extraction" | "ReadFileBytes" | "ReadFileInt63" | "ReadFileString", ..] => {
                (1, TOUCHES_FILES)
            }
            ["Locate", "File", ..] | ["Extra", "Dependency", ..] => (2, TOUCHES_FILES),
            _ => return None,
        };
        Some(not_allowed(&tail[..words], why))
    }

    fn track_blocks(&mut self, command: &[Token]) {
        match texts(command) {
            ["Section", _] => self.open.push(Block::Section),
            ["Module", "Type"] if opens_a_block(command) => {
                self.open.push(Block::ModuleType);
                self.open_module_types += 1;
            }
            ["Module", _] if opens_a_block(command) => self.open.push(Block::Module),
            ["End", _] => self.open_module_types -= usize::from(self.open.pop() == Some(Block::ModuleType)),
            _ => {}
        }
    }
}

pub fn switches_a_check_off(tail: &[Token]) -> bool {
    matches!(texts(tail), ["Unset", _, "Checking"] | ["bypass_check", ..] | ["Set", "Definitional", "UIP"])
}

fn not_allowed(phrase: &[Token], why: &str) -> Finding {
    let words: Vec<_> = phrase.iter().map(|token| token.text).collect();
    (phrase[0].offset, format!("`{:.80}` is not allowed: {why}", words.join(" ")))
}

/// A module that is not given by `:=` stays open until its `End`. `with` and `let` have a `:=` of their own.
fn opens_a_block(command: &[Token]) -> bool {
    let count = |wanted: fn([&str; 2]) -> bool| {
        (0..command.len()).filter(|at| wanted(texts(&command[*at..]))).count()
    };
    count(|pair| pair[0] == ":=")
        <= count(|pair| matches!(pair, ["with", "Definition" | "Module"] | ["let", _]))
}

fn check_time_limit(source: &Source, tail: &[Token]) -> Option<Finding> {
    let sets_a_limit = match tail[0].text {
        "timeout" | "timeoutf" => true,
        "Timeout" => tail.get(1).is_some_and(|next| next.kind == Kind::Number),
        _ => false,
    };
    let why = "it makes the verdict depend on the machine's speed. If it cannot, end the line with `(* timeout-ok: <reason> *)`";
    (sets_a_limit && !is_excused(source.rest_of_line(tail[0].offset))).then(|| not_allowed(&tail[..1], why))
}

fn is_excused(line: &str) -> bool {
    let line = &line[line.ceil_char_boundary(line.len().saturating_sub(LONGEST_EXCUSE))..];
    let comment = line.trim_end().strip_suffix("*)").and_then(|line| line.rsplit_once("(*"));
    let reason = comment.and_then(|(_, comment)| comment.trim().strip_prefix("timeout-ok:"));
    reason.is_some_and(|reason| !reason.is_empty())
}

/// Tokens that would make a reader, or a simpler lint, see comments and sentences where Rocq sees none.
fn check_notation(tail: &[Token]) -> Option<Finding> {
    let [keyword, pattern, ..] = tail else { return None };
    let text = pattern.string().filter(|_| matches!(keyword.text, "Notation" | "Infix" | "where"))?;
    let why = text.split_ascii_whitespace().map(|token| token.trim_matches('\'')).find_map(|token| {
        let hides_a_comment = |pair: &[u8]| pair[1] == b'(' && !b".:`".contains(&pair[0]);
        if token.as_bytes().windows(2).any(hides_a_comment) {
            Some("a token with `(` inside can hide the start of a comment")
        } else {
            (token.ends_with('.') && !token.ends_with(".."))
                .then_some("a token that ends in `.` looks like the end of a sentence")
        }
    })?;
    Some((pattern.offset, format!("this notation is not allowed: {why}")))
}

fn check_comment(source: &Source, offset: usize) -> Option<Finding> {
    let before = source.byte_before(offset).filter(|byte| b".:`".contains(byte))? as char;
    Some((
        offset,
        format!("put a space between `{before}` and the comment: Rocq can read `{before}(` as one token"),
    ))
}

#[cfg(test)]
mod tests {
    use crate::source::scan;

    fn first_message(text: &str) -> Option<String> {
        scan(text.as_bytes(), true).violations.into_iter().next().map(|violation| violation.message)
    }

    #[test]
    fn each_rule_names_what_it_found() {
        let cases = [
            ("Local Axiom a : False.", "`Axiom`"),
            ("Module Type T. End T. Parameter a : False.", "`Parameter`"),
            ("Module Type T := U. Axiom a : False.", "`Axiom`"),
            ("Fail Module Type T. Axiom a : False.", "`Axiom`"),
            ("Module Type T. Lemma a : False. Admitted.", "`Admitted`"),
            ("split; [auto|admit].", "`admit`"),
            ("Admit\nObligations.", "`Admit Obligations`"),
            ("Declare Instance i : C.", "`Declare Instance`"),
            ("Unset (* a *) Universe\n Checking.", "`Unset Universe Checking`"),
            ("#[bypass_check(guard)] Fixpoint f.", "`bypass_check`"),
            ("Primitive p := #int63_add.", "`Primitive`"),
            ("Register Inline A.b as c.d.", "`Register`"),
            ("Add Rec LoadPath \"a\" as A.", "`Add Rec LoadPath`"),
            ("Recursive Extraction f.", "`Extraction`"),
            ("From A Extra Dependency \"f\".", "`Extra Dependency`"),
            ("Print Universes \"A.vo\".", "`Print Universes`"),
            ("{ Time Cd \"/\".", "`Cd`"),
            ("Section S. End S. #[local] Context (a : False).", "`Context`"),
            ("Succeed Section S. Hypothesis a : False.", "`Hypothesis`"),
            ("Reset Initial.", "`Reset`"),
            ("Attributes deprecated(note=\"x\").", "`Attributes`"),
            ("timeout 5 auto.", "`timeout`"),
            ("Set Default Timeout 5. (* timeout-ok: *)", "`Timeout`"),
            ("timeout 5 auto.\n(* timeout-ok: on another line *)", "`timeout`"),
            ("Notation \"x +( y\" := x.", "`(` inside"),
            ("Infix \"+.\" := plus.", "ends in `.`"),
            ("Check a:(* b *) c.", "put a space"),
        ];
        for (text, expected) in cases {
            let message = first_message(text).unwrap_or_default();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }

    #[test]
    fn what_honest_proofs_use_passes() {
        for text in [
            "From A Require Import B C. Require D. Import D. From Ltac2 Require Ltac2.",
            "#[global] Unset Lia Cache. Set Default Proof Mode \"Classic\". Open Scope Z_scope.",
            "Section S. Variable a : nat. Section T. Context (b : nat). End T. Hypothesis c : a = a. End S.",
            "Module Type T (M : U with Definition t := nat). Section S. End S. Parameter Inline a : nat. Axiom b : a = a. End T.",
            "Module Type T. Module N := M. Axiom a : False. End T.",
            "Local Notation \"[ x ; .. ; y ]\" := x. Notation \"'λ..' x '(' y ')' a.( b )\" := x. Abbreviation a := b.",
            "Local Ltac t ::= idtac. Ltac2 mutable m := Constr.Unsafe.make. Check ltac2:(Control.time None f).",
            "vm_cast_no_check (decode \"Axiom (* admit. \"\" Load\").",
            "Strategy opaque [a]. Opaque a. Set Primitive Projections. native_compute. Reset Ltac Profile.",
            "timeout 5 auto. (* timeout-ok: falls back to lia *)\r\nUnset Default Timeout.",
            "#[deprecated(note=\"a\"), warn(note=\"b\")] Definition admitted_Axiom' := Cd. Print Universes.",
        ] {
            assert_eq!(first_message(text), None, "{text}");
        }
    }
}
