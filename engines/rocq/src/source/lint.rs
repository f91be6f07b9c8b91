//! Fast, clear refusals of what a catalog's maintainers do not want in a proof.
//!
//! No verdict's soundness rests on this: with the lint off, our kernel refuses every false proof.

use super::lexer::{Finding, Kind, Sentence, Source, Token, opens_a_block, texts};
use super::tactics;

const ASSUMES: &str = "it assumes something without proof";
const SWITCHES_KERNEL: &str = "it changes what the kernel checks";
const TOUCHES_FILES: &str = "it reads or writes files";
const EXTRACTS: &str = "extraction can write files, and no proof needs it";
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
        let (command, modifiers) = (sentence.command(), sentence.modifiers());
        let finding = (0..modifiers.len())
            .find_map(|at| check_modifier(source, &modifiers[at..]))
            .or_else(|| self.check_command(source, command))
            .or_else(|| tactics::starts(command).into_iter().find_map(|tactic| check_tactic(source, tactic)))
            .or_else(|| sentence.tails().find_map(check_notation))
            .or_else(|| sentence.doubtful_comments.iter().find_map(|at| check_comment(source, *at)));
        if !sentence.is_undone() {
            self.track_blocks(command);
        }
        finding
    }

    /// These words are commands only at the start of a sentence.
    fn check_command(&self, source: &Source, command: &[Token]) -> Option<Finding> {
        let command = without_export(command);
        let ends_with_path = command.last().is_some_and(|last| last.kind == Kind::String);
        // What a module type declares is an interface, which each module of that type has to implement.
        let assumes = self.open_module_types == 0;
        let (words, why) = match texts::<4>(command) {
            ["Variable" | "Variables" | "Hypothesis" | "Hypotheses" | "Context", ..]
                if assumes && self.open.last() != Some(&Block::Section) =>
            {
                (1, "outside a Section it assumes something without proof")
            }
            ["Axiom" | "Axioms" | "Parameter" | "Parameters" | "Conjecture" | "Conjectures", ..]
                if assumes =>
            {
                (1, ASSUMES)
            }
            ["Declare", "Instance" | "Module", ..] if assumes => (2, ASSUMES),
            ["Admitted", ..] => (1, ASSUMES),
            ["Admit", "Obligations", ..] => (2, ASSUMES),
            ["Unset", _, "Checking", _] => (3, SWITCHES_KERNEL),
            ["Primitive", ..] | ["Register", _, "as", _] | ["Register", "Inline", _, "as"] => {
                (1, SWITCHES_KERNEL)
            }
            ["Reset", "Ltac", "Profile", _] => return None,
            ["Reset", ..] => (1, "it takes back earlier commands"),
            ["Attributes", ..] => (1, "it changes the files that require this one"),
            ["Cd", ..] => (1, CHANGES_PATHS),
            ["Add", "LoadPath", ..] => (2, CHANGES_PATHS),
            ["Add", "Rec", "LoadPath", _] | ["Add", "ML", "Path", _] => (3, CHANGES_PATHS),
            ["Extraction", ..] => (1, EXTRACTS),
            ["Recursive" | "Separate", "Extraction", ..] => (2, EXTRACTS),
            ["ReadFileBytes" | "ReadFileInt63" | "ReadFileString", ..] => (1, TOUCHES_FILES),
            ["Locate", "File", ..] => (2, TOUCHES_FILES),
            ["From", _, "Extra", "Dependency"] => return Some(not_allowed(&command[2..4], TOUCHES_FILES)),
            ["Print", "Universes", ..] if ends_with_path => (2, TOUCHES_FILES),
            ["Print", "Sorted", "Universes", _] if ends_with_path => (3, TOUCHES_FILES),
            ["Set", "Default", "Timeout", _] => return check_time_limit(source, &command[2]),
            _ => return None,
        };
        Some(not_allowed(&command[..words], why))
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

/// `Export` can say how far a setting reaches, as `Local` does.
fn without_export<'t, 'a>(command: &'t [Token<'a>]) -> &'t [Token<'a>] {
    if matches!(texts(command), ["Export", "Set" | "Unset"]) { &command[1..] } else { command }
}

