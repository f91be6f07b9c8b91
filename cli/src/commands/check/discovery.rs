//! Finds the proofs under a path: one submission for each harness.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use proofhouse_model::HarnessId;
use proofhouse_model::upload::{PROOF_FILE, Refusal, Request, is_litter};
use proofhouse_server::intake::{IntakeError, Upload};
use walkdir::{DirEntry, WalkDir};

/// The proofs of one harness.
pub struct ProofFolder {
    folder: PathBuf,
    /// The folders in it that hold a claim.
    statements: Vec<PathBuf>,
}

pub fn find(path: &Path) -> Result<Vec<ProofFolder>> {
    let top = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
    let top = if top.is_file() { top.parent().unwrap_or(&top).to_owned() } else { top };
    let mut found: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let may_hold_claims = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_library = name == "lib"
            && entry.path().parent().is_some_and(|parent| parent == top || harness_of(parent).is_some());
        entry.depth() == 0
            || entry.file_type().is_dir()
                && !(is_litter(&name) || is_library || name == "provenance" || name == "_build")
    };
    let mut folders = WalkDir::new(&top).sort_by_file_name().into_iter().filter_entry(may_hold_claims);
    while let Some(folder) = folders.next() {
        let folder = folder?.into_path();
        if [PROOF_FILE, "Proof.v", "Refutation.v"]
            .iter()
            .any(|file| folder.join(file).symlink_metadata().is_ok())
        {
            found.entry(folder.parent().unwrap_or(&folder).into()).or_default().push(folder);
            folders.skip_current_dir();
        }
    }
    ensure!(
        !found.is_empty(),
        "there is no proof under {}: a proof is proofs/<project>/<harness>/<statement>/Proof.v",
        path.display()
    );
    Ok(found.into_iter().map(|(folder, statements)| ProofFolder { folder, statements }).collect())
}

/// The harness whose proof folder this is, in either layout, and how many components say so.
fn harness_of(folder: &Path) -> Option<(HarnessId, usize)> {
    match Vec::from_iter(folder.iter().map(|part| part.to_str().unwrap_or_default()))[..] {
        [.., "projects", project, harness, "proofs"] => Some((HarnessId::new(project, harness).ok()?, 4)),
        [.., "proofs", project, harness] => Some((HarnessId::new(project, harness).ok()?, 3)),
        _ => None,
    }
}

impl ProofFolder {
    /// Outside a repository's layout, it is left to the `proof.yaml` files to name the statements.
    pub fn request(&self) -> Request {
        let statement = |folder: &PathBuf| {
            Some(harness_of(&self.folder)?.0.statement(folder.file_name()?.to_str()?.parse().ok()?))
        };
        Request { statements: self.statements.iter().filter_map(statement).collect(), ..Request::default() }
    }

    pub fn upload(&self) -> Result<Upload, IntakeError> {
        let depth = harness_of(&self.folder).map(|(_, depth)| depth);
        let root = self.folder.ancestors().nth(depth.unwrap_or(0)).unwrap_or(&self.folder);
        let tops = match depth {
            Some(_) => vec![self.folder.clone()],
            None => self
                .statements
                .iter()
                .cloned()
                .chain(Some(self.folder.join("lib")).filter(|lib| lib.exists()))
                .collect(),
        };
        let mut upload = Upload::new()?;
        for top in tops {
            for entry in WalkDir::new(top)
                .into_iter()
                .filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy()))
            {
                let entry = entry.map_err(anyhow::Error::from)?;
                let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
                if entry.file_type().is_file() {
                    upload.add_file(
                        &path,
                        File::open(entry.path()).with_context(|| format!("cannot read {path}"))?,
                    )?;
                } else if !entry.file_type().is_dir() {
                    return Err(Refusal::special_file(&path).into());
                }
            }
        }
        Ok(upload)
    }
}
