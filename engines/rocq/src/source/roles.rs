//! What one sentence does to the structure of its file.

use proofhouse_core::Digest;

use super::lexer::{Kind, Sentence, Token, opens_a_block, texts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Theorem,
    Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofEnd {
    Finished,
    Admitted,
    Aborted,
    /// It just stops.
    Missing,
}

pub enum Role {
    /// With whether it is sure to open a proof.
    Declares(Sort, bool),
    /// With whether that depends on no open section.
    Assumes(bool),
    AssumesAModule,
    /// `Module M := ...`, or `Include`.
    Instantiates,
    Ends(ProofEnd),
    /// `Proof using`, which says what its theorem is to depend on.
    ChoosesVariables,
    Opens(BlockKind),
    Closes,
    Requires,
    AllowsNestedProofs,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Section,
    ModuleType,
    Module,
    Functor(Vec<Parameter>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// What goes after `Declare Module`, such as `Import X : T`.
    pub declaration: String,
}

pub struct Summary {
    pub start: usize,
    pub end: usize,
    pub role: Role,
    /// What it declares, assumes or opens.
    pub names: Vec<String>,
    /// Of its tokens, unless it is a tactic.
    pub digest: Option<Digest>,
}

pub const UNNAMED: &str = "Unnamed_thm";

impl Summary {
    /// `text` is the whole file's.
    pub fn of(sentence: &Sentence, text: &str) -> Option<Self> {
        let (start, command) = (sentence.tokens.first()?.offset, sentence.command());
        let is_a_command = command.first().is_some_and(|first| first.text.starts_with(char::is_uppercase));
        let (role, names) = if is_a_command && !sentence.is_undone() {
            role_of(sentence, text)
        } else {
            (Role::Other, Vec::new())
        };
        let digest =
            is_a_command.then(|| Digest::of_json(&Vec::from_iter(sentence.tokens.iter().map(|it| it.text))));
        Some(Self {
            start,
            end: sentence.end,
            role,
            names: names.into_iter().map(Into::into).collect(),
            digest,
        })
    }
}

fn role_of<'a>(sentence: &Sentence<'a>, text: &str) -> (Role, Vec<&'a str>) {
    let command = sentence.command();
    let has =
        |modifier: &str| sentence.modifiers().iter().any(|token| token.text.eq_ignore_ascii_case(modifier));
    let lacks_a_body = || !has_a_body(command) || has("refine");
    let nameless = |role| (role, Vec::new());
    match texts::<3>(command) {
        ["Theorem" | "Lemma" | "Fact" | "Remark" | "Corollary" | "Proposition" | "Property", ..] => {
            (Role::Declares(Sort::Theorem, true), declared(command))
        }
        ["Example", ..] => (Role::Declares(Sort::Theorem, lacks_a_body()), declared(command)),
        ["Goal", ..] => (Role::Declares(Sort::Theorem, true), vec![UNNAMED]),
        ["Instance", ..] => {
            (Role::Declares(Sort::Definition, lacks_a_body() && !has("program")), declared(command))
        }
        ["Definition" | "Fixpoint" | "CoFixpoint", ..] => {
            (Role::Declares(Sort::Definition, lacks_a_body()), declared(command))
        }
        ["Inductive" | "CoInductive" | "Variant" | "Record" | "Structure" | "Class", ..] => {
            (Role::Declares(Sort::Definition, false), declared(command))
        }
        ["Let", ..] => nameless(Role::Declares(Sort::Definition, lacks_a_body())),
        ["Next" | "Final", "Obligation", _] | ["Add", "Morphism", _] | ["Add", "Parametric", "Morphism"] => {
            nameless(Role::Declares(Sort::Definition, true))
        }
        ["Obligation", ..] if command.get(1).is_some_and(|it| it.kind == Kind::Number) => {
            nameless(Role::Declares(Sort::Definition, true))
        }
        [
            "Function" | "Equations" | "Derive" | "Notation" | "Infix" | "Abbreviation" | "Canonical"
            | "Coercion",
            ..,
        ] => nameless(Role::Declares(Sort::Definition, false)),

        ["Axiom" | "Axioms" | "Parameter" | "Parameters" | "Conjecture" | "Conjectures", ..] => {
            (Role::Assumes(true), bound(&command[1..]))
        }
        ["Variable" | "Variables" | "Hypothesis" | "Hypotheses" | "Context", ..] => {
            (Role::Assumes(false), bound(&command[1..]))
        }
        ["Declare", "Instance", name] => (Role::Assumes(true), vec![name]),
        ["Declare", "Module", _] => {
            (Role::AssumesAModule, Vec::from_iter(name_of_module(&command[2..]).first().map(|it| it.text)))
        }

        ["Qed" | "Defined", "", _] | ["Save", _, ""] => nameless(Role::Ends(ProofEnd::Finished)),
        ["Admitted", "", _] => nameless(Role::Ends(ProofEnd::Admitted)),
        ["Abort", ..] => nameless(Role::Ends(ProofEnd::Aborted)),
        ["Proof", "using", _] => nameless(Role::ChoosesVariables),
        ["Proof", "" | "with" | "Mode", _] => nameless(Role::Other),
        ["Proof", ..] => nameless(Role::Ends(ProofEnd::Finished)),

        ["Section", name, _] => (Role::Opens(BlockKind::Section), vec![name]),
        ["Module", "Type", name] if opens_a_block(command) => {
            (Role::Opens(BlockKind::ModuleType), vec![name])
        }
        ["Module", ..] if opens_a_block(command) => match name_of_module(&command[1..]) {
            [name, rest @ ..] => {
                let parameters = parameters(rest, text);
                let kind =
                    if parameters.is_empty() { BlockKind::Module } else { BlockKind::Functor(parameters) };
                (Role::Opens(kind), vec![name.text])
            }
            [] => nameless(Role::Other),
        },
        ["Module", ..] => {
            (Role::Instantiates, Vec::from_iter(name_of_module(&command[1..]).first().map(|it| it.text)))
        }
        ["Include", ..] => nameless(Role::Instantiates),
        ["End", _, ""] => nameless(Role::Closes),
        ["Require", ..] | ["From", _, "Require"] => nameless(Role::Requires),
        ["Set", "Nested", "Proofs"] => nameless(Role::AllowsNestedProofs),
        _ => nameless(Role::Other),
    }
}

/// Each token with the number of brackets and matches around it. A bracket counts as within itself.
fn with_depths<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut depth = 0_usize;
    tokens.iter().map(move |token| {
        depth += usize::from(matches!(token.text, "(" | "[" | "{" | "match"));
        let own = depth;
        depth = depth.saturating_sub(matches!(token.text, ")" | "]" | "}" | "end").into());
        (own, token)
    })
}

