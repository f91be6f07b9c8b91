//! Reads and lints a submission's files.

use std::collections::BTreeMap;
use std::pin::pin;

use anyhow::Result;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use proofhouse_core::step::Steps;
use proofhouse_core::{Diagnostic, Digest, Judgement, Owner, Reason};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::failures::Failures;
use crate::source::{Header, MAX_REQUIRES, Require, Scan, scan, why_unreadable};
use crate::spec::{OwnedFile, Problem, module_in};

const CONCURRENT_READS: usize = 8;
const MAX_DIAGNOSTICS: usize = 50;
/// A file this small is scanned in less time than it takes to hand it to another thread.
const SMALL_FILE: usize = 4096;

/// Scanning can take forty times a file's size in memory, so all submissions take turns.
static SCANS: Semaphore = Semaphore::const_new(2);

pub struct SourceFile {
    /// Among the submitted files.
    pub path: String,
    pub module: String,
    pub owner: Owner,
    pub digest: Digest,
    pub size: usize,
    pub requires: Vec<Require>,
    pub header: Header,
    pub switches_a_check_off: bool,
}

/// Reads each blob, and scans it if it is said to be a Rocq file.
pub fn scan_all(
    steps: &impl Steps,
    blobs: Vec<(Digest, bool)>,
    lint: bool,
) -> impl Stream<Item = Result<(Vec<u8>, Option<Scan>)>> + Send {
    read_all(steps, blobs, move |bytes, is_rocq| {
        let scan = is_rocq.then(|| scan(&bytes, lint));
        (bytes, scan)
    })
}

/// What `study` makes of each blob, and of what goes with it.
pub fn read_all<With: Send + 'static, T: Send + 'static>(
    steps: &impl Steps,
    blobs: Vec<(Digest, With)>,
    study: impl Fn(Vec<u8>, With) -> T + Copy + Send + Sync + 'static,
) -> impl Stream<Item = Result<T>> + Send {
    let read = move |(blob, with): (Digest, With)| async move {
        let bytes = steps.read(blob).await?;
        if bytes.len() < SMALL_FILE {
            return Ok(study(bytes, with));
        }
        let studying = tokio::spawn(async move {
            let _turn = SCANS.acquire().await;
            spawn_blocking(move || study(bytes, with)).await
        });
        Ok(studying.await??)
    };
    stream::iter(blobs).map(read).buffered(CONCURRENT_READS)
}

pub async fn read(problem: &Problem, steps: &impl Steps, failures: &mut Failures) -> Result<Vec<SourceFile>> {
    let blobs = problem.spec.files.iter().map(|file| (problem.files[&file.path], file.is_compiled));
    let mut scans = pin!(scan_all(steps, blobs.collect(), problem.policy.lint));
    let mut sizes: BTreeMap<&Owner, u64> = BTreeMap::new();
    let mut forbidden: BTreeMap<Owner, Vec<Diagnostic>> = BTreeMap::new();
    let (mut files, mut requires) = (Vec::new(), 0);
    for file @ OwnedFile { path, owner, .. } in &problem.spec.files {
        let Some((bytes, scan)) = scans.try_next().await? else { break };
        let diagnostic =
            |message: &str, position| Diagnostic::new(message).at(problem.submitted_path(path), position);
        let mut refuse = |owner: &Owner, message: &str| {
            failures.record(owner, Judgement::rejected(Reason::BadSubmission, diagnostic(message, None)));
        };
        let size = sizes.get(owner).unwrap_or(&0) + bytes.len() as u64;
        sizes.insert(owner, size);
        if let Some(message) = (problem.spec.vet)(file, &bytes, size).filter(|_| problem.policy.lint) {
            refuse(owner, &message);
        }
        let Some(scan) = scan else { continue };
        requires += scan.requires.len();
        if requires > MAX_REQUIRES {
            refuse(
                &Owner::Library,
                &format!("a submission can require modules at most {MAX_REQUIRES} times"),
            );
            break;
        }
        if let Some(cause) = why_unreadable(&bytes) {
            refuse(owner, cause);
        }
        for violation in scan.violations {
            let diagnostics = forbidden.entry(owner.clone()).or_default();
            if diagnostics.len() < MAX_DIAGNOSTICS {
                diagnostics.push(diagnostic(&violation.message, Some(violation.position)));
            }
        }
        let module = module_in(&problem.spec.theories.proofs, path);
        files.push(SourceFile {
            path: path.clone(),
            module,
            owner: owner.clone(),
            digest: problem.files[path],
            size: bytes.len(),
            requires: scan.requires,
            header: scan.header,
            switches_a_check_off: scan.switches_a_check_off,
        });
    }
    for (owner, diagnostics) in forbidden {
        failures.record(&owner, Judgement::Rejected { reason: Reason::ForbiddenCommand, diagnostics });
    }
    Ok(files)
}
