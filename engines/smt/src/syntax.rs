//! SMT-LIB text as trees. Z3 is given only what is printed from them, so it cannot read a file otherwise than we do.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

const MAX_DEPTH: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Atom(String),
    List(Vec<Term>),
}

/// A term that stands at the top of a file.
#[derive(Clone, Debug)]
pub struct Command {
    pub term: Term,
    pub line: u32,
}

/// What is wrong, and on which line.
pub type Fault = (u32, String);

impl Term {
    pub fn atom(&self) -> Option<&str> {
        if let Self::Atom(atom) = self { Some(atom) } else { None }
    }

    /// Empty for an atom.
    pub fn items(&self) -> &[Term] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The atom at a place in a list, or `""`.
    pub fn word(&self, place: usize) -> &str {
        self.items().get(place).and_then(Self::atom).unwrap_or_default()
    }

    /// The atoms that no parameter, `let` or quantifier in it binds.
    pub fn free_atoms(&self) -> Vec<&str> {
        let (bound, values, body) = match (self.word(0), self.items()) {
            ("let", [_, bound, body]) => (bound.items(), bound.items(), body),
            ("forall" | "exists" | "lambda", [_, bound, body]) | ("define-fun", [_, _, bound, _, body]) => {
                (bound.items(), &[][..], body)
            }
            (_, items) => {
                return self.atom().into_iter().chain(items.iter().flat_map(Self::free_atoms)).collect();
            }
        };
        let bound = HashSet::<_>::from_iter(bound.iter().map(|binding| binding.word(0)));
        let in_values = values.iter().filter_map(|binding| binding.items().get(1)).flat_map(Self::free_atoms);
        body.free_atoms().into_iter().filter(|atom| !bound.contains(atom)).chain(in_values).collect()
    }

    /// At any depth.
    pub fn atoms(&self) -> Vec<&str> {
        let (mut atoms, mut pending) = (Vec::new(), vec![self]);
        while let Some(term) = pending.pop() {
            atoms.extend(term.atom());
            pending.extend(term.items());
        }
        atoms
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::List(items) = self else { return f.write_str(self.atom().unwrap_or_default()) };
        f.write_str("(")?;
        items
            .iter()
            .enumerate()
            .try_for_each(|(place, item)| write!(f, "{}{item}", if place > 0 { " " } else { "" }))?;
        f.write_str(")")
    }
}

const SYMBOL: &str = r"[A-Za-z~!@$%^&*_+=<>.?/-][A-Za-z0-9~!@$%^&*_+=<>.?/-]*";

pub fn is_simple_symbol(atom: &str) -> bool {
    static WHOLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("^{SYMBOL}$")).expect("the pattern is valid"));
    WHOLE.is_match(atom)
}

/// Whether an atom is one that every solver reads alike: no keyword, quoted symbol, or string with odd characters.
pub fn is_plain(atom: &str) -> bool {
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"^([0-9]+(\.[0-9]+)?|#x[0-9A-Fa-f]+|#b[01]+|"([ !#-\[\]-~]|""|\\u\{[0-9A-Fa-f]{1,5}\})*")$"#,
        )
        .expect("the pattern is valid")
    });
    is_simple_symbol(atom) || LITERAL.is_match(atom)
}

pub fn parse(text: &str) -> Result<Vec<Command>, Fault> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\s+|;[^\n]*|"([^"]|"")*"|\|[^|]*\||[^\s()";|]+|."#).expect("the pattern is valid")
    });
    let (mut commands, mut open, mut line) = (Vec::new(), Vec::<(u32, Vec<Term>)>::new(), 1);
    for token in TOKEN.find_iter(text).map(|token| token.as_str()) {
        let ended = match token {
            "(" if open.len() == MAX_DEPTH => {
                return Err((line, format!("terms can be nested {MAX_DEPTH} deep at most")));
            }
            "(" => {
                open.push((line, Vec::new()));
                None
            }
            ")" => Some(
                open.pop()
                    .map(|(start, items)| (start, Term::List(items)))
                    .ok_or((line, "this `)` closes nothing".into()))?,
            ),
            "\"" | "|" => return Err((line, format!("this `{token}` is never closed"))),
            _ if token.starts_with(|c: char| c == ';' || c.is_whitespace()) => None,
            _ => {
                // `|x|` and `x` are one symbol.
                let bare = token.strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
                Some((line, Term::Atom(bare.filter(|bare| is_simple_symbol(bare)).unwrap_or(token).into())))
            }
        };
        match (ended, open.last_mut()) {
            (Some((_, term)), Some((_, items))) => items.push(term),
            (Some((line, term)), None) => commands.push(Command { term, line }),
            (None, _) => {}
        }
        line += token.matches('\n').count() as u32;
    }
    match open.first() {
        Some((start, _)) => Err((*start, "this `(` is never closed".into())),
        None => Ok(commands),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn printed(text: &str) -> Result<Vec<String>, Fault> {
        Ok(parse(text)?.iter().map(|command| command.term.to_string()).collect())
    }

    #[test]
    fn comments_strings_and_quoted_symbols_hide_no_parenthesis() {
        let text = "; (\r\n(a \"b\"\")\" |c)| ; )\n |d|)\n(e)";
        assert_eq!(printed(text).unwrap(), [r#"(a "b"")" |c)| d)"#, "(e)"]);
        assert_eq!(Vec::from_iter(parse(text).unwrap().iter().map(|command| command.line)), [2, 4]);
    }

    #[test]
    fn the_deepest_term_fits_the_stack() {
        let text = format!("{}a{}", "(f ".repeat(MAX_DEPTH), ")".repeat(MAX_DEPTH));
        let term = &parse(&text).unwrap()[0].term;
        assert_eq!((term.free_atoms().len(), term.to_string()), (MAX_DEPTH + 1, text));
    }

    #[test]
    fn faults_name_their_line() {
        for (text, line) in
            [("\n(a (b)", 2), ("(a)\n\n)", 3), ("(a\n\"b)", 2), (&"(".repeat(MAX_DEPTH + 1), 1)]
        {
            assert_eq!(parse(text).unwrap_err().0, line, "{text}");
        }
    }

    #[test]
    fn what_a_solver_might_read_otherwise_is_not_plain() {
        assert!(["a.b?", "<=", "12", "1.5", "#xFf", r#""a""b\u{41}""#].into_iter().all(is_plain));
        assert!(
            ![":named", "|a b|", "1a", "#|", "#b2", r#""\""#, "\"a\nb\"", "a\0", "é"]
                .into_iter()
                .any(is_plain)
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_is_printed_reads_back_the_same(text in r#"\([ab();"| \n]{0,12}\)"#) {
            if let Ok(first) = printed(&text) {
                prop_assert_eq!(printed(&first.join("\n")), Ok(first));
            }
        }
    }
}
