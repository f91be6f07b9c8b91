//! A file of the catalog, as pages show it.

use std::ops::Range;

use proofhouse_core::format::Harness;
use proofhouse_core::{decode_text, printable};

use super::session::Visitor;

const MAX_LINES: usize = 5000;

pub async fn lines_of(visitor: &Visitor, harness: &dyn Harness, path: &str) -> Option<Vec<String>> {
    let bytes = visitor.service.read_catalog_file(path, *harness.trusted().get(path)?).await?;
    Some(decode_text(&bytes).lines().take(MAX_LINES).map(printable).collect())
}

/// The paragraph that defines `name`.
pub fn paragraph_of(name: &str, lines: &[String]) -> Range<usize> {
    let declares = |line: &String| {
        let mut words =
            line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        line.starts_with(char::is_uppercase) && words.nth(1) == Some(name)
    };
    let is_blank = |line: &String| line.trim().is_empty();
    lines.iter().position(declares).map_or(0..0, |at| {
        let start = lines[..at].iter().rposition(is_blank).map_or(0, |blank| blank + 1);
        start..lines[at..].iter().position(is_blank).map_or(lines.len(), |length| at + length)
    })
}
