//! Runs programs, and lays out the folders that they work in.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, ensure};
use proofhouse_core::tail;
use walkdir::WalkDir;

use crate::exchange::KEPT;
use crate::places::{BUILD, PREFIX, REPOSITORY, input, working};

/// With what the tools have printed.
#[derive(Debug)]
pub struct DoesNotBuild(pub String);

impl std::fmt::Display for DoesNotBuild {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(tail(&self.0))
    }
}

impl std::error::Error for DoesNotBuild {}

pub struct Ran {
    pub status: ExitStatus,
    pub output: String,
    pub errors: String,
}

pub fn run(command: &mut Command) -> Result<Ran> {
    let ended =
        command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let [output, errors] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
    Ok(Ran { status: ended.status, output, errors })
}

/// For a tool that may refuse the code. Gives its standard output.
pub fn build(command: &mut Command) -> Result<String> {
    const SHOWN: usize = 100_000;
    let Ran { status, output, errors } = run(command)?;
    ensure!(status.code().is_some(), "{} was killed\n{}", command.get_program().display(), tail(&errors));
    let log =
        || format!("{}{errors}", &output[output.ceil_char_boundary(output.len().saturating_sub(SHOWN))..]);
    ensure!(status.success(), DoesNotBuild(format!("{:.1$}", log(), u16::MAX as usize)));
    Ok(output)
}

/// For a tool that has no reason to fail.
pub fn use_tool(command: &mut Command) -> Result<String> {
    build(command).map_err(|error| anyhow::anyhow!("{error}"))
}

/// Where a file goes that is to outlast the step.
pub fn kept(path: &str) -> Result<PathBuf> {
    let file = Path::new(&working(KEPT)).join(path);
    fs::create_dir_all(file.parent().unwrap_or(&file))?;
    Ok(file)
}

/// Inputs have no modes, and a build may run any of them.
pub fn write_program(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, bytes)?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
}

/// A copy, since a build may write beside its sources.
pub fn copy_repository() -> Result<()> {
    let (from, to) = (input(REPOSITORY), working(REPOSITORY));
    for entry in WalkDir::new(&from).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        write_program(&Path::new(&to).join(entry.path().strip_prefix(&from)?), fs::read(entry.path())?)?;
    }
    Ok(())
}

/// For tools that only read.
pub fn link_inputs() -> Result<()> {
    Ok([REPOSITORY, BUILD, PREFIX].iter().try_for_each(|folder| symlink(input(folder), working(folder)))?)
}
