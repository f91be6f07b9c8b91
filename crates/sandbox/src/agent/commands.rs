//! Runs a step's commands in turn.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{self, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use proofhouse_core::warm::DECLINED;
use proofhouse_core::{Command, Program};

use super::log::Log;
use super::processes::KILLED;
use super::residents::{Resident, write_arguments};
use crate::program::PROGRAM;

const SHELL: &str = "/bin/sh";
/// Takes the files for standard input and output, either of which may be empty, and then a command.
///
/// A step can make a path lead anywhere, such as to `/proc/self/mem`, so the agent opens none itself.
const REDIRECT: &str = r#"[ -z "$1" ] || exec <"$1"; [ -z "$2" ] || exec >"$2"; shift 2; exec "$@""#;
/// A shell's status for a program that it cannot start.
const NOT_STARTED: u8 = 127;

pub struct Runner<'a> {
    commands: &'a [Command],
    environment: &'a BTreeMap<String, String>,
    log: &'a Log,
    /// The place of the command that it can stand in for.
    warm: Option<usize>,
    /// It is taken away if it does not answer.
    resident: &'a mut Option<Resident>,
}

impl<'a> Runner<'a> {
    pub fn new(
        commands: &'a [Command],
        environment: &'a BTreeMap<String, String>,
        log: &'a Log,
        resident: &'a mut Option<Resident>,
    ) -> io::Result<Self> {
        let warm = commands.iter().position(|command| command.warm.is_some()).filter(|_| resident.is_some());
        if let Some(place) = warm {
            write_arguments(&commands[place].arguments)?;
        }
        Ok(Self { commands, environment, log, warm, resident })
    }

    /// The status of the first command that fails, with its note.
    pub fn run(mut self, is_halted: &AtomicBool) -> io::Result<(u8, Option<String>)> {
        for (place, command) in self.commands.iter().enumerate() {
            let mut status = if self.warm == Some(place) { self.fork() } else { DECLINED };
            if status == DECLINED && !is_halted.load(Ordering::SeqCst) {
                status = self.spawn(command)?;
            }
            if status != 0 || is_halted.load(Ordering::SeqCst) {
                return Ok((command.statuses.get(&status).copied().unwrap_or(status), command.note.clone()));
            }
        }
        Ok((0, None))
    }

    fn fork(&mut self) -> u8 {
        let status = self.resident.as_mut().and_then(Resident::fork);
        self.resident.take_if(|_| status.is_none());
        status.unwrap_or(KILLED)
    }

    fn spawn(&self, Command { program, arguments, input, output, .. }: &Command) -> io::Result<u8> {
        let mut words = Vec::new();
        if input.is_some() || output.is_some() {
            words.extend([SHELL, "-ec", REDIRECT, "step"]);
            words.extend([input, output].map(|file| file.as_deref().unwrap_or_default()));
        }
        match program {
            Program::Named(name) => words.push(name),
            Program::Own(_) => words.push(PROGRAM),
            Program::Script(text) => words.extend([SHELL, "-ec", text, "step"]),
        }
        let mut process = process::Command::new(words[0]);
        process.args(&words[1..]).args(arguments).envs(self.environment);
        match process.stdin(Stdio::null()).stdout(self.log.writer()?).stderr(self.log.writer()?).status() {
            Ok(status) => Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8),
            Err(error) => {
                io::Write::write_all(&mut self.log.writer()?, format!("{}: {error}\n", words[0]).as_bytes())?;
                Ok(NOT_STARTED)
            }
        }
    }
}
