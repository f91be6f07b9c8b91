use std::fs::{self, File};
use std::io::stdin;
use std::process::ExitCode;

use anyhow::Result;
use proofhouse_core::step::OUTPUT_ROOT;
use serde::Serialize;
use walkdir::WalkDir;

use super::tools::{DoesNotBuild, kept};
use super::{compile, fuzz, jobs, kit};
use crate::exchange::{ANSWER, DOES_NOT_BUILD, KEPT, Task};

/// Reads a task from standard input, and writes the step's outputs.
pub fn carry_out() -> Result<ExitCode> {
    let done = match serde_json::from_reader(stdin().lock())? {
        Task::PlanKit { folders, options } => kit::plan(&folders, &options).and_then(answer),
        Task::PlanJobs { options } => jobs::plan(&options).and_then(answer),
        Task::Outline { units, keeps_objects } => compile::outline(&units, keeps_objects).and_then(answer),
        Task::ProveKit { folder, options } => kit::prove(&folder, &options).and_then(answer),
        Task::ProveJob { plan, unspecified, options } => {
            compile::prove_job(&plan, &unspecified, &options).and_then(answer)
        }
        Task::InstallLibraries => jobs::install_libraries().and_then(answer),
        Task::BuildFuzzers { folders, options } => jobs::build_fuzzers(&folders, &options).and_then(answer),
        Task::Fuzz { fuzzer, folder, seconds } => fuzz::fuzz(&fuzzer, &folder, seconds).and_then(answer),
        Task::Reproduce => fuzz::reproduce().and_then(answer),
    };
    match done.map_err(anyhow::Error::downcast) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(Ok(DoesNotBuild(log))) => {
            eprintln!("{log}");
            Ok(DOES_NOT_BUILD.into())
        }
        Err(Err(error)) => Err(error),
    }
}

fn answer(value: impl Serialize) -> Result<()> {
    fs::write(format!("{OUTPUT_ROOT}/{ANSWER}"), serde_json::to_vec(&value)?)?;
    let (root, mut tree) = (kept("")?, tar::Builder::new(File::create(format!("{OUTPUT_ROOT}/{KEPT}"))?));
    tree.sparse(false);
    for entry in WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        tree.append_path_with_name(entry.path(), entry.path().strip_prefix(&root)?)?;
    }
    Ok(tree.finish()?)
}
