//! The refusals that no setting turns off.
//!
//! These are the ways from Rocq text to native code. Our kernel believes nothing that a compile step
//! writes, so refusing them protects the hosts, by keeping arbitrary programs away from the sandbox's walls.

use super::lexer::{Finding, Kind, Sentence, Token, texts};

/// The one Ltac2 primitive that proofs may bind for themselves. It checks its arguments' types.
const PERMITTED_EXTERNAL: [&str; 3] = [":=", "\"rocq-runtime.plugins.ltac2\"", "\"string_get\""];

pub fn check(sentence: &Sentence) -> Option<Finding> {
    // A doubtful comment may well be prose, so there it takes the command's exact shape.
    if let [load, arguments @ ..] = sentence.command()
        && load.text == "Load"
        && (!sentence.in_doubtful_comment || matches!(texts(arguments), [_, "", _] | ["Verbose", _, ""]))
    {
        return Some((load.offset, LOAD.into()));
    }
    let mut declaring_tokens = false;
    let (mut externals, mut last) = (0, "");
    sentence.tails().find_map(|tail| {
        // However Rocq splits the text, no sentence starts right after one of these.
        let is_a_term = matches!(std::mem::replace(&mut last, tail[0].text), ":=" | "=")
            && sentence.doubtful_comments.is_empty();
        let message = match texts(tail) {
            ["ML", "Module", _] => "`Declare ML Module` is not allowed: it loads native code",
            // A command that follows what only looked like the end of a comment is caught by its shape.
            ["Load", ..] if loads_a_path(tail) && !is_a_term => LOAD,
            ["Ltac2", "@", "external"] => {
                externals += 1;
                if externals == 1 && is_permitted_external(tail) {
                    return None;
                }
                "this Ltac2 `@external` is not allowed: it could give a primitive the wrong type"
            }
            [word @ ("Notation" | "Infix" | ":="), ..] => {
                declaring_tokens = word != ":=";
                return None;
            }
            _ if declaring_tokens && tail[0].string().is_some_and(|token| token.contains('"')) => {
                "a notation with a quote in it is not allowed: it changes where strings end"
            }
            _ => return None,
        };
        Some((tail[0].offset, message.into()))
    })
}

const LOAD: &str = "`Load` is not allowed: it runs text that was not checked. Use `Require`";

fn loads_a_path(tail: &[Token]) -> bool {
    match tail {
        [_, path] => path.kind == Kind::String,
        [_, verbose, path] => verbose.text == "Verbose" && path.kind == Kind::String,
        _ => false,
    }
}

fn is_permitted_external(tail: &[Token]) -> bool {
    let binding = tail.iter().position(|token| token.text == ":=").map_or(&[][..], |at| &tail[at..]);
    binding.len() == 3 && texts(binding) == PERMITTED_EXTERNAL
}

#[cfg(test)]
mod tests {
    use crate::source::scan;

    fn is_refused(text: &str) -> bool {
        !scan(text.as_bytes(), false).violations.is_empty()
    }

    #[test]
    fn native_code_is_refused_in_every_spelling() {
        for text in [
            "Declare ML Module \"x\".",
            "Time Declare(* a *)ML\r\n(* \"*)\" *) Module \"x\".",
            "Check 1 +(* 2. Declare(* a *)ML Module \"x\". Check 1 *) 2.",
            "Check 1 +(* 2. Declare ML Module \"x\".",
            "Check 1 +(* 2. Load \"/tmp/x.out\". Check 1 *) 2.",
            "Check 1 +(* 2. Time Load x. Check 1 *) 2.",
            "Check 1 +(* 2. Load Verbose x. Check 1 *) 2.",
            "Notation \"x +\"\" y\" := x. Check 1 +\" 2. Declare ML Module \"x\".",
            "Tactic Notation \"a\" \"b\"\"\" := idtac.",
            "Ltac2 @ external f : int -> unit := \"rocq-runtime.plugins.ltac2\" \"array_set\".",
            "#[local] Ltac2@external f : int := \"other\" \"string_get\".",
            "Load \"/tmp/x.out\".",
            "Timeout 0x1Load Verbose \"x\".",
            "- 2: { #[a] Fail Load x.",
            "all: { Load \"x\".",
        ] {
            assert!(is_refused(text), "{text}");
        }
    }

    #[test]
    fn mentions_and_namesakes_pass() {
        for text in [
            "(* Declare ML Module \"x\". Load \"x\". *)",
            "Check \"Declare ML Module x. Load x.\".",
            "exact x.(* Load the word. *)",
            "Inductive op := Load (a : nat). Definition l := Load 1. apply Load.",
            "Definition first := Load \"x\". Goal first = Load \"x\".",
            "Check @external.",
            "Notation x := \"a \"\"quoted\"\" word\".",
            "Ltac2 @external get : string -> int -> char := \"rocq-runtime.plugins.ltac2\" \"string_get\".",
            "Axiom left_to_the_kernel : False.",
        ] {
            assert!(!is_refused(text), "{text}");
        }
    }
}
