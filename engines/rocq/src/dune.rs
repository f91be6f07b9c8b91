//! As much of dune's files as says how Rocq files are compiled.

use std::sync::LazyLock;

use regex::Regex;

/// Parentheses, strings and atoms, without the comments.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#";[^\n]*|[()]|"\\[|>][^\n]*|"(?s:\\.|[^"\\])*"|[^\s()";]+"#)
            .expect("the pattern is valid")
    });
    TOKEN.find_iter(text).map(|token| token.as_str()).filter(|token| !token.starts_with(';'))
}

/// The tokens of each stanza. An unfinished one comes last, for dune to complain of.
pub fn stanzas(text: &str) -> Vec<Vec<&str>> {
    lists(&Vec::from_iter(tokens(text)))
}

fn lists<'a>(tokens: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut depth = 0;
    let is_the_end = |token: &&str| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0
    };
    tokens.split_inclusive(is_the_end).map(<[_]>::to_vec).collect()
}

/// A `rocq.theory` or `coq.theory` stanza.
pub struct Theory<'a>(Vec<Vec<&'a str>>);

impl<'a> Theory<'a> {
    pub fn of(stanza: &[&'a str]) -> Option<Self> {
        let ["(", "rocq.theory" | "coq.theory", fields @ .., ")"] = stanza else { return None };
        Some(Self(lists(fields)))
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|field| field.get(1).copied())
    }

    /// The atoms and strings of a field, however they are grouped.
    pub fn values(&self, name: &str) -> Vec<&'a str> {
        let values = self.0.iter().filter(|field| field.get(1) == Some(&name)).flat_map(|field| &field[2..]);
        values.filter(|token| !matches!(**token, "(" | ")")).map(|token| token.trim_matches('"')).collect()
    }
}
