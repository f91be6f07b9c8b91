//! Splits a source into words and signs.

const LONG_SIGNS: [&str; 8] = [":=", "=>", "->", "<=", "<:", "@{", ".(", "#["];
const KEYWORDS: [&str; 6] = ["as", "in", "return", "with", "end", "for"];

pub struct Tokens<'s> {
    rest: &'s str,
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { rest: source.trim_start() }
    }

    /// Empty at the end.
    pub fn peek(&self) -> &'s str {
        let bytes = self.rest.as_bytes();
        let is_in_a_word = |at: usize| match (bytes[at], bytes.get(at + 1)) {
            (b'.', Some(next)) => at > 0 && next.is_ascii_alphabetic(),
            (b'-', Some(next)) => next.is_ascii_digit(),
            (byte, _) => byte.is_ascii_alphanumeric() || b"_'%".contains(&byte),
        };
        let length = match (0..bytes.len()).take_while(|at| is_in_a_word(*at)).count() {
            0 if LONG_SIGNS.iter().any(|sign| self.rest.starts_with(sign)) => 2,
            0 => bytes.len().min(1),
            length => length,
        };
        &self.rest[..length]
    }

    pub fn take(&mut self) -> &'s str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.take() == token
    }

    pub fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "expected `{token}` at: {:.80}", self.rest);
    }

    pub fn is_at_a_word(&self) -> bool {
        let token = self.peek();
        token.contains(|it: char| it.is_alphanumeric() || it == '_') && !KEYWORDS.contains(&token)
    }

    pub fn word(&mut self) -> String {
        assert!(self.is_at_a_word(), "expected a word at: {:.80}", self.rest);
        self.take().into()
    }

    pub fn words(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.is_at_a_word().then(|| self.word())).collect()
    }

    pub fn number(&mut self) -> u64 {
        self.word().parse().unwrap()
    }
}
