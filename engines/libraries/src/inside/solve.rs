//! Runs CBMC on a proof. One run also tells whether it is vacuous, and only a failure costs a second.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use proofhouse_core::tail;

use super::report::{self, Property};
use super::tools::{Ran, run};
use super::{conditions, trace};
use crate::exchange::{Answer, Failure, Proved};
use crate::goto::{PROBE, Program};
use crate::places::Remark;

const PROGRAM: &str = "/tmp/probed.gb";
/// They change how CBMC reports, and not what it checks.
const OF_THE_REPORT: [&str; 6] =
    ["--trace", "--compact-trace", "--stack-trace", "--xml-ui", "--json-ui", "--stop-on-fail"];
/// CBMC's exit statuses.
const HAS_AN_ANSWER: [i32; 2] = [0, 10];
const SIGXCPU: i32 = 24;
/// A failure with small allocations is easier to read, and a native program can have it too.
const SMALL_ALLOCATION: u64 = 256;
const MAX_OTHERS: usize = 5;

pub struct Solver<'a> {
    program: Program,
    probes: Vec<Remark>,
    harness: String,
    unspecified: &'a BTreeSet<String>,
    unprobed: Program,
    /// Of the processor, for each run. Its end then does not depend on the load, and can be cached.
    time: Option<Duration>,
}

impl<'a> Solver<'a> {
    pub fn new(unprobed: Program, unspecified: &'a BTreeSet<String>, time: Option<Duration>) -> Result<Self> {
        let (mut program, harness) =
            (unprobed.clone(), unprobed.harness().context("the program has no entry point")?);
        program.leave_unspecified(unspecified);
        program.label();
        let probes = program.add_probes();
        Ok(Self { program, probes, harness, unspecified, unprobed, time })
    }

    pub fn solve(&self, flags: &[String]) -> Result<Proved> {
        let pragmas = self.unprobed.disabled_checks().into_iter();
        let pragmas = pragmas
            .map(|(check, functions)| format!("{check} in parts of {}", Vec::from_iter(functions).join(" ")));
        let (answer, properties) = self.answer(flags)?;
        Ok(Proved {
            answer,
            properties,
            unwind: conditions::unwind(flags),
            bounds: conditions::bounds(flags),
            checks_off: conditions::checks_off(flags).into_iter().chain(pragmas).collect(),
            entry: self.program.entry().unwrap_or_default().into(),
            harness: self.harness.clone(),
            functions: self.unprobed.functions(self.unspecified),
        })
    }

    /// `None` if the time is up. `ours` follow the proof's own flags.
    fn cbmc(
        program: &Program,
        flags: &[String],
        ours: &[&str],
        time: Option<Duration>,
    ) -> Result<Option<String>> {
        fs::write(PROGRAM, program.write())?;
        let (mut command, mut flags) = (Command::new("prlimit"), flags.iter().map(String::as_str));
        command.args(time.map(|time| format!("--cpu={}:", time.as_secs().max(1))));
        command.args(["--core=0", "cbmc", PROGRAM]);
        while let Some(flag) = flags.next() {
            match flag {
                "--verbosity" => drop(flags.next()),
                _ => drop(command.args((!OF_THE_REPORT.contains(&flag)).then_some(flag))),
            }
        }
        command.args(ours);
        let Ran { status, output, errors } = run(&mut command)?;
        if status.signal() == Some(SIGXCPU) {
            return Ok(None);
        }
        ensure!(
            status.code().is_some_and(|it| HAS_AN_ANSWER.contains(&it)),
            "CBMC failed\n{}",
            tail(&(output + &errors))
        );
        Ok(Some(output))
    }

    fn answer(&self, flags: &[String]) -> Result<(Answer, u64)> {
        let Some(printed) = Self::cbmc(&self.program, flags, &[], self.time)? else {
            return Ok((Answer::OutOfTime, 0));
        };
        let report = report::read(&printed)
            .with_context(|| format!("CBMC's report is not whole\n{}", tail(&printed)))?;
        let (probes, own): (Vec<_>, Vec<_>) =
            report.properties.iter().partition(|property| property.is(PROBE));
        let failing = Vec::from_iter(own.iter().copied().filter(|property| property.fails));
        let (loops, faults): (Vec<_>, Vec<_>) =
            failing.into_iter().partition(|it| it.is("unwind") || it.is("recursion"));
        // What follows a call with no body says nothing about the code.
        let answer = match (faults.iter().find(|it| it.is("no-body")), loops.first()) {
            (Some(call), _) => Answer::NoBody(call.remark.clone()),
            _ if !faults.is_empty() => Answer::Fails(self.failure(faults, flags).into()),
            (_, Some(endless)) => Answer::NotUnwound(endless.remark.clone()),
            _ => {
                ensure!(report.is_decided && !self.probes.is_empty(), "CBMC has not decided every property");
                let unreached = self.unreached(&probes);
                if unreached.is_empty() { Answer::Holds } else { Answer::Vacuous(unreached) }
            }
        };
        Ok((answer, own.len() as u64))
    }

    /// An assertion can have several copies, of which one is enough.
    fn unreached(&self, probes: &[&Property]) -> Vec<Remark> {
        let reached = probes.iter().filter(|probe| probe.fails);
        let reached = BTreeSet::from_iter(
            reached.filter_map(|it| self.probes.get(it.remark.text.parse::<usize>().ok()?)),
        );
        BTreeSet::from_iter(&self.probes).difference(&reached).map(|probe| (*probe).clone()).collect()
    }

    /// Traces one of the faults that are nearest to their cause. An assertion often only sees what an earlier fault has done.
    fn failure(&self, mut faults: Vec<&Property>, flags: &[String]) -> Failure {
        const TIME: Duration = Duration::from_mins(10);
        let distance = |it: &Property| {
            (it.remark.spot.path == self.harness, it.is("assertion") || it.is("postcondition"))
        };
        faults.sort_by_key(|fault| distance(fault));
        let nearest = faults.iter().take_while(|fault| distance(fault) == distance(faults[0]));
        let flags =
            Vec::from_iter(flags.iter().filter(|flag| !flag.ends_with("-unwinding-assertions")).cloned());
        let mut ours = vec!["--no-unwinding-assertions", "--stop-on-fail", "--json-ui"];
        ours.extend(nearest.flat_map(|fault| ["--property", &fault.id]));
        let mut small = self.program.clone();
        small.bound_allocations(SMALL_ALLOCATION);
        let trace =
            |program| trace::read(&Self::cbmc(program, &flags, &ours, Some(TIME)).ok()??, &self.harness);
        let mut failure = [&small, &self.program].into_iter().find_map(trace).unwrap_or_else(|| {
            let Remark { spot, text } = faults[0].remark.clone();
            Failure { what: text, stack: vec![spot], ..Failure::default() }
        });
        let others = faults.iter().rev().map(|fault| (&fault.remark.spot, &fault.remark));
        let others = BTreeMap::from_iter(others.filter(|(spot, _)| !failure.stack.contains(spot)));
        failure.others = others.into_values().take(MAX_OTHERS).cloned().collect();
        failure
    }
}
