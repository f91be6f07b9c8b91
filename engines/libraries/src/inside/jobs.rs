//! Runs the CMake project of a repository of jobs.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use proofhouse_core::{parse_yaml, tail};
use proofhouse_units::first_error;
use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::recipes::Recipes;
use super::tools::{build, copy_repository, kept, run, use_tool};
use crate::exchange::{Fuzzer, Fuzzers, Plan, Plans};
use crate::places::{BUILD, OURS, PREFIX, REPOSITORY, input, working};
use crate::spec::{Options, is_c};

/// A fuzzer that shares the sanitizers' runtime is a fraction of the size.
const START: &str = r#"runtime=$(clang -print-file-name="libclang_rt.asan-$(uname -m).so")
linking="-shared-libsan -Wl,-rpath,$(dirname "$runtime")"
. "$ours/jobs.sh"; "$@""#;

#[derive(Deserialize)]
struct Tests {
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    #[serde(default)]
    command: Vec<String>,
    #[serde(default)]
    properties: Vec<Value>,
}

impl Test {
    /// That of its job, from the repository's root.
    fn folder(&self) -> Option<&str> {
        let folder =
            self.properties.iter().find(|it| it["name"] == "WORKING_DIRECTORY")?["value"].as_str()?;
        folder.strip_prefix(&working(BUILD))?.strip_prefix('/')
    }

    fn bitcode(&self) -> Option<&String> {
        self.command.last().filter(|_| self.command.iter().any(|word| word == "--expect=unsat"))
    }

    fn fuzzer(&self) -> Option<Fuzzer> {
        let at = self.command.iter().position(|word| word.ends_with("_fuzz"))?;
        let is_a_flag = |word: &&String| word.starts_with('-');
        Some(Fuzzer {
            target: format!("{}/{}", self.folder()?, crate::places::file_name(&self.command[at])),
            environment: self.command[..at].iter().filter(|word| word.contains('=')).cloned().collect(),
            flags: self.command[at + 1..].iter().filter(is_a_flag).cloned().collect(),
        })
    }
}

/// Calls one of the functions of `jobs.sh`.
fn call(function: &str, options: Option<&Options>) -> Result<()> {
    copy_repository()?;
    let mut shell = Command::new("sh");
    shell.current_dir(working(REPOSITORY)).env("ours", input(OURS)).env("work", "/tmp");
    shell.args(["-ec", START, "step", function]);
    build(shell.args(options.iter().flat_map(|it| &it.variables).map(|variable| format!("-D{variable}"))))
        .map(drop)
}

fn in_the_build(program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(working(BUILD)).env("CPATH", input(OURS));
    command
}

fn tests() -> Result<Vec<Test>> {
    Ok(serde_json::from_str::<Tests>(&use_tool(in_the_build("ctest").arg("--show-only=json-v1"))?)?.tests)
}

fn keep(folder: &str, wanted: impl Fn(&str) -> bool) -> Result<()> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != "CMakeFiles");
    for entry in entries.flatten().filter(|entry| entry.path().is_file()) {
        let path = entry.path().strip_prefix(folder)?.to_string_lossy();
        if wanted(&path) {
            fs::copy(entry.path(), kept(&path)?)?;
        }
    }
    Ok(())
}

pub fn plan(options: &Options) -> Result<Plans> {
    call("configure", Some(options))?;
    keep(&working(BUILD), is_c)?;
    let tests = tests()?;
    let jobs = Vec::from_iter(tests.iter().filter_map(|test| test.folder().zip(test.bitcode())));
    let commands =
        use_tool(in_the_build("ninja").args(["-t", "commands"]).args(jobs.iter().map(|(_, file)| file)))?;
    let (recipes, mut plans) = (Recipes::of(&commands), Plans::new());
    for (folder, bitcode) in jobs {
        let plan = recipes.plan(bitcode).and_then(|plan| {
            Ok(Plan { bound: bound_in(&format!("{folder}/{}", options.job_settings))?, ..plan })
        });
        let one_too_many = |plan: &mut _| *plan = Err(format!("{folder} has more than one model check"));
        plans.entry(folder.into()).and_modify(one_too_many).or_insert(plan);
    }
    Ok(plans)
}

fn bound_in(path: &str) -> Result<Option<u32>, String> {
    let Ok(bytes) = fs::read(Path::new(&working(BUILD)).join(path)) else { return Ok(None) };
    let settings: Option<Value> = parse_yaml(&bytes).map_err(|cause| format!("{path}: {cause}"))?;
    Ok(settings.and_then(|it| it["verify_options"]["bound"].to_string().trim_matches('"').parse().ok()))
}

pub fn install_libraries() -> Result<()> {
    call("install_libraries", None)?;
    keep(&working(PREFIX), |_| true)
}

pub fn build_fuzzers(folders: &[String], options: &Options) -> Result<Fuzzers> {
    std::os::unix::fs::symlink(input(PREFIX), working(PREFIX))?;
    call("configure_for_fuzzing", Some(options))?;
    let tests = tests()?;
    let all = tests.iter().filter_map(|test| test.folder().map(String::from).zip(test.fuzzer()));
    let wanted = Vec::from_iter(all.filter(|(folder, _)| folders.contains(folder)));
    let ninja = |targets: &[&String]| run(in_the_build("ninja").args(["-j1", "-k0"]).args(targets));
    if !wanted.is_empty() {
        ninja(&Vec::from_iter(wanted.iter().map(|(_, fuzzer)| &fuzzer.target)))?;
    }
    let built = |(folder, fuzzer): (String, Fuzzer)| {
        if fs::copy(Path::new(&working(BUILD)).join(&fuzzer.target), kept(&folder)?).is_ok() {
            return Ok((folder, Ok(fuzzer)));
        }
        let log = ninja(&[&fuzzer.target])?.output;
        let cause = log
            .lines()
            .find(|line| line.contains("undefined reference"))
            .or(first_error(&log).map(|it| it.1));
        Ok((folder, Err(cause.unwrap_or(tail(&log)).into())))
    };
    wanted.into_iter().map(built).collect()
}
