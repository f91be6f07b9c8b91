//! Puts a proof script in the place of `Admitted`.
//!
//! What comes of it is checked like any submitted text, so a script that breaks out of its proof gains nothing.

use proofhouse_core::StatementName;
use proofhouse_core::attempt::Filled;

use super::lexer::{Sentence, Source, texts};
use super::outline::Outline;
use super::roles::{Role, Sort, Summary};

/// `None` if the file has no such open statement. The script takes the place of all of its proof so far.
pub fn fill_in(file: &[u8], name: &StatementName, script: &str) -> Option<Filled> {
    let (outline, script) = (Outline::of(file), script.trim_start_matches('\u{feff}'));
    let opening = outline.each_opening().find(|opening| opening.id() == *name)?;
    let item = &outline.items[opening.item];
    let proof = item.proof.as_ref()?.start..item.span.end;
    let (given, own) = (Frame::of(&outline.text[proof.clone()]), Frame::of(script));
    // The challenge's own may say `using` or `with`.
    let (kept, opener) = match (own.opener_end, given.opener_end) {
        (Some(_), _) => (0, "\n"),
        (None, Some(end)) => (end, "\n"),
        (None, None) => (0, " Proof.\n"),
    };
    let closer = match opening.sort {
        _ if own.is_closed => "\n",
        Sort::Theorem => "\nQed.",
        Sort::Definition => "\nDefined.",
    };
    let (before, after) =
        (&file[..outline.skipped + proof.start + kept], &file[outline.skipped + proof.end..]);
    Some(Filled {
        text: [before, opener.as_bytes(), script.as_bytes(), closer.as_bytes(), after].concat(),
        lines_before: 1 + before.iter().filter(|byte| **byte == b'\n').count() as u32,
    })
}

/// What a script has of `Proof` and `Qed`.
#[derive(Default)]
struct Frame {
    opener_end: Option<usize>,
    is_closed: bool,
}

impl Frame {
    fn of(script: &str) -> Self {
        let mut frame = Self::default();
        Source::without_a_mark(script).for_each_sentence(|sentence: &Sentence| {
            if !sentence.in_doubtful_comment && !frame.is_closed {
                frame.opener_end =
                    frame.opener_end.or((texts(&sentence.tokens) == ["Proof"]).then_some(sentence.end));
                frame.is_closed =
                    Summary::of(sentence, script).is_some_and(|it| matches!(it.role, Role::Ends(_)));
            }
        });
        frame
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_may_leave_out_its_first_and_last_words() {
        let cases = [
            ("Lemma a : P. Admitted. Check a.", "b.", "Lemma a : P. Proof.\nb.\nQed. Check a."),
            ("Lemma a : P. Proof. c. admit. Admitted.", "b. Qed.", "Lemma a : P. Proof.\nb. Qed.\n"),
            ("Lemma a : P. Proof using x. Admitted.", "b.", "Lemma a : P. Proof using x.\nb.\nQed."),
            (
                "Lemma a : P. Proof. Admitted.",
                "\u{feff}(* Qed. *) Proof. b.",
                "Lemma a : P.\n(* Qed. *) Proof. b.\nQed.",
            ),
            ("Lemma a : P. Admitted.", "Proof I.", "Lemma a : P.\nProof I.\n"),
            (
                "\u{feff}Lemma a : P.\r\nProof.\r\n",
                "{ b. } Qed.",
                "\u{feff}Lemma a : P.\r\nProof.\n{ b. } Qed.\n\r\n",
            ),
            (
                "Goal P. Admitted. Definition a : T. Admitted.",
                "b.",
                "Goal P. Admitted. Definition a : T. Proof.\nb.\nDefined.",
            ),
        ];
        for (file, script, expected) in cases {
            let filled = fill_in(file.as_bytes(), &"a".parse().unwrap(), script).unwrap();
            assert_eq!(String::from_utf8(filled.text).unwrap(), expected);
            let own = expected.lines().nth(filled.lines_before as usize).unwrap();
            assert_eq!(own, script.trim_start_matches('\u{feff}'));
        }
        assert!(fill_in(b"Lemma a : P. b. Qed.", &"a".parse().unwrap(), "b.").is_none());
    }
}
