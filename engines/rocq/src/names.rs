//! Rocq's names.

use std::collections::BTreeSet;

use proofhouse_core::decode_text;

/// Whether `text` can name a module.
pub fn is_identifier(text: &str) -> bool {
    let may_start = |c: char| c.is_alphabetic() || c == '_';
    text != "_"
        && text.len() <= 200
        && text.starts_with(may_start)
        && text.chars().all(|c| may_start(c) || c.is_ascii_digit() || c == '\'')
}

/// Such as `Stdlib.Lists.List`.
pub fn is_logical_path(text: &str) -> bool {
    text.split('.').all(is_identifier)
}

/// The fully qualified names in a list of allowed axioms.
pub fn parse_allowed_axioms(file: &[u8]) -> BTreeSet<String> {
    let text = decode_text(file);
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(Into::into)
        .collect()
}
