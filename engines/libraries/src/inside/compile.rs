//! Compiles units with `goto-cc`, and links a job's.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use regex::Regex;

use super::solve::Solver;
use super::tools::{DoesNotBuild, build, kept, link_inputs, use_tool};
use crate::exchange::{Answer, Plan, Proved, Unit};
use crate::goto::Program;
use crate::places::{OURS, REPOSITORY, Remark, input, working};
use crate::spec::Options;

const OBJECT: &str = "/tmp/unit.gb";
const LINKED: &str = "/tmp/linked.gb";
/// SeaHorn's own checks, as far as CBMC has them. Its `malloc` does not fail either.
const JOB_FLAGS: &str = "--no-standard-checks --bounds-check --pointer-check --div-by-zero-check --unwinding-assertions --object-bits 12";
/// CBMC's pointers have too few bits for the offsets in a much larger object.
const LARGEST_ALLOCATION_BITS: u32 = 40;

pub fn outline(units: &[Unit], keeps_objects: bool) -> Result<Vec<Option<String>>> {
    link_inputs()?;
    let outline = |(number, unit): (usize, &Unit)| {
        let mut compiler = Command::new("goto-cc");
        if keeps_objects {
            compiler.args(["-D__declspec(hint)=", "-DPROOFHOUSE_CBMC", "-I", &input(OURS)]);
        }
        let source = Path::new(&working(REPOSITORY)).join(&unit.source);
        if let Err(error) = build(compiler.args(&unit.flags).arg("-c").arg(source).args(["-o", OBJECT])) {
            return Ok(Some(error.downcast::<DoesNotBuild>()?.0));
        }
        let object = fs::read(OBJECT)?;
        fs::write(kept(&format!("{number}.json"))?, serde_json::to_vec(&Program::read(&object)?.outline())?)?;
        if keeps_objects {
            fs::write(kept(&format!("{number}.gb"))?, object)?;
        }
        Ok(None)
    };
    units.iter().enumerate().map(outline).collect()
}

/// The job's own bound is tried first. SeaHorn unrolls a loop of a fixed length whatever the bound, so that may need more.
pub fn prove_job(plan: &Plan, unspecified: &BTreeSet<String>, options: &Options) -> Result<Proved> {
    link(plan)?;
    let assembly = read(LINKED)?.assembly();
    // This also drops that, and turns each call through a pointer into calls by name.
    use_tool(Command::new("goto-instrument").args(["--drop-unused-functions", LINKED, LINKED]))?;
    let mut program = read(LINKED)?;
    program.bound_allocations(1 << LARGEST_ALLOCATION_BITS);
    let solver = Solver::new(program, unspecified, Some(Duration::from_secs(options.model_check_seconds)))?;
    let solve = |unwind: u32| {
        solver.solve(&Vec::from_iter(format!("{JOB_FLAGS} --unwind {unwind}").split(' ').map(String::from)))
    };
    let first = plan.bound.map_or(options.unwind, |turns| turns.saturating_add(1));
    let mut proved = solve(first)?;
    if matches!(proved.answer, Answer::NotUnwound(_)) && first < options.unwind {
        proved = solve(options.unwind)?;
    }
    // Whether it passes or fails, that says nothing of a job that was not written for CBMC.
    if let Some(spot) = assembly {
        proved.answer = Answer::NoBody(Remark { spot, text: "inline assembly, which it skips".into() });
    }
    proved.bounds.push(format!("allocations of up to 2^{LARGEST_ALLOCATION_BITS} bytes"));
    Ok(proved)
}

fn read(file: &str) -> Result<Program> {
    Program::read(&fs::read(file)?)
}

fn link(plan: &Plan) -> Result<()> {
    let mut objects = Vec::new();
    for (number, unit) in plan.units.iter().enumerate() {
        let mut object = read(&input(&format!("objects/{number}.gb")))?;
        if let Some(pattern) = unit.exposes.as_deref().map(Regex::new).transpose()? {
            object.expose(|name| pattern.is_match(name));
        }
        objects.push((unit.overrides, object));
    }
    use_tool(Command::new("goto-cc").args([
        "-I",
        &input(OURS),
        "-c",
        &input(&format!("{OURS}/models.c")),
        "-o",
        OBJECT,
    ]))?;
    objects.sort_by_key(|(overrides, _)| !overrides);
    objects.push((false, read(OBJECT)?));

    let (mut linker, mut defined) = (Command::new("goto-cc"), BTreeSet::new());
    for (number, (_, mut object)) in objects.into_iter().enumerate() {
        object.remove_bodies(&defined);
        defined.extend(object.exported().map(String::from));
        let file = format!("/tmp/{number}.gb");
        fs::write(&file, object.write())?;
        linker.arg(file);
    }
    build(linker.args(["--function", "main", "-o", LINKED])).map(drop)
}
