//! The catalog's side: the signatures of what is to be submitted, and a lemma over them.

use std::collections::BTreeMap;

use crate::syntax::{Command, Fault, Term, parse};

const SORTS: [&str; 3] = ["define-sort", "declare-datatype", "declare-datatypes"];
/// With these, a file can be given to a solver as it stands. We ask our own questions.
const IGNORED: [&str; 7] =
    ["set-logic", "set-option", "set-info", "check-sat", "get-model", "get-value", "exit"];

pub struct Signatures {
    /// The commands that define sorts.
    pub sorts: String,
    /// The `declare-fun` of each name.
    pub functions: BTreeMap<String, Term>,
}

pub struct Lemma {
    /// All but the last assertion.
    pub premises: Vec<Term>,
    /// `(assert (not ...))`
    pub denial: Command,
}

fn commands(text: &str) -> Result<impl Iterator<Item = Command>, Fault> {
    Ok(parse(text)?.into_iter().filter(|command| !IGNORED.contains(&command.term.word(0))))
}

pub fn lines<'a>(terms: impl IntoIterator<Item = &'a Term>) -> String {
    terms.into_iter().map(|term| format!("{term}\n")).collect()
}

impl Signatures {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let (mut sorts, mut functions) = (Vec::new(), BTreeMap::new());
        for Command { term, line } in commands(text)? {
            match term.word(0) {
                "declare-fun" if term.items().len() == 4 && !functions.contains_key(term.word(1)) => {
                    functions.insert(term.word(1).into(), term);
                }
                word if SORTS.contains(&word) => sorts.push(term),
                _ => {
                    return Err((
                        line,
                        "this file can define sorts, and have one `declare-fun` for each name".into(),
                    ));
                }
            }
        }
        Ok(Self { sorts: lines(&sorts), functions })
    }
}

impl Lemma {
    pub fn parse(text: &str, signatures: &Signatures) -> Result<Self, Fault> {
        let mut commands = Vec::from_iter(commands(text)?);
        for Command { term, line } in &commands {
            if !["assert", "declare-", "define-"].iter().any(|start| term.word(0).starts_with(start)) {
                return Err((*line, "a lemma can only declare, define and assert".into()));
            }
            if signatures.functions.contains_key(term.word(1)) && term.word(0) != "assert" {
                return Err((*line, format!("{} is among the signatures already", term.word(1))));
            }
        }
        let is_denial = |term: &Term| matches!(term.items(), [_, denied] if term.word(0) == "assert" && denied.word(0) == "not");
        match commands.pop() {
            Some(denial) if is_denial(&denial.term) => {
                Ok(Self { premises: commands.into_iter().map(|command| command.term).collect(), denial })
            }
            last => {
                Err((last.map_or(1, |last| last.line), "a lemma must end with `(assert (not GOAL))`".into()))
            }
        }
    }

    pub fn atoms(&self) -> impl Iterator<Item = &str> {
        self.premises.iter().chain([&self.denial.term]).flat_map(Term::free_atoms)
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let is_variable = |term: &&Term| match (term.word(0), term.items()) {
            ("declare-fun", [_, _, arguments, _]) => arguments.items().is_empty(),
            (command, _) => command == "declare-const",
        };
        self.premises.iter().filter(is_variable).map(|term| term.word(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lemma_that_could_ask_another_question_is_refused() {
        let signatures = Signatures::parse("(declare-fun f (Int) Int)").unwrap();
        let cases = [
            ("(assert true)", "must end with"),
            ("(assert (not true)) (declare-const a Int)", "must end with"),
            ("(push) (assert (not true))", "only declare"),
            ("(declare-fun f (Bool) Int) (assert (not true))", "already"),
        ];
        for (text, cause) in cases {
            assert!(Lemma::parse(text, &signatures).err().unwrap().1.contains(cause), "{text}");
        }
        let lemma = Lemma::parse(
            "(set-logic ALL) (declare-const a Int) (declare-fun b () Int) (assert (not true)) (check-sat)",
            &signatures,
        );
        assert!(lemma.unwrap().variables().eq(["a", "b"]));
    }
}
