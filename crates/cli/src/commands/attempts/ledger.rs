//! The file of results. Each is written as it comes, so the next run can go on from there.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use proofhouse_core::attempt::{AttemptResult, BatchId};
use proofhouse_core::{Digest, Reason, Verdict, decode_text};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::input::Entry;

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    result: AttemptResult,
    batch: Option<BatchId>,
    line: usize,
    digest: Digest,
}

pub struct Ledger {
    file: File,
    /// By the attempt's line.
    pub verdicts: HashMap<usize, (Verdict, Option<Reason>)>,
}

impl Ledger {
    /// Keeps the results that it has for `entries`, but for those that were not judged.
    pub fn open(path: &Path, entries: &[Entry]) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let mut unmatched: HashMap<_, Vec<_>> = HashMap::new();
        entries.iter().rev().for_each(|entry| unmatched.entry(entry.digest).or_default().push(entry));

        let failed = || format!("cannot write {}", path.display());
        let new =
            NamedTempFile::new_in(std::path::absolute(path)?.with_file_name("")).with_context(failed)?;
        let mut ledger = Self { file: new.reopen().with_context(failed)?, verdicts: HashMap::new() };
        for (number, text) in
            (1..).zip(decode_text(&bytes).split_inclusive('\n')).filter(|(_, it)| !it.trim().is_empty())
        {
            let Line { result, batch, digest, .. } = match serde_json::from_str(text) {
                Ok(line) => line,
                // The last run was killed while it wrote this.
                Err(error) if error.is_eof() && !text.ends_with('\n') => break,
                Err(_) => bail!(
                    "line {number} of {} is no result; remove that file, or give another --out",
                    path.display()
                ),
            };
            if !matches!(result.outcome.verdict, Verdict::Accepted | Verdict::Rejected) {
                continue;
            }
            let Some(entry) = unmatched.get_mut(&digest).and_then(Vec::pop) else {
                bail!(
                    "line {number} of {} is the result of another attempt, or of another --timeout; remove that file, or give another --out",
                    path.display()
                );
            };
            ledger.add(entry, batch, result)?;
        }
        ledger.file.sync_all().with_context(failed)?;
        new.persist(path).with_context(failed)?;
        Ok(ledger)
    }

    pub fn add(&mut self, entry: &Entry, batch: Option<BatchId>, result: AttemptResult) -> Result<()> {
        self.verdicts.insert(entry.line, (result.outcome.verdict, result.outcome.reason));
        let line =
            serde_json::to_string(&Line { result, batch, line: entry.line, digest: entry.digest })? + "\n";
        self.file.write_all(line.as_bytes()).context("cannot write a result")
    }
}
