//! Finds the proof folders under a path: one submission for each harness.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use proofhouse_catalog::upstream::upload::is_left_by_a_build;
use proofhouse_catalog::upstream::{
    EXPECTATION, INPUT, Layout, PROOF_FILE, harness_id, is_patch, owner_of, statement_name,
};
use proofhouse_core::upload::{IntakeError, Refusal, Request};
use proofhouse_core::{HarnessId, StatementId, is_litter};
use walkdir::{DirEntry, WalkDir};

use super::parcel::Parcel;

/// The proofs of one harness, or its counterexamples.
pub struct ProofFolder {
    folder: PathBuf,
    /// The folders in it that hold a claim.
    statements: Vec<PathBuf>,
    has_counterexamples: bool,
}

pub fn find(path: &Path) -> Result<Vec<ProofFolder>> {
    let top = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
    let top = if top.is_file() { top.parent().unwrap_or(&top).to_owned() } else { top };
    let mut found: BTreeMap<(PathBuf, bool), Vec<PathBuf>> = BTreeMap::new();
    let ignored = ignored_by_git(&top);
    let may_hold_claims = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_library = name == "lib"
            && entry.path().parent().is_some_and(|parent| parent == top || harness_of(parent).is_some());
        entry.depth() == 0
            || entry.file_type().is_dir()
                && !(is_litter(&name)
                    || is_library
                    || name == "provenance"
                    || is_left_by_a_build(&name, false))
                && !ignored.contains(entry.path())
    };
    let mut folders = WalkDir::new(&top).sort_by_file_name().into_iter().filter_entry(may_hold_claims);
    while let Some(folder) = folders.next() {
        let folder = folder?.into_path();
        let (parent, has) =
            (folder.parent().unwrap_or(&folder), |file: &str| folder.join(file).symlink_metadata().is_ok());
        let is_proof = [PROOF_FILE, "Proof.v", "Refutation.v"].into_iter().any(has);
        // Elsewhere, a lone input is just one that somebody has tried.
        if is_proof || has(EXPECTATION) || has(INPUT) && harness_of(parent).is_some() {
            found.entry((parent.into(), !is_proof)).or_default().push(folder);
            folders.skip_current_dir();
        }
    }
    ensure!(
        !found.is_empty(),
        "there is no proof under {}: a proof is proofs/<project>/<harness>/<statement>/Proof.v",
        path.display()
    );
    Ok(found
        .into_iter()
        .map(|((folder, has_counterexamples), statements)| ProofFolder {
            folder,
            statements,
            has_counterexamples,
        })
        .collect())
}

/// The files and whole folders under `folder`. Only git knows which are tracked all the same, and all the places
/// that its patterns come from. Outside a repository there are none.
fn ignored_by_git(folder: &Path) -> HashSet<PathBuf> {
    let mut git = Command::new("git");
    // The folder may be anyone's, so none of its settings may run a program.
    git.current_dir(folder).args(["-c", "core.fsmonitor=false", "-c", "safe.directory=*"]);
    git.args(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
    let listing = git.output().map(|output| output.stdout).unwrap_or_default();
    let paths = listing.split(|byte| *byte == 0).map(|path| folder.join(OsStr::from_bytes(path)));
    paths.filter(|path| path != folder).collect()
}

/// The harness whose proof folder this is, in either layout, and how many components say so.
fn harness_of(folder: &Path) -> Option<(HarnessId, usize)> {
    match Vec::from_iter(folder.iter().map(|part| part.to_str().unwrap_or_default()))[..] {
        [.., "projects", project, harness, "proofs" | "counterexamples"] => {
            Some((harness_id(project, harness).ok()?, 4))
        }
        [.., "proofs" | "counterexamples", project, harness] => Some((harness_id(project, harness).ok()?, 3)),
        _ => None,
    }
}

impl ProofFolder {
    /// The root of the repository's layout, if it is in one.
    fn root(&self) -> Option<&Path> {
        self.folder.ancestors().nth(harness_of(&self.folder)?.1)
    }
}

impl Parcel for ProofFolder {
    fn origin(&self) -> &Path {
        self.root().unwrap_or(&self.folder)
    }

    /// Outside a repository's layout, it is left to the `proof.yaml` files to name the statements.
    fn request(&self) -> Request {
        let statement = |folder: &PathBuf| {
            Some(harness_of(&self.folder)?.0.statement(statement_name(folder.file_name()?.to_str()?).ok()?))
        };
        Request { statements: self.statements.iter().filter_map(statement).collect(), ..Request::default() }
    }

    /// What a build has left, what git ignores, and the folders of other statements stay here.
    fn files(&self) -> Result<BTreeMap<String, PathBuf>, IntakeError> {
        let (is_in_a_layout, root) = (self.root().is_some(), self.origin());
        // A proof that was asked for by its path is sent, even from a folder that git ignores.
        let mut ignored = ignored_by_git(&self.folder);
        ignored.retain(|path| !self.statements.contains(path));
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let within = entry.path().strip_prefix(&self.folder).unwrap_or(entry.path());
            let in_a_record = within.iter().any(|folder| folder == "provenance" || folder == "classifier");
            let is_shared = name == "lib"
                || is_in_a_layout && (entry.path().is_file() || owner_of(&format!("{name}/")).is_none());
            !(is_litter(&name) || is_left_by_a_build(&name, in_a_record) || ignored.contains(entry.path()))
                && (entry.depth() != 1
                    || is_shared && (!self.has_counterexamples || is_patch(&name))
                    || self.statements.iter().any(|own| own == entry.path()))
        };
        let mut files = BTreeMap::new();
        for entry in WalkDir::new(&self.folder).min_depth(1).into_iter().filter_entry(is_wanted) {
            let entry = entry.map_err(anyhow::Error::from)?;
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy().into_owned();
            if entry.file_type().is_file() {
                files.insert(path, entry.into_path());
            } else if !entry.file_type().is_dir() {
                return Err(Refusal::special_file(&path).into());
            }
        }
        Ok(files)
    }

    fn locate(&self, statement: &StatementId, path: &str) -> Option<PathBuf> {
        let folders = Layout::ALL
            .map(|layout| [layout.proofs(&statement.harness), layout.counterexamples(&statement.harness)]);
        let path = folders.iter().flatten().find_map(|folder| path.strip_prefix(&format!("{folder}/")))?;
        // A lone proof may be in a folder of any name.
        let loose =
            self.statements[0].join(path.strip_prefix(&format!("{}/", statement.name)).unwrap_or(path));
        [self.folder.join(path), loose].into_iter().find(|file| file.is_file())
    }
}
