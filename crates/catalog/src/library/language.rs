//! What sets these formats apart.

use std::collections::BTreeSet;

use proofhouse_core::format::Explanation;
use proofhouse_core::{Digest, EngineName, FormatName, Scrutiny, Statement, Status};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// It is implemented by an engine's spec.
pub trait Language: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    const ENGINE: EngineName;
    /// The status of what is checked in full.
    const GIVES: Status;
    /// The step of a finding's report that runs its failure natively.
    const TO_REPRODUCE: &str;
    /// What is said of a file for which [`Language::needs_no_approval`] is false.
    const NEEDS_APPROVAL: &str;

    fn is_source(path: &str) -> bool;

    /// Whether no check reads the file.
    fn is_harmless(path: &str) -> bool;

    /// Of a change to a file of code, as far as its text tells. The engine sees more.
    fn needs_no_approval(before: &[u8], after: &[u8]) -> bool;

    fn format(&self) -> FormatName;

    fn code(&self) -> &BTreeSet<String>;

    fn scrutiny(&self) -> &Scrutiny;

    fn with_scrutiny(self, scrutiny: Scrutiny) -> Self;

    /// Covers those that bear on verdicts.
    fn settings(&self) -> Digest;

    fn explain(&self, statement: &Statement) -> Explanation;
}