fn check_modifier(source: &Source, modifiers: &[Token]) -> Option<Finding> {
    match texts(modifiers) {
        ["bypass_check", "("] => Some(not_allowed(&modifiers[..1], SWITCHES_KERNEL)),
        ["Redirect", _] => Some(not_allowed(&modifiers[..1], TOUCHES_FILES)),
        ["Timeout", _] => check_time_limit(source, &modifiers[0]),
        _ => None,
    }
}

fn check_tactic(source: &Source, tactic: &[Token]) -> Option<Finding> {
    match tactic[0].text {
        "admit" | "give_up" => Some(not_allowed(&tactic[..1], ASSUMES)),
        "timeout" | "timeoutf" => check_time_limit(source, &tactic[0]),
        _ => None,
    }
}

pub fn switches_a_check_off(sentence: &Sentence) -> bool {
    sentence.modifiers().iter().any(|token| token.text == "bypass_check")
        || matches!(
            texts(without_export(sentence.command())),
            ["Unset", _, "Checking"] | ["Set", "Definitional", "UIP"]
        )
}

fn not_allowed(phrase: &[Token], why: &str) -> Finding {
    let words: Vec<_> = phrase.iter().map(|token| token.text).collect();
    (phrase[0].offset, format!("`{:.80}` is not allowed: {why}", words.join(" ")))
}

fn check_time_limit(source: &Source, word: &Token) -> Option<Finding> {
    let why = "it makes the verdict depend on the machine's speed. If it cannot, end the line with `(* timeout-ok: <reason> *)`";
    (!is_excused(source.rest_of_line(word.offset))).then(|| not_allowed(&[*word], why))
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
            ("Recursive Extraction f.", "`Recursive Extraction`"),
            ("Time Redirect \"f\" Check a.", "`Redirect`"),
            ("Export Unset Guard Checking.", "`Unset Guard Checking`"),
            ("Declare Module M : T.", "`Declare Module`"),
            ("- all: try (simpl; admit).", "`admit`"),
            ("assert (H : a) by give_up.", "`give_up`"),
            (
                "Ltac t x := match x with | a => idtac | _ => first [ fail | timeout n auto ] end.",
                "`timeout`",
            ),
            ("Definition a : b := ltac:(do 2 timeout 1 auto).", "`timeout`"),
            ("Hint Extern 1 (a _) => timeout 1 auto : core.", "`timeout`"),
            ("Timeout 5 Qed.", "`Timeout`"),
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
    fn a_name_is_no_command_and_an_interface_is_no_assumption() {
        for text in [
            "Require Import Axioms Parameters Extraction. Export Conjectures. Import Admitted.",
            "Module Axioms. End Axioms. Section Parameters. End Parameters.",
            "Record r := { a : nat; timeout : nat; admit : bool }. Definition b := {| a := 1; timeout := 2 |}.",
            "Inductive e := Admitted | admit | give_up | timeout (n : nat) | Timeout | Redirect | Primitive : e.",
            "Definition f e := match e with timeout n => timeout 1 | _ => Timeout 5 end || admit e.",
            "unfold timeout, admit; destruct (timeout s) as [|timeout]; [exact admit | apply (give_up 1)].",
            "exact (match e with | timeout n => admit | _ => timeout 2 end). move=> admit [timeout|give_up].",
            "Ltac t timeout := match goal with | H : timeout _ = _ |- admit _ => rewrite H end.",
            "Lemma bypass_check : Register a as b. Definition ReadFileBytes := Locate File.",
            "Module Type T. Declare Module K : U. Declare Instance i : C. Context (a : b). Conjecture c : d. End T.",
        ] {
            assert_eq!(first_message(text), None, "{text}");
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
