use std::borrow::Cow;

use serde::de::DeserializeOwned;

/// The text of a file that a person saved: UTF-8, or whatever its byte order mark says.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Parses a YAML file. The error is one line, with the position.
pub fn parse_yaml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_saphyr::from_str(&decode_text(bytes)).map_err(|error| error.without_snippet().to_string())
}

/// Whether a terminal would obey the character, or it would reorder the text around it. Line ends and tabs are not.
pub fn is_active(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With every [active](is_active) character escaped.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|c| if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) });
    shown
}

/// The end of a log.
pub fn tail(log: &str) -> &str {
    log[log.ceil_char_boundary(log.len().saturating_sub(2000))..].trim()
}

/// `A`, `A and B`, or `A, B and C`.
pub fn in_words(phrases: &[String]) -> String {
    match phrases {
        [] => "-".into(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}
