//! Identifiers. Each is checked when it is parsed, so it is safe in a path. A format may allow fewer.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use uuid::Uuid;

#[derive(Debug, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct InvalidName {
    text: String,
    expected: &'static str,
}

impl InvalidName {
    pub fn new(text: &str, expected: &'static str) -> Self {
        Self { text: text.chars().take(400).collect(), expected }
    }
}

fn require(valid: bool, text: &str, expected: &'static str) -> Result<(), InvalidName> {
    valid.then_some(()).ok_or_else(|| InvalidName::new(text, expected))
}

/// Whether `text` is at most `longest` characters, which are in `class` or, after the first, in `extra`.
fn is_word(text: &str, longest: usize, class: fn(char) -> bool, extra: &str) -> bool {
    text.len() <= longest && text.starts_with(class) && text.chars().all(|c| class(c) || extra.contains(c))
}

fn is_part_of_an_id(text: &str, longest: usize) -> bool {
    is_word(text, longest, |c| c.is_alphanumeric() || c == '_', "'.+-")
}

/// `project/harness`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct HarnessId {
    project: String,
    name: String,
}

impl HarnessId {
    pub fn new(project: &str, name: &str) -> Result<Self, InvalidName> {
        require(is_part_of_an_id(project, 100), project, "a project's name")?;
        require(is_part_of_an_id(name, 150), name, "a harness's name")?;
        Ok(Self { project: project.into(), name: name.into() })
    }

    pub fn project(&self) -> &str {
        &self.project
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn statement(&self, name: StatementName) -> StatementId {
        StatementId { harness: self.clone(), name }
    }
}

impl FromStr for HarnessId {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let (project, name) = text.split_once('/').unwrap_or((text, ""));
        Self::new(project, name)
    }
}

impl fmt::Display for HarnessId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.project, self.name)
    }
}

/// A statement's name within its harness.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct StatementName(String);

impl StatementName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for StatementName {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        require(is_part_of_an_id(text, 200), text, "a statement's name")?;
        Ok(Self(text.into()))
    }
}

impl fmt::Display for StatementName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `project/harness/name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct StatementId {
    pub harness: HarnessId,
    pub name: StatementName,
}

impl FromStr for StatementId {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let parts: Vec<_> = text.split('/').collect();
        require(parts.len() == 3, text, "a statement's id, which is project/harness/name")?;
        Ok(HarnessId::new(parts[0], parts[1])?.statement(parts[2].parse()?))
    }
}

impl fmt::Display for StatementId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.harness, self.name)
    }
}

/// A statement's id, and perhaps a revision of it: `project/harness/name@r2`.
#[derive(Clone, Debug, PartialEq, Eq, DeserializeFromStr)]
pub struct Citation {
    pub id: StatementId,
    pub revision: Option<u32>,
}

impl FromStr for Citation {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let cited = text.rsplit_once("@r").and_then(|(id, number)| Some((id, Some(number.parse().ok()?))));
        let (id, revision) = cited.unwrap_or((text, None));
        Ok(Self { id: id.parse()?, revision })
    }
}

/// Who submits. Ownership, idempotency keys and private cache entries belong to an account.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct AccountName(String);

impl AccountName {
    /// The account under which the service checks what the catalog holds.
    pub fn service() -> Self {
        Self("proofhouse".into())
    }

    pub fn of_github_user(login: &str) -> Result<Self, InvalidName> {
        format!("github:{login}").parse()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for AccountName {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let expected = "an account's name: up to 100 letters, digits, spaces and . _ - + @ : [ ]";
        require(is_word(text, 100, char::is_alphanumeric, " ._-+@:[]"), text, expected)?;
        Ok(Self(text.into()))
    }
}

impl fmt::Display for AccountName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SubmissionId(pub Uuid);

impl SubmissionId {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

impl FromStr for SubmissionId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, uuid::Error> {
        text.parse().map(Self)
    }
}

impl fmt::Display for SubmissionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A git commit's full name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct CommitId(String);

impl CommitId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for CommitId {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let is_hex = text.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        require(is_hex && matches!(text.len(), 40 | 64), text, "a commit's full name")?;
        Ok(Self(text.into()))
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The names of what is listed in the code. What was stored before there was a choice has the default.
macro_rules! listed_name {
    ($($name:ident, by default $default:literal;)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr)]
        pub struct $name(Cow<'static, str>);

        impl $name {
            pub const fn new(name: &'static str) -> Self {
                Self(Cow::Borrowed(name))
            }

            pub fn is_default(&self) -> bool {
                self.0 == $default
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new($default)
            }
        }

        impl FromStr for $name {
            type Err = InvalidName;

            fn from_str(text: &str) -> Result<Self, InvalidName> {
                require(is_word(text, 50, |c| c.is_ascii_lowercase(), "0123456789-"), text, "a lower-case name")?;
                Ok(Self(text.to_owned().into()))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

listed_name! {
    EngineName, by default "rocq";
    FormatName, by default "upstream";
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_keep_their_spelling() {
        for text in ["7zip-c/Fuzz.Target++/plain_halts", "LF/Basics/NatPlayground.plus_O_n'", "a/b/α₁"] {
            assert_eq!(text.parse::<StatementId>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn an_id_cannot_climb_a_path_or_hold_a_blank() {
        for text in ["a/b", "a/b/c/d", "a/../c", "a/b/c. Axiom x", "a//c", "a/b/-c", "a/b/c\""] {
            assert!(text.parse::<StatementId>().is_err(), "{text}");
        }
    }

    #[test]
    fn projects_sort_by_name_before_their_harnesses_are_compared() {
        let id = |text: &str| text.parse::<HarnessId>().unwrap();
        assert!(id("zlib/z") < id("zlib-ng/a"));
    }
}
