//! The [warm processes](proofhouse_core::warm) in this container.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use proofhouse_core::warm::{ARGUMENTS, FORK, PING, READY, Warm, WarmKey};
use rustix::process::{Pid, Signal, kill_process};

use super::processes;

const LONGEST_LINE: u64 = 16;

pub fn write_arguments(arguments: &[String]) -> io::Result<()> {
    fs::write(ARGUMENTS, String::from_iter(arguments.iter().map(|word| format!("{word}\0"))))
}

/// It ends when this is dropped.
pub struct Resident {
    process: Child,
    answers: BufReader<ChildStdout>,
    memory_bytes: u64,
}

impl Resident {
    pub fn start(
        Warm { program, arguments, .. }: &Warm,
        environment: &BTreeMap<String, String>,
    ) -> Option<Self> {
        write_arguments(arguments).ok()?;
        let mut command = Command::new(program);
        command.envs(environment);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let mut resident = Self { answers: BufReader::new(process.stdout.take()?), process, memory_bytes: 0 };
        let is_ready = resident.answer()? == READY;
        resident.memory_bytes = processes::memory_of(resident.id());
        (is_ready && resident.is_out_of_reach()).then_some(resident)
    }

    /// A step has the agent's rights. The same check guards a process's memory, its open files and its tracing.
    fn is_out_of_reach(&self) -> bool {
        let opened = File::open(format!("/proc/{}/mem", self.process.id()));
        opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    }

    pub fn id(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    /// The fork's status, or `None` if this process has gone.
    pub fn fork(&mut self) -> Option<u8> {
        self.ask(FORK)?.parse().ok()
    }

    /// One that is being killed can seem alive for as long as its memory takes to free, but it never answers.
    fn is_alive(&mut self) -> bool {
        self.ask(PING).is_some_and(|answer| answer == READY)
    }

    fn ask(&mut self, order: u8) -> Option<String> {
        // A step may have stopped it.
        kill_process(self.id(), Signal::CONT).ok()?;
        self.process.stdin.as_mut()?.write_all(&[order]).ok()?;
        self.answer()
    }

    fn answer(&mut self) -> Option<String> {
        let mut line = String::new();
        self.answers.by_ref().take(LONGEST_LINE).read_line(&mut line).ok()?;
        Some(line.strip_suffix('\n')?.into())
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[derive(Default)]
pub struct Residents(HashMap<WarmKey, Resident>);

impl Residents {
    pub fn add(&mut self, key: WarmKey, resident: Resident) {
        self.0.insert(key, resident);
    }

    pub fn take(&mut self, key: WarmKey) -> Option<Resident> {
        self.0.remove(&key).and_then(|mut resident| resident.is_alive().then_some(resident))
    }

    pub fn forget(&mut self, key: WarmKey) {
        self.0.remove(&key);
    }

    pub fn drop_the_dead(&mut self) {
        self.0.retain(|_, resident| resident.is_alive());
    }

    pub fn ids(&self) -> Vec<Pid> {
        self.0.values().map(Resident::id).collect()
    }

    pub fn sizes(&self) -> Vec<(WarmKey, u64)> {
        self.0.iter().map(|(key, resident)| (*key, resident.memory_bytes)).collect()
    }
}
