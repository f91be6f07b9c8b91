//! The formats of catalogs. Each has a folder here, and a line in [`FORMATS`].

pub mod library;
pub mod project;
pub mod upstream;

mod cells;
mod settings_file;
mod tables;

use std::path::Path;

use anyhow::{Context, Result};
use proofhouse_core::format::Format;
use proofhouse_core::{Claim, Filing, FormatName, Job, Problem};

/// A folder is in the first that recognises it.
pub static FORMATS: &[&dyn Format] =
    &[&upstream::Upstream, &library::JOBS, &library::STARTER_KIT, &library::GO_MODULE, &project::Project];

pub fn named(name: &FormatName) -> Result<&'static dyn Format> {
    let found = FORMATS.iter().find(|format| format.name() == *name);
    found.copied().with_context(|| format!("this version does not know the format `{name}`"))
}

/// If none recognises it, the last is left to say what it lacks.
pub fn of_folder(root: &Path) -> &'static dyn Format {
    FORMATS.iter().copied().find(|format| format.recognises(root)).unwrap_or(FORMATS[FORMATS.len() - 1])
}

pub fn problem(job: &Job) -> Result<Problem> {
    named(&job.format)?.problem(job)
}

pub fn filing(job: &Job) -> Result<Filing> {
    named(&job.format)?.filing(job)
}

/// Drops the claims that are not `wanted`, and the files that only they need.
pub fn retain_claims(job: &mut Job, wanted: impl Fn(&Claim) -> bool) -> Result<()> {
    let format = named(&job.format)?;
    job.claims
        .extract_if(.., |claim| !wanted(claim))
        .for_each(|dropped| format.drop_files_of(&dropped, &mut job.files));
    Ok(())
}
