//! Which words of a sentence stand where a tactic starts. Anywhere else, `admit` or `timeout` is just a name.

use super::lexer::{Kind, Token, texts};

/// A tactic follows each of these, perhaps after a count.
const TACTICALS: &[&str] = &[
    "abstract",
    "all",
    "assert_fails",
    "assert_succeeds",
    "do",
    "exactly_once",
    "first",
    "firstorder",
    "intuition",
    "last",
    "now",
    "once",
    "only",
    "par",
    "progress",
    "repeat",
    "solve",
    "time",
    "try",
    "tryif",
    "unshelve",
];

/// The whole sentence, or what stands between a pair of brackets or between `match` and `end`.
#[derive(Clone, Copy)]
struct Group<'a> {
    opener: &'a str,
    holds_tactics: bool,
}

/// The tokens from each start of a tactic onwards. `command` is a sentence from its first word.
pub fn starts<'t, 'a>(command: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    // Commands start with a capital, and tactics by custom do not.
    let (holds_tactics, mut is_due, introducer) = match texts(command) {
        ["Ltac" | "Ltac2", _] | ["Tactic", "Notation"] | ["Obligation", "Tactic"] => (true, false, ":="),
        ["Hint", "Extern"] => (true, false, ">"),
        ["Proof" | "Solve" | "Next" | "Obligation", _] => (true, false, "with"),
        [first, _] => (!first.starts_with(char::is_uppercase), !first.starts_with(char::is_uppercase), ""),
    };
    let (mut group, mut outer, mut found) = (Group { opener: "", holds_tactics }, Vec::new(), Vec::new());
    for (at, token) in command.iter().enumerate() {
        let before = |back: usize| at.checked_sub(back).map_or("", |earlier| command[earlier].text);
        is_due = match token.text {
            opener @ ("(" | "[" | "{" | "match" | "lazymatch" | "multimatch") => {
                let is_quotation = before(1) == ":" && matches!(before(2), "ltac" | "ltac1" | "ltac2");
                outer.push(group);
                group = Group { opener, holds_tactics: is_due || is_quotation };
                group.holds_tactics && !opener.ends_with("match")
            }
            ")" | "]" | "}" | "end" => {
                group = outer.pop().unwrap_or(group);
                false
            }
            _ if !group.holds_tactics => false,
            ";" | "by" | "then" | "else" => true,
            "|" => group.opener == "[" || before(1) == "|",
            ">" if group.opener.ends_with("match") => before(1) == "=",
            text if text == introducer && outer.is_empty() => true,
            text if is_due && (token.kind != Kind::Word || TACTICALS.contains(&text)) => true,
            _ => {
                found.extend(is_due.then(|| &command[at..]));
                false
            }
        };
    }
    found
}
