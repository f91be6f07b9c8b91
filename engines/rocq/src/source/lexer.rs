//! Splits Rocq text into sentences of tokens, without knowing its notations.
//!
//! A notation can add a token such as `+(*`, after which Rocq reads on where we would see a comment.
//! No token holds a blank, so only a `(*` that follows something else is in doubt. What such a
//! comment holds is lexed as well, apart from the text around it.

use proofhouse_core::Position;

/// A rule's finding: a byte offset, and what is wrong there.
pub type Finding = (usize, String);

const MAX_DOUBTFUL_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier, qualified or not.
    Word,
    Number,
    /// A string, with its quotes.
    String,
    /// Any other single character, or `:=`.
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Token<'a> {
    /// What stands between a string's quotes.
    pub fn string(&self) -> Option<&'a str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }
}

#[derive(Default)]
pub struct Sentence<'a> {
    /// Without the final dot.
    pub tokens: Vec<Token<'a>>,
    /// The offset after it.
    pub end: usize,
    /// Where comments start that follow no blank.
    pub doubtful_comments: Vec<usize>,
    pub in_doubtful_comment: bool,
}

const MODIFIERS: &[&str] = &[
    "Time",
    "Instructions",
    "Fail",
    "Succeed",
    "Timeout",
    "Redirect",
    "Profile",
    "AllocLimit",
    "Mw",
    "kw",
    "Local",
    "Global",
    "Polymorphic",
    "Monomorphic",
    "Program",
    "Cumulative",
    "NonCumulative",
    "Private",
];

impl<'a> Sentence<'a> {
    /// The tokens that follow any bullets, braces, goal selectors, attributes and modifiers.
    pub fn command(&self) -> &[Token<'a>] {
        let mut brackets = 0_usize;
        let start = self.tokens.iter().position(|token| {
            match token.text {
                "[" => brackets += 1,
                "]" => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            brackets == 0 && token.kind == Kind::Word && !MODIFIERS.contains(&token.text)
        });
        &self.tokens[start.unwrap_or(self.tokens.len())..]
    }

    /// All that comes before the command.
    pub fn modifiers(&self) -> &[Token<'a>] {
        &self.tokens[..self.tokens.len() - self.command().len()]
    }

    /// Whether `Fail` or `Succeed` takes the command back.
    pub fn is_undone(&self) -> bool {
        self.modifiers().iter().any(|token| matches!(token.text, "Fail" | "Succeed"))
    }

    /// The tokens from each token onwards.
    pub fn tails(&self) -> impl Iterator<Item = &[Token<'a>]> {
        (0..self.tokens.len()).map(|start| &self.tokens[start..])
    }
}

/// The texts of the first `N` tokens, with `""` for each that is missing.
pub fn texts<'a, const N: usize>(tokens: &[Token<'a>]) -> [&'a str; N] {
    std::array::from_fn(|index| tokens.get(index).map_or("", |token| token.text))
}

/// A module that is not given by `:=` stays open until its `End`. `with` and `let` have a `:=` of their own.
pub fn opens_a_block(command: &[Token]) -> bool {
    let count = |wanted: fn([&str; 2]) -> bool| {
        (0..command.len()).filter(|at| wanted(texts(&command[*at..]))).count()
    };
    count(|pair| pair[0] == ":=")
        <= count(|pair| matches!(pair, ["with", "Definition" | "Module"] | ["let", _]))
}

