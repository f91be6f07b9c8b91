//! Runs a starter kit's Makefiles.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::recipes;
use super::solve::Solver;
use super::tools::{build, copy_repository, write_program};
use crate::exchange::{Plans, Proved};
use crate::goto::Program;
use crate::places::{REPOSITORY, working};
use crate::spec::{Options, is_source};

const STAND_INS: [(&str, &str); 2] =
    [("litani", include_str!("../../sh/litani")), ("cbmc", include_str!("../../sh/cbmc"))];
/// Where those are, and where the second writes down its calls.
const BIN: &str = "/tmp/bin";
const CALLS: &str = "/tmp/cbmc-calls";

fn prepare() -> Result<()> {
    copy_repository()?;
    fs::create_dir_all(CALLS)?;
    STAND_INS.iter().try_for_each(|(name, text)| write_program(&Path::new(BIN).join(name), text))
}

fn make(folder: &str, options: &Options) -> Result<Command> {
    let mut make = Command::new("make");
    make.current_dir(Path::new(&working(REPOSITORY)).join(folder));
    make.env("PATH", format!("{BIN}:{}", std::env::var("PATH")?)).env("PROOFHOUSE_CALLS", CALLS);
    make.args(["--no-print-directory", "--always-make", "result"])
        .args(&options.variables)
        .arg("LITANI=litani");
    Ok(make)
}

pub fn plan(folders: &[String], options: &Options) -> Result<Plans> {
    prepare()?;
    let plan = |folder: &String| {
        let printed = build(make(folder, options)?.arg("--dry-run"));
        let plan = printed.map(|printed| recipes::of_a_kit(folder, &printed));
        Ok((folder.clone(), plan.map_err(|error| format!("`make result` fails in {folder}\n{error}"))))
    };
    folders.iter().map(plan).collect()
}

pub fn prove(folder: &str, options: &Options) -> Result<Proved> {
    prepare()?;
    build(&mut make(folder, options)?)?;
    let calls = Vec::from_iter(fs::read_dir(CALLS)?.flatten());
    let [call] = &calls[..] else {
        bail!("`make result` must run CBMC once, and it does so {} times", calls.len())
    };
    let call = fs::read_to_string(call.path())?;
    let (folder, arguments) = call.split_once('\0').context("CBMC was not called")?;
    let (mut programs, mut flags) = (Vec::new(), Vec::new());
    for argument in arguments.split_terminator('\0') {
        ensure!(!is_source(argument), "`make result` must give CBMC a goto program, and not {argument}");
        match fs::read(Path::new(folder).join(argument)) {
            Ok(bytes) if Program::is_one(&bytes) => programs.push(Program::read(&bytes)?),
            _ => flags.push(argument.to_owned()),
        }
    }
    let Ok([program]) = <[_; 1]>::try_from(programs) else {
        bail!("`make result` must give CBMC one goto program")
    };
    Solver::new(program, &BTreeSet::new(), None)?.solve(&flags)
}
