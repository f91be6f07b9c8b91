//! A file with an attempt on each line.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use proofhouse_core::attempt::Timeout;
use proofhouse_core::{Digest, decode_text};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub struct Entry {
    /// From 1.
    pub line: usize,
    pub text: Box<RawValue>,
    pub label: Value,
    /// Of all that its verdict depends on here, however the JSON is spelt.
    pub digest: Digest,
    /// The same for all attempts at one problem.
    pub problem: Digest,
}

pub fn read(file: &Path, timeout: Option<Timeout>) -> Result<Vec<Entry>> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let text = decode_text(&bytes);
    let entry = |(line, text): (usize, &str)| {
        let cause = || {
            format!("line {line} of {} is not a JSON object; write one attempt on each line", file.display())
        };
        ensure!(text.starts_with('{'), cause());
        let text = RawValue::from_string(text.into()).with_context(cause)?;
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text.get()).with_context(cause)?;
        // Half of a surrogate pair is JSON too, and the service turns that attempt away alone.
        let decoded =
            |json: &RawValue| serde_json::from_str(json.get()).unwrap_or_else(|_| json.get().into());
        let fields = Map::from_iter(fields.into_iter().map(|(name, json)| (name, decoded(json))));
        let given = |name| fields.get(name).filter(|value| !value.is_null());
        Ok(Entry {
            label: fields.get("label").cloned().unwrap_or_default(),
            digest: Digest::of_json(&(&fields, timeout)),
            problem: Digest::of_json(&(given("statement"), given("challenge"))),
            line,
            text,
        })
    };
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, text)| !text.is_empty());
    let entries = lines.map(entry).collect::<Result<Vec<_>>>()?;
    ensure!(!entries.is_empty(), "{} has no attempts", file.display());
    Ok(entries)
}
