//! Runs native programs: a job's fuzzer, and the program that reproduces a failure.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use proofhouse_core::tail;

use super::tools::{Ran, kept, run, use_tool, write_program};
use crate::exchange::{COVERAGE, CRASH, Crash, Fuzzed, Fuzzer, REPRODUCER};
use crate::places::{OURS, REPOSITORY, Spot, in_repository, input, spots_in};

const FUZZER: &str = "/tmp/fuzzer";
const CORPUS: &str = "/tmp/corpus";
const COUNTS: &str = "/tmp/counts";

/// Each report of a sanitizer, of libFuzzer or of an assertion.
fn crashes(mut log: &str) -> Vec<Crash> {
    let mut found = Vec::new();
    while let Some((what, report)) = proofhouse_units::crash(log) {
        log = report.split_once('\n').map_or("", |(_, rest)| rest);
        let frames = log
            .lines()
            .skip_while(|line| !line.contains(" #0 "))
            .take_while(|line| line.starts_with("    #"));
        let stack = report.lines().take(1).chain(frames).flat_map(spots_in).collect();
        found.push(Crash { what: what.into(), stack });
    }
    found
}

pub fn fuzz(fuzzer: &Fuzzer, folder: &str, seconds: u64) -> Result<Fuzzed> {
    write_program(Path::new(FUZZER), fs::read(input("fuzzer"))?)?;
    fs::create_dir(CORPUS)?;
    let start = |arguments: &[&str]| {
        let mut command = Command::new(FUZZER);
        command.current_dir("/tmp").env("LLVM_PROFILE_FILE", COUNTS);
        command.envs(fuzzer.environment.iter().filter_map(|it| it.split_once('=')));
        run(command.args(&fuzzer.flags).args(["-close_fd_mask=1", "-verbosity=0"]).args(arguments))
    };
    let (input_file, limit) = (format!("/tmp/{CRASH}"), format!("-max_total_time={seconds}"));
    let artifact = format!("-exact_artifact_path={input_file}");
    let Ran { status, errors: log, .. } =
        start(&["-seed=1", "-len_control=0", "-print_final_stats=1", &limit, &artifact, CORPUS])?;
    let figures = proofhouse_units::figures(&log, "");
    let figure = |name| figures.get(name).copied().unwrap_or_default();
    let mut fuzzed =
        Fuzzed { runs: figure("fuzz_runs"), completed: figure("fuzz_runs_completed"), ..Fuzzed::default() };
    if status.success() {
        fuzzed.assertions = assertions(&log, folder);
        fuzzed.lines = coverage()?;
        return Ok(fuzzed);
    }

    // A crash counts only if its input crashes alone. Time and memory run out through no fault of the code.
    let again = start(&["-runs=1", &input_file])?;
    let is_a_limit =
        |crash: &Crash| ["out-of-memory", "timeout"].iter().any(|word| crash.what.contains(word));
    let mut reports = crashes(&again.errors);
    // UBSan's go by without ending the run, and an assertion's is followed by libFuzzer's.
    reports.pop_if(|last| {
        last.what.contains("deadly signal") && again.errors.contains("runtime error: assertion ")
    });
    match reports.pop().filter(|crash| !again.status.success() && !is_a_limit(crash)) {
        Some(crash) => {
            let (bytes, start) =
                (fs::read(&input_file)?, fs::read_to_string(input(&format!("{OURS}/{REPRODUCER}")))?);
            let escaped = String::from_iter(bytes.iter().map(|byte| format!("\\{byte:03o}")));
            fs::write(kept(REPRODUCER)?, format!("{start}reproduce '{escaped}'\n"))?;
            fs::write(kept(CRASH)?, bytes)?;
            fuzzed.crash = Some(crash);
        }
        None => {
            // The log itself may show an input.
            eprintln!("{}", tail(&log));
            let unknown = || "its step's log says why".into();
            fuzzed.trouble = Some(crashes(&log).pop().map_or_else(unknown, |last| last.what))
        }
    }
    Ok(fuzzed)
}

fn assertions(log: &str, folder: &str) -> Vec<(Spot, bool)> {
    let mut all = BTreeMap::new();
    for line in log.lines().filter_map(|line| line.strip_prefix("stat::assertion: ")) {
        for spot in spots_in(line).filter(|spot| Path::new(&spot.path).starts_with(folder)) {
            *all.entry(spot).or_insert(false) |= line.starts_with("reached");
        }
    }
    all.into_iter().collect()
}

/// Keeps it in LCOV's format, for the repository's files in which something ran.
fn coverage() -> Result<BTreeMap<String, (u64, u64)>> {
    let (mut lines, mut text, merged) = (BTreeMap::new(), String::new(), format!("{COUNTS}.merged"));
    if !Path::new(COUNTS).exists() {
        return Ok(lines);
    }
    use_tool(Command::new("llvm-profdata").args(["merge", COUNTS, "-o", &merged]))?;
    let exporting =
        ["export", "-format=lcov", "-skip-functions", "-skip-branches", FUZZER, "-instr-profile", &merged];
    for record in use_tool(Command::new("llvm-cov").args(exporting))?.split_inclusive("end_of_record\n") {
        let field = |name| record.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let (path, [all, run]) =
            (in_repository("", field("SF:")), ["LF:", "LH:"].map(|it| field(it).parse().unwrap_or(0)));
        if run > 0 && !path.starts_with('/') {
            text += &record.replacen(field("SF:"), &path, 1);
            lines.insert(path, (all, run));
        }
    }
    fs::write(kept(COVERAGE)?, text)?;
    Ok(lines)
}

pub fn reproduce() -> Result<Vec<Crash>> {
    const TIME: &str = "120";
    let script = input(&format!("{OURS}/{REPRODUCER}"));
    let ran = run(Command::new("timeout").current_dir(input(REPOSITORY)).args([TIME, "sh", &script]))?;
    fs::write(kept(REPRODUCER)?, fs::read(script)?)?;
    eprintln!("{:.20000}", ran.errors);
    Ok(crashes(&ran.errors))
}
