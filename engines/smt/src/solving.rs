//! The steps that run Z3, and what its answers mean.

use std::sync::LazyLock;

use proofhouse_core::step::{InputsId, StepSpec};
use proofhouse_core::{Command, ImageId};
use regex::Regex;

use crate::definitions::Definition;
use crate::lemma::{Lemma, Signatures, lines};
use crate::syntax::parse;

/// It is a failure of the step, so that it is not cached.
pub const TIMED_OUT: i64 = 75;
pub const ANSWERS: [&str; 4] = ["definitions", "lemma", "premises", "values"];

/// Each question gets a solver of its own. Z3 goes on after an error, so an answer counts only if it stands alone.
/// An error is an answer only about the definitions.
const SOLVE: &str = r#"seconds=$1
ask() {
    answer=/out/$1; shift
    cat "$@" >/tmp/question.smt2
    z3 -T:"$seconds" /tmp/question.smt2 >$answer || [ $?$answer = 1/out/definitions ] || grep -qx timeout $answer
    if grep -qx timeout $answer; then exit 75; fi
}
ask definitions definitions
[ ! -s /out/definitions ] || exit 0
ask lemma definitions premises denial check
case $(cat /out/lemma) in
unsat) ask premises definitions premises check ;;
sat) ask values definitions premises denial check values ;;
esac"#;

/// Fails if Z3 cannot read the catalog's own files.
pub fn read_catalog(image: ImageId, no_files: InputsId, signatures: &Signatures, lemma: &Lemma) -> StepSpec {
    let terms = signatures.functions.values().chain(&lemma.premises).chain([&lemma.denial.term]);
    let texts = [("lemma.smt2".into(), signatures.sorts.clone() + &lines(terms))].into();
    StepSpec { texts, ..StepSpec::new(image, [Command::named("z3").with(["lemma.smt2"])], no_files, &[]) }
}

/// The definitions come ahead of the lemma, so they cannot name its variables.
pub fn solve(
    image: ImageId,
    no_files: InputsId,
    signatures: &Signatures,
    lemma: &Lemma,
    definitions: &[&Definition],
    seconds: u32,
) -> StepSpec {
    let texts = [
        (
            "definitions",
            signatures.sorts.clone() + &lines(definitions.iter().map(|definition| &definition.term)),
        ),
        ("premises", lines(&lemma.premises)),
        ("denial", lines([&lemma.denial.term])),
        ("check", "(check-sat)\n".into()),
        ("values", lemma.variables().map(|name| format!("(get-value ({name}))\n")).collect()),
    ];
    StepSpec {
        texts: texts.map(|(name, text)| (name.into(), text)).into(),
        ..StepSpec::new(image, [Command::script(SOLVE).with([seconds.to_string()])], no_files, &ANSWERS)
    }
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    Holds,
    /// With the variables' values, one a line.
    Fails(String),
    Contradictory,
    /// Of this question.
    Unknown(&'static str),
    /// Z3 refuses this line of the definitions, counted from 0.
    IllFormed {
        line: usize,
        cause: String,
    },
    Unreadable,
}

/// Takes the outputs in the order of [`ANSWERS`].
pub fn answer([definitions, lemma, premises, values]: [&str; 4]) -> Answer {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\(error "line ([0-9]{1,9}) column [0-9]+: ([^\n]*?)("\))?\n"#)
            .expect("the pattern is valid")
    });
    if let Some(error) = ERROR.captures(definitions) {
        let line = error[1].parse::<usize>().unwrap_or_default().saturating_sub(1);
        return Answer::IllFormed { line, cause: format!("{:.1000}", &error[2]) };
    }
    match (definitions, lemma, premises) {
        ("", "unsat\n", "sat\n") => Answer::Holds,
        ("", "unsat\n", "unsat\n") => Answer::Contradictory,
        ("", "unsat\n", "unknown\n") => Answer::Unknown("whether the premises can hold"),
        ("", "unknown\n", _) => Answer::Unknown("whether the lemma holds"),
        ("", "sat\n", _) => {
            values.strip_prefix("sat\n").and_then(assignments).map_or(Answer::Unreadable, Answer::Fails)
        }
        _ => Answer::Unreadable,
    }
}

fn assignments(values: &str) -> Option<String> {
    let assignment = |answer: &crate::syntax::Command| {
        let [name, value] = answer.term.items().first()?.items() else { return None };
        let negative = value.items().get(1).filter(|_| value.word(0) == "-" && value.items().len() == 2);
        Some(format!("{name} = {}\n", negative.map_or(value.to_string(), |amount| format!("-{amount}"))))
    };
    parse(values).ok()?.iter().map(assignment).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clean_pair_of_answers_is_a_pass() {
        assert_eq!(answer(["", "unsat\n", "sat\n", ""]), Answer::Holds);
        let others = [
            ["", "(error \"x\")\nunsat\n", "sat\n", ""],
            ["", "unsat\n", "(error \"x\")\nsat\n", ""],
            ["unsupported\n", "unsat\n", "sat\n", ""],
            ["", "unsat\n", "", ""],
            ["", "", "", ""],
        ];
        others.into_iter().for_each(|outputs| assert_eq!(answer(outputs), Answer::Unreadable, "{outputs:?}"));
        assert!(matches!(answer(["", "unsat\n", "unknown\n", ""]), Answer::Unknown(_)));
        assert_eq!(
            answer(["", "sat\n", "", "sat\n((a (- 1)))\n((b #x00))\n"]),
            Answer::Fails("a = -1\nb = #x00\n".into())
        );
    }
}
