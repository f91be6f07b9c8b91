//! Puts packed exports before our kernel, on this host.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use bytesize::{ByteSize, KIB};
use futures::future::try_join_all;
use proofhouse_core::step::Limits;
use proofhouse_core::{Claim, Diagnostic, Judgement, Reason};
use proofhouse_kernel::{Checked, Fault, Finding, Folders, Name, Refusal};
use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::{Exports, Packed};
use crate::folders::export_file;
use crate::kernel::{self, ALLOWED_AXIOMS, CATALOG, Judged, LIBRARIES, Question, SUBMITTED, in_words};
use crate::names::is_logical_path;

/// What the program reserves for its stack and heap, and need not touch.
const RESERVED: ByteSize = ByteSize::gib(3);

impl Packed {
    /// `program` is this one. The stated part is taken as it is, so the caller must know its digest.
    pub async fn check(
        &self,
        claim: &Claim,
        theorem: &str,
        program: &Path,
        limits: Limits,
    ) -> Result<Judgement> {
        let Self { stated, proof, others } = self;
        if stated.statement != claim.statement {
            let message = format!("the digest is that of {}", stated.statement);
            return Ok(Judgement::rejected(Reason::WrongStatement, Diagnostic::new(message)));
        }
        let proof = proof.clone().context("the receipt's exports hold no proof")?;
        let folder = tempfile::tempdir()?;
        let folders = self.unpack(folder.path())?;
        let kernel = Kernel { program, folder: folder.path(), limits };

        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(others.0.len());
        let checks = (0..cores).map(|core| {
            let libraries = others.0.keys().skip(core).step_by(cores).cloned().collect();
            kernel.ask::<Vec<Checked>>(Question::Check { folders: folders.clone(), libraries })
        });
        let refusals = try_join_all(checks).await?.into_iter().flatten().flat_map(|checked| checked.refused);
        if let Some(refusal) = refusals.min_by_key(|refusal| refusal.fault.is_undecided()) {
            return Ok(refused(&refusal));
        }
        let (goal, theorem) =
            (kernel::goal(&stated.library, claim), Name { library: proof, path: theorem.into() });
        Ok(judgement(kernel.ask::<Judged>(Question::Judge { folders, goal, theorem }).await?.finding))
    }

    fn unpack(&self, root: &Path) -> Result<Folders> {
        let allowed = Vec::from_iter(self.stated.allowed_axioms.iter().map(String::as_str));
        std::fs::write(root.join(ALLOWED_AXIOMS), allowed.join("\n"))?;
        let [image, catalog, submitted] = [LIBRARIES, CATALOG, SUBMITTED].map(|folder| root.join(folder));
        self.stated.image.write_into(&image)?;
        self.stated.catalog.write_into(&catalog)?;
        self.others.write_into(&submitted)?;
        Ok(Folders { libraries: vec![image], catalog: Some(catalog), submitted: Some(submitted) })
    }
}

impl Exports {
    fn write_into(&self, folder: &Path) -> Result<()> {
        for (library, export) in &self.0 {
            ensure!(is_logical_path(library), "{library:.1000?} is no name of a library");
            let path = folder.join(export_file(library));
            std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
            std::fs::write(path, export)?;
        }
        Ok(())
    }
}

/// Runs in processes of its own, since only those can be held to limits.
struct Kernel<'a> {
    program: &'a Path,
    folder: &'a Path,
    limits: Limits,
}

impl Kernel<'_> {
    async fn ask<T: DeserializeOwned>(&self, question: Question) -> Result<T> {
        let mut child = Command::new("/bin/sh")
            .args(["-c", r#"ulimit -d "$1"; exec "$0" kernel answer"#])
            .arg(self.program)
            .arg(((self.limits.memory + RESERVED).as_u64() / KIB).to_string())
            .current_dir(self.folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        child.stdin.take().expect("it is piped").write_all(&serde_json::to_vec(&question)?).await?;
        let output = tokio::time::timeout(self.limits.time, child.wait_with_output()).await;
        let output = output
            .ok()
            .with_context(|| format!("our kernel did not finish within {:?}", self.limits.time))??;
        ensure!(output.status.success(), "our kernel stopped ({}), as at its limit on memory", output.status);
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

fn judgement(finding: Finding) -> Judgement {
    let rejected =
        |reason, message: String| Judgement::rejected(reason, Diagnostic::new(format!("{message:.4000}")));
    match finding {
        Finding::Holds { axioms, constraints } => Judgement::Accepted {
            axioms: axioms.into_iter().collect(),
            universe_constraints: constraints,
            library: Vec::new(),
        },
        Finding::WrongStatement { why } | Finding::BadStatement { why } => {
            rejected(Reason::WrongStatement, why)
        }
        Finding::ForbiddenAxioms(axioms) => {
            let axioms = Vec::from_iter(axioms.iter().map(Name::to_string)).join(", ");
            rejected(Reason::ForbiddenAxiom, format!("it depends on axioms that are not allowed: {axioms}"))
        }
        Finding::Refused(refusal) => refused(&refusal),
    }
}

fn refused(refusal: &Refusal) -> Judgement {
    let diagnostic = Diagnostic::new(in_words(refusal));
    match &refusal.fault {
        fault if fault.is_undecided() => Judgement::Error(diagnostic),
        Fault::Unchecked(_) => Judgement::rejected(Reason::UnsafeFlag, diagnostic),
        _ => Judgement::rejected(Reason::KernelBug, diagnostic),
    }
}