fn outermost<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    with_depths(tokens).filter(|(depth, _)| *depth == 0).map(|(_, token)| token.text)
}

/// A `let` or a `fix` in the type has a `:=` of its own.
fn has_a_body(command: &[Token]) -> bool {
    let (mut unclaimed, mut last) = (0, "");
    outermost(command).any(|word| {
        let binds = word == "let" || matches!(word, "fix" | "cofix") && last != "let";
        (unclaimed, last) = (unclaimed + i64::from(binds) - i64::from(word == ":="), word);
        unclaimed < 0
    })
}

/// The word after the keyword, and after each `with`.
fn declared<'a>(command: &[Token<'a>]) -> Vec<&'a str> {
    let words = Vec::from_iter(outermost(command));
    // A `with` after one of these is part of a term.
    let end = words.iter().position(|word| matches!(*word, "fix" | "cofix" | "where")).unwrap_or(words.len());
    // A notation may have one too, but no type or body follows that.
    let is_declared = |at: usize| {
        words[at + 1..]
            .iter()
            .find(|word| matches!(**word, ":" | ":=" | "with"))
            .is_some_and(|word| *word != "with")
    };
    let names = words[..end]
        .windows(2)
        .enumerate()
        .filter(|(at, pair)| *at == 0 || pair[0] == "with" && is_declared(*at));
    let is_a_name =
        |word: &&str| word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !word.contains('.');
    names.map(|(_, pair)| pair[1]).filter(is_a_name).collect()
}

/// `a` and `b` in `a b : T`, and in `(a : T) {b : U}`.
fn bound<'a>(binders: &[Token<'a>]) -> Vec<&'a str> {
    let level = usize::from(binders.first().is_some_and(|first| first.kind != Kind::Word));
    let (mut names, mut is_in_a_type) = (Vec::new(), false);
    for (_, token) in with_depths(binders).filter(|(depth, _)| *depth == level) {
        match token.text {
            ":" => is_in_a_type = true,
            ")" | "]" | "}" => is_in_a_type = false,
            name if token.kind == Kind::Word && !is_in_a_type => names.push(name),
            _ => {}
        }
    }
    names
}

/// The tokens from a module's name on, past any `Import` and its categories.
fn name_of_module<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let is_the_name = |(depth, token): (usize, &Token)| {
        depth == 0 && token.kind == Kind::Word && !matches!(token.text, "Import" | "Export")
    };
    &tokens[with_depths(tokens).position(is_the_name).unwrap_or(tokens.len())..]
}

fn parameters(mut tokens: &[Token], text: &str) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    while texts(tokens) == ["("]
        && let Some(close) = with_depths(tokens).position(|(depth, token)| depth == 1 && token.text == ")")
    {
        let (inner, names) = (&tokens[1..close], name_of_module(&tokens[1..close]));
        let Some(colon) = names.iter().position(|token| token.text == ":") else { break };
        let import = &text[inner[0].offset..names[0].offset];
        let ty = &text[names[colon].offset..tokens[close].offset];
        parameters.extend(names[..colon].iter().map(|Token { text: name, .. }| Parameter {
            name: name.to_string(),
            declaration: format!("{import}{name} {ty}"),
        }));
        tokens = &tokens[close + 1..];
    }
    parameters
}
