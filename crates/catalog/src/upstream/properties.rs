//! What holds of placing on any input. `tests/fuzz` searches for exceptions, and the test here samples.

use proofhouse_core::{Digest, clean_path};

use super::upload::place;

/// Takes a path a line. None that is let through can leave its folder, or break out of quotes.
pub fn of_paths(bytes: &[u8]) {
    let assert_plain = |path: &String| {
        assert!(path.split('/').all(|part| !matches!(part, "" | "." | "..")), "{path:?}");
        assert!(!path.contains(|c: char| c.is_control() || "\"\\".contains(c)), "{path:?}");
    };
    let paths =
        Vec::from_iter(String::from_utf8_lossy(bytes).split('\n').filter_map(|sent| clean_path(sent).ok()?));
    paths.iter().for_each(assert_plain);
    let files = paths.into_iter().map(|path| (path, Digest::of(""))).collect();
    let (harness, claimed) =
        ("p/h".parse().expect("it is an id"), ["s".parse().expect("it is a name")].into());
    if let Ok(placed) = place(&files, &harness, &claimed) {
        placed.files.keys().for_each(assert_plain);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn paths(text in r#"(proofs/p/h/|projects/|lib/|s/|Proof\.v|proof\.yaml|\.\.?|[/\\\n":]|__MACOSX|(?s:.)){0,30}"#) {
            super::of_paths(text.as_bytes());
        }
    }
}
