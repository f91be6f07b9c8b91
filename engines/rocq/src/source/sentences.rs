//! The sentence at which Rocq has stopped, and where to cut a file so that it stops just before.

use proofhouse_core::Position;

use super::lexer::{Kind, Sentence, Source, Token, texts};

/// No proof is open after one of these.
const OUTSIDE_PROOFS: &[&str] =
    &["Qed", "Defined", "Admitted", "Abort", "End", "Require", "From", "Import", "Export"];

/// Where Rocq gave up on a file.
#[derive(Clone, Copy)]
pub enum Stopped {
    At(Position),
    AtTheEnd,
}

/// How many bytes come before the sentence at which Rocq stopped, if a proof may be open there.
/// Its bullets and braces count as before it, since they choose the goal that it works on.
pub fn proof_before(bytes: &[u8], stop: Stopped) -> Option<usize> {
    let fault = match stop {
        Stopped::At(position) => position,
        Stopped::AtTheEnd => Position { line: u32::MAX, column: 0 },
    };
    let text = str::from_utf8(bytes).ok()?;
    let source = Source::new(text);
    let (mut cut, mut may_be_open) = (None, false);
    source.for_each_sentence(|sentence: &Sentence| {
        let Some(first) = sentence.tokens.first().filter(|_| !sentence.in_doubtful_comment) else { return };
        if source.position(first.offset) > fault {
            return;
        }
        let structures = |token: &&Token| {
            source.position(token.offset) < fault
                && (token.kind == Kind::Number || "-+*{}:".contains(token.text))
        };
        let last_mark =
            sentence.tokens.iter().take_while(structures).filter(|token| "-+*{}".contains(token.text)).last();
        cut = may_be_open.then(|| last_mark.map_or(first.offset, |mark| mark.offset + 1));
        may_be_open = !OUTSIDE_PROOFS.contains(&texts::<1>(sentence.command())[0]);
    });
    if matches!(stop, Stopped::AtTheEnd) {
        return may_be_open.then_some(bytes.len());
    }
    Some(cut? + text.len() - text.trim_start_matches('\u{feff}').len())
}

/// Without its bullets and braces.
pub fn sentence_at(bytes: &[u8], position: Position) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    let (source, mut found) = (Source::new(&text), None);
    let offset = source.offset(position);
    source.for_each_sentence(|sentence: &Sentence| {
        if found.is_none() && sentence.end > offset && !sentence.in_doubtful_comment {
            let first = sentence.tokens.iter().find(|token| !"-+*{}".contains(token.text));
            found = first.map(|first| source.text[first.offset..sentence.end].to_owned());
        }
    });
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_found_from_any_place_in_it() {
        let at = |line, column| sentence_at(b"Goal a.\n- { split;\n  loop. b.", Position { line, column });
        assert_eq!([at(2, 4), at(3, 2)].map(Option::unwrap), ["split;\n  loop."; 2]);
        assert_eq!((at(3, 8).unwrap(), at(4, 0)), ("b.".into(), None));
    }

    #[test]
    fn the_cut_keeps_the_bullets_and_drops_the_whole_sentence() {
        let cases = [
            ("Goal a. split; @auto. b.", Some("Goal a. ")),
            ("\u{feff}Goal a. (* b. *) - { @auto. }", Some("\u{feff}Goal a. (* b. *) - {")),
            ("Goal a. 2: { exact @I. }", Some("Goal a. 2: {")),
            ("Goal a. 2: @auto.", Some("Goal a. ")),
            ("Goal a. - b. @- c.", Some("Goal a. - b. ")),
            ("Goal a. Qed. Check @b.", None),
            ("Require @A.", None),
        ];
        for (marked, before) in cases {
            let column = marked.trim_start_matches('\u{feff}').find('@').unwrap() as u32;
            let text = marked.replace('@', "");
            assert_eq!(
                proof_before(text.as_bytes(), Stopped::At(Position { line: 1, column }))
                    .map(|cut| &text[..cut]),
                before
            );
        }
    }
}
