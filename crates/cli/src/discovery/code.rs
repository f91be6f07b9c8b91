//! The catalog's own code or proofs, and changed copies of a library's files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use proofhouse_catalog::library;
use proofhouse_catalog::project::original_of;
use proofhouse_core::StatementId;
use proofhouse_core::catalog::Folders;
use proofhouse_core::upload::{IntakeError, MAX_CLAIMS, Request};

use super::parcel::{Found, Parcel};

#[derive(Clone, Default)]
pub struct Code {
    statements: Vec<StatementId>,
    /// With none, what the catalog holds is checked.
    files: BTreeMap<String, PathBuf>,
    catalog: Folders,
}

impl Code {
    pub fn of_the_catalog(catalog: Folders) -> Self {
        Self { catalog, ..Self::default() }
    }

    /// The source files under `paths`. Each is sent under its whole path, by whose end the service knows it.
    pub fn under(paths: &[PathBuf], is_source: fn(&str) -> bool, catalog: Folders) -> Result<Self> {
        let mut files = BTreeMap::new();
        for path in paths {
            let path = path.canonicalize()?;
            let within = library::files(&path, usize::MAX).map(|(_, file)| file);
            for file in within.chain(path.is_file().then(|| path.clone())) {
                let name = file.to_string_lossy().trim_start_matches('/').to_owned();
                files.extend(is_source(&name).then_some((name, file)));
            }
        }
        ensure!(
            !files.is_empty(),
            "there is no source file there; with no path, `check` takes the catalog's own code"
        );
        Ok(Self { files, ..Self::of_the_catalog(catalog) })
    }

    /// In as few submissions as can claim them.
    pub fn for_all(self, statements: &[StatementId]) -> Found {
        let batches =
            statements.chunk_by(|one, next| one.harness == next.harness).flat_map(|it| it.chunks(MAX_CLAIMS));
        let parcel = |some: &[StatementId]| {
            Box::new(Self { statements: some.into(), ..self.clone() }) as Box<dyn Parcel>
        };
        Found { parcels: batches.map(parcel).collect(), refusals: Vec::new() }
    }
}

impl Parcel for Code {
    fn origin(&self) -> &Path {
        Path::new(".")
    }

    fn request(&self) -> Request {
        Request { statements: self.statements.iter().cloned().collect(), ..Request::default() }
    }

    fn files(&self) -> Result<BTreeMap<String, PathBuf>, IntakeError> {
        Ok(self.files.clone())
    }

    fn locate(&self, _: &StatementId, path: &str) -> Option<PathBuf> {
        let is_the_copy = |copy: &&String| copy.ends_with(&format!("/{path}"));
        let alike = || original_of(path, self.files.keys().map(String::as_str)).ok().flatten();
        let copy = self.files.keys().find(is_the_copy).map(String::as_str).or_else(alike);
        copy.map(|copy| self.files[copy].clone()).or_else(|| self.catalog.locate(path))
    }
}
