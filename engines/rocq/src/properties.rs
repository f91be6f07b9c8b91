//! What holds of our parsers on any input. `tests/fuzz` searches for exceptions, and the tests here sample.

use proofhouse_core::Position;

use crate::messages::last_error;
use crate::source::{Modules, Stopped, Visible, find_declaration, find_unfinished, proof_before, scan};

/// The lint refuses whatever is refused without it, and every position lies in the file.
pub fn of_the_lint(bytes: &[u8]) {
    let (with, without) = (scan(bytes, true), scan(bytes, false));
    assert!(without.violations.is_empty() || !with.violations.is_empty());
    assert_eq!(with.requires, without.requires);
    let lines = bytes.split(|byte| *byte == b'\n').count();
    let positions = with.violations.iter().map(|violation| violation.position);
    let declarations = [find_declaration(bytes, "t"), find_unfinished(bytes, "t")].into_iter().flatten();
    for position in positions.chain(declarations).chain([Position { line: 1, column: 9 }]) {
        assert!((1..=lines).contains(&(position.line as usize)));
        assert!(proof_before(bytes, Stopped::At(position)).is_none_or(|length| length <= bytes.len()));
    }
}

/// A `Require` leads only to a module that has the name which it asks for, and that it can see.
pub fn of_dependencies(bytes: &[u8]) {
    const MODULES: [&str; 5] = ["N.lib.A", "N.lib.B", "N.lib.B.A", "N.own.A", "N.other.C"];
    let modules = Modules::new(MODULES);
    let visible =
        [Visible { prefix: "N.own.", short_names: true }, Visible { prefix: "N.lib.", short_names: false }];
    for require in scan(bytes, false).requires {
        if let Ok(Some(found)) = modules.resolve(&require, 3, &visible) {
            let module = MODULES[found];
            assert!(format!(".{module}").ends_with(&format!(".{}", require.name)));
            assert!(visible.iter().any(|theory| module.starts_with(theory.prefix)));
        }
    }
}

/// Nothing that a proof prints takes the place of the error that follows it.
pub fn of_messages(bytes: &[u8]) {
    let printed = String::from_utf8_lossy(bytes);
    assert!(last_error(&printed).is_none_or(|error| printed.contains(&error.message)));
    assert!(proofhouse_core::tail(&printed).len() <= 2000);
    let error =
        last_error(&format!("{printed}\nFile \"A.v\", line 7, characters 2-5:\nError: the real one\n"));
    let expected = (Some(Position { line: 7, column: 2 }), "the real one".to_owned());
    assert_eq!(error.map(|error| (error.position, error.message)), Some(expected));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// Texts made of the words of one of the fuzzer's dictionaries.
    fn texts(dictionary: &str) -> impl Strategy<Value = Vec<u8>> + use<> {
        let word = |line: &str| {
            line[1..line.len() - 1].replace("\\x0a", "\n").replace("\\\"", "\"").replace("\\\\", "\\")
        };
        let words = prop::sample::select(Vec::from_iter(dictionary.lines().map(word)));
        let piece = prop_oneof![20 => words, 1 => any::<char>().prop_map(String::from)];
        prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat().into_bytes())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn the_lint(text in texts(include_str!("../../../tests/fuzz/dictionaries/lint"))) {
            super::of_the_lint(&text);
        }

        #[test]
        fn dependencies(text in texts(include_str!("../../../tests/fuzz/dictionaries/dependencies"))) {
            super::of_dependencies(&text);
        }

        #[test]
        fn messages(text in texts(include_str!("../../../tests/fuzz/dictionaries/messages"))) {
            super::of_messages(&text);
        }
    }
}
