//! Reads and lints a submission's Rocq files.

use std::collections::BTreeMap;
use std::pin::pin;

use anyhow::Result;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use proofhouse_model::step::Steps;
use proofhouse_model::upload::{Owner, rocq_source_owner};
use proofhouse_model::{Diagnostic, Digest, Job, Judgement, Reason};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::failures::Failures;
use super::statements::Theories;
use crate::source::{MAX_REQUIRES, Require, Scan, scan};

const CONCURRENT_READS: usize = 8;
const MAX_DIAGNOSTICS: usize = 50;
/// A file this small is scanned in less time than it takes to hand it to another thread.
const SMALL_FILE: usize = 4096;

/// Scanning can take forty times a file's size in memory, so all submissions take turns.
static SCANS: Semaphore = Semaphore::const_new(2);

pub struct SourceFile {
    /// From the harness's proof folder.
    pub path: String,
    pub module: String,
    pub owner: Owner,
    pub digest: Digest,
    pub size: usize,
    pub requires: Vec<Require>,
}

pub struct Scanned {
    pub scan: Scan,
    size: usize,
    is_utf16: bool,
}

pub fn scan_all(
    steps: &impl Steps,
    blobs: Vec<Digest>,
    lint: bool,
) -> impl Stream<Item = Result<Scanned>> + Send {
    let scan_one = move |blob| async move {
        let bytes = steps.read(blob).await?;
        let size = bytes.len();
        let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let scan = match size {
            ..SMALL_FILE => scan(&bytes, lint),
            _ => {
                let scanning = tokio::spawn(async move {
                    let _turn = SCANS.acquire().await;
                    spawn_blocking(move || scan(&bytes, lint)).await
                });
                scanning.await??
            }
        };
        Ok(Scanned { scan, size, is_utf16 })
    };
    stream::iter(blobs).map(scan_one).buffered(CONCURRENT_READS)
}

pub async fn read(
    job: &Job,
    theories: &Theories,
    steps: &impl Steps,
    failures: &mut Failures,
) -> Result<Vec<SourceFile>> {
    let sources: Vec<_> = job
        .files
        .iter()
        .filter_map(|(path, digest)| Some((path, *digest, rocq_source_owner(path)?)))
        .collect();
    let mut scans = pin!(scan_all(steps, sources.iter().map(|source| source.1).collect(), job.policy.lint));
    let mut forbidden: BTreeMap<Owner, Vec<Diagnostic>> = BTreeMap::new();
    let (mut files, mut requires) = (Vec::new(), 0);
    for (path, digest, owner) in sources {
        let Some(Scanned { scan, size, is_utf16 }) = scans.try_next().await? else { break };
        let diagnostic =
            |message: &str, position| Diagnostic::new(message).at(job.submitted_path(path), position);
        requires += scan.requires.len();
        if requires > MAX_REQUIRES {
            let message = format!("a submission can require modules at most {MAX_REQUIRES} times");
            failures.record(
                &Owner::Library,
                Judgement::rejected(Reason::BadSubmission, diagnostic(&message, None)),
            );
            break;
        }
        if is_utf16 {
            let message = "the file is saved as UTF-16, which Rocq cannot read; save it as UTF-8";
            failures.record(&owner, Judgement::rejected(Reason::BadSubmission, diagnostic(message, None)));
        }
        for violation in scan.violations {
            let diagnostics = forbidden.entry(owner.clone()).or_default();
            if diagnostics.len() < MAX_DIAGNOSTICS {
                diagnostics.push(diagnostic(&violation.message, Some(violation.position)));
            }
        }
        files.push(SourceFile {
            path: path.clone(),
            module: theories.module(path),
            owner,
            digest,
            size,
            requires: scan.requires,
        });
    }
    for (owner, diagnostics) in forbidden {
        failures.record(&owner, Judgement::Rejected { reason: Reason::ForbiddenCommand, diagnostics });
    }
    Ok(files)
}