pub struct Source<'a> {
    pub text: &'a str,
    line_starts: Vec<u32>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::without_a_mark(text.strip_prefix('\u{feff}').unwrap_or(text))
    }

    pub fn without_a_mark(text: &'a str) -> Self {
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        Self { text, line_starts }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start as usize <= offset);
        Position { line: line as u32, column: offset as u32 - self.line_starts[line - 1] }
    }

    /// The nearest offset in the text, if it has no such place.
    pub fn offset(&self, Position { line, column }: Position) -> usize {
        let start = self.line_starts.get((line as usize).saturating_sub(1));
        start.map_or(self.text.len(), |start| (*start as usize + column as usize).min(self.text.len()))
    }

    /// The text from `offset` to the end of its line.
    pub fn rest_of_line(&self, offset: usize) -> &'a str {
        let next = self.line_starts.get(self.position(offset).line as usize);
        &self.text[offset..next.map_or(self.text.len(), |start| *start as usize)]
    }

    pub fn byte_before(&self, offset: usize) -> Option<u8> {
        self.text.as_bytes()[..offset].last().copied()
    }

    /// Returns the offset at which it gave up, if doubtful comments nest too deeply.
    pub fn for_each_sentence(&self, mut visit: impl FnMut(&Sentence<'a>)) -> Option<usize> {
        let mut current = Sentence::default();
        let mut interrupted = Vec::new();
        let mut offset = 0;
        while let Some(first) = self.text[offset..].chars().next() {
            let rest = &self.text[offset..];
            offset += if is_blank(first) {
                1
            } else if rest.starts_with("(*") {
                if self.byte_before(offset).is_none_or(|byte| is_blank(byte.into())) {
                    comment_length(rest)
                } else if interrupted.len() == MAX_DOUBTFUL_DEPTH {
                    return Some(offset);
                } else {
                    current.doubtful_comments.push(offset);
                    let inside = Sentence { in_doubtful_comment: true, ..Sentence::default() };
                    interrupted.push(std::mem::replace(&mut current, inside));
                    2
                }
            } else if let Some(outside) = interrupted.pop_if(|_| rest.starts_with("*)")) {
                visit(&std::mem::replace(&mut current, outside));
                2
            } else if let Some(length) = terminator_length(rest) {
                current.end = offset + length;
                visit(&current);
                current.tokens.clear();
                current.doubtful_comments.clear();
                length
            } else {
                let (kind, length) = token(first, rest);
                current.tokens.push(Token { kind, text: &rest[..length], offset });
                current.end = offset + length;
                length
            };
        }
        interrupted.iter().chain([&current]).for_each(visit);
        None
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn run_length(text: &str, class: impl Fn(char) -> bool) -> usize {
    text.find(|c| !class(c)).unwrap_or(text.len())
}

/// `.` and `...` end a sentence when a blank follows. `..` never does.
fn terminator_length(text: &str) -> Option<usize> {
    let after = text.strip_prefix("...").or_else(|| text.strip_prefix('.'))?;
    after.chars().next().is_none_or(is_blank).then_some(text.len() - after.len())
}

fn token(first: char, text: &str) -> (Kind, usize) {
    match first {
        '"' => (Kind::String, string_length(text.as_bytes())),
        '0' if text.starts_with("0x") || text.starts_with("0X") => {
            (Kind::Number, 2 + run_length(&text[2..], |c| c.is_ascii_hexdigit() || c == '_'))
        }
        '0'..='9' => (Kind::Number, run_length(text, |c| c.is_ascii_digit() || c == '_')),
        _ if starts_word(first) => (Kind::Word, word_length(text)),
        _ if text.starts_with(":=") || text.starts_with("..") => (Kind::Symbol, 2),
        _ => (Kind::Symbol, first.len_utf8()),
    }
}

fn word_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += run_length(&text[length..], |c| c.is_alphanumeric() || matches!(c, '_' | '\''));
        match text[length..].strip_prefix('.') {
            Some(field) if field.starts_with(starts_word) => length += 1,
            _ => return length,
        }
    }
}

/// Within a string, `""` is a quote.
fn string_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        match bytes[length..] {
            [] => return length,
            [b'"', b'"', ..] => length += 2,
            [b'"', ..] => return length + 1,
            _ => length += 1,
        }
    }
}

/// Comments nest, and a string within one hides a `*)`.
fn comment_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let (mut length, mut depth) = (2, 1);
    while depth > 0 && length < bytes.len() {
        match bytes[length..] {
            [b'(', b'*', ..] => (length, depth) = (length + 2, depth + 1),
            [b'*', b')', ..] => (length, depth) = (length + 2, depth - 1),
            [b'"', ..] => length += string_length(&bytes[length..]),
            _ => length += 1,
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sentences(text: &str) -> Vec<String> {
        let mut found = Vec::new();
        Source::new(text).for_each_sentence(|sentence| {
            let words: Vec<_> = sentence.tokens.iter().map(|token| token.text).collect();
            if !words.is_empty() {
                found
                    .push(if sentence.in_doubtful_comment { "? " } else { "" }.to_owned() + &words.join(" "));
            }
        });
        found
    }

    #[test]
    fn sentences_end_at_a_dot_before_a_blank() {
        assert_eq!(
            sentences("a A.b'. c .. d... e x.1 \"s. \"\"\"."),
            ["a A.b'", "c .. d", "e x . 1 \"s. \"\"\""]
        );
    }

    #[test]
    fn comments_nest_and_hold_strings() {
        assert_eq!(sentences("a (* b (* c *) \"*)\" d. *) e. (* open"), ["a e"]);
    }

    #[test]
    fn a_comment_that_follows_no_blank_is_read_both_ways() {
        assert_eq!(sentences("a +(* b. c (* gone *) d *) e."), ["? b", "? c d", "a + e"]);
    }
}
