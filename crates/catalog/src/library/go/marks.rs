//! The comments that make statements. This only lists them: the translator reads them, with Go's own parser.

use std::sync::LazyLock;

use proofhouse_core::decode_text;
use proofhouse_units::pattern;
use regex::Regex;

#[derive(Debug, PartialEq)]
pub struct Mark {
    /// It is empty for a lemma that has none, and for a mark above no function.
    pub name: String,
    pub is_lemma: bool,
    pub lines: (u32, u32),
}

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let comment = r#"(?:[^/"'`]|/[^/]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)*//"#;
    let lemma = format!(r"^(?:{comment}|\s*/?\*)\s*reqproof:lemma\b\s*(\w*)");
    let function = r"^func\s*(?:\(\s*(?:\w+\s+|\w+\b)??\*?\s*(\w+)\s*(?:\[[^\]]*\])?\s*\))?\s*(\w+)";
    [&*lemma, &format!(r"^{comment}\s*proofhouse:no-panic\b"), function].map(pattern)
});

/// The name of the function or the method that a line begins, such as `Parser.Next`.
pub fn function_in(line: &str) -> Option<String> {
    let found = PATTERNS[2].captures(line)?;
    Some(found.get(1).map_or(found[2].into(), |receiver| format!("{}.{}", receiver.as_str(), &found[2])))
}

pub fn find(source: &[u8]) -> Vec<Mark> {
    let ([lemma, no_panic, _], text) =
        (&*PATTERNS, decode_text(source).replace("\r\n", "\n").replace('\r', "\n"));
    let lines = Vec::from_iter(text.lines());
    let mark = |at: usize| {
        let comments = lines[at + 1..].iter().map_while(|line| line.trim().strip_prefix("//"));
        let (name, is_lemma, more) = match lemma.captures(lines[at]) {
            Some(found) => {
                let own = comments.take_while(|text| !text.trim().is_empty() && !text.contains("reqproof:"));
                (Some(found[1].to_owned()).filter(|name| name != "func"), true, own.count())
            }
            None if no_panic.is_match(lines[at]) => {
                let more = if lines[at].starts_with("func") { 0 } else { comments.count() + 1 };
                (lines.get(at + more).and_then(|line| function_in(line)), false, more)
            }
            None => return None,
        };
        let last = (at + more + 1).min(lines.len());
        Some(Mark { name: name.unwrap_or_default(), is_lemma, lines: (at as u32 + 1, last as u32) })
    };
    (0..lines.len()).filter_map(mark).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lemma_and_mark_is_listed_however_it_is_written() {
        let source = "\u{feff}//\treqproof:lemma a func() bool {\r\n// }\r\n//reqproof:lemma func()\n// reqproof:proptest x\n\
            // A // reqproof:lemma comment is one.\n/* reqproof:lemma b */\n// proofhouse:no-panic\n//\nfunc (p *P) Next() {}\n\
            // proofhouse:no-panic\nfunc (Stack[T]) Pop()\n// proofhouse:no-panic\nvar x = \"// reqproof:lemma c\"\nfunc F() { // proofhouse:no-panic\nx = \"//\" / 2 // reqproof:lemma d";
        let found = find(source.as_bytes());
        let expected =
            [("a", 1), ("", 3), ("b", 6), ("P.Next", 7), ("Stack.Pop", 10), ("", 12), ("F", 14), ("d", 15)];
        let found = Vec::from_iter(found.iter().map(|it| (&*it.name, it.lines.0)));
        assert_eq!(found, expected);
    }
}
