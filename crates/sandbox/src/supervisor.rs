//! A container's first process: a shell that runs a step's commands.

use proofhouse_core::step::OUTPUT_ROOT;
use proofhouse_core::{Command, Program};

use crate::home::MEMORY_NOTE;
use crate::program::PROGRAM;

/// Holds the [note](Command::note) of the command that is running.
const FAILURE_NOTE: &str = "/tmp/.failure-note";

#[derive(Default)]
pub struct Supervisor {
    pub script: String,
    /// The script's arguments. It names each word of a command by its place here, so none is ever parsed.
    pub words: Vec<String>,
}

impl Supervisor {
    /// It turns Docker's TERM into an interrupt for all other processes, prints any note, and writes what either
    /// version of cgroups has counted of the memory.
    pub fn of(commands: &[Command]) -> Self {
        let mut supervisor = Self::default();
        let lines = String::from_iter(commands.iter().map(|command| supervisor.line(command) + "\n"));
        supervisor.script = format!(
            "note() {{ [ ! -f {FAILURE_NOTE} ] || {{ cat {FAILURE_NOTE}; rm {FAILURE_NOTE}; }}; }}\n\
             trap 'note; kill -INT -1; wait' TERM\n\
             (set -e\n{lines}) &\n\
             wait $!; status=$?\n\
             [ $status = 0 ] || note\n\
             cd /sys/fs/cgroup && for file in memory.peak memory.events memory/memory.max_usage_in_bytes memory/memory.oom_control; do\n\
             [ ! -r $file ] || while read -r line; do echo \"$line\"; done <$file\n\
             done >{OUTPUT_ROOT}/{MEMORY_NOTE}\n\
             exit $status"
        );
        supervisor
    }

    fn line(&mut self, Command { program, arguments, input, output, statuses, note }: &Command) -> String {
        let mut line = match program {
            Program::Named(name) => self.word(name),
            Program::Own(_) => PROGRAM.into(),
            Program::Script(text) => format!("/bin/sh -ec {} step", self.word(text)),
        };
        let redirections = [(" <", input), (" >", output)]
            .into_iter()
            .filter_map(|(sign, file)| Some((sign, file.as_ref()?)));
        for (before, word) in arguments.iter().map(|argument| (" ", argument)).chain(redirections) {
            line.extend([before, &self.word(word)]);
        }
        if !statuses.is_empty() {
            let cases =
                String::from_iter(statuses.iter().map(|(own, ours)| format!("{own}) exit {ours} ;; ")));
            line += &format!(" || case $? in {cases}*) exit ;; esac");
        }
        match note {
            Some(note) => {
                format!("printf '%s\\n' {} >{FAILURE_NOTE}\n{line}\n: >{FAILURE_NOTE}", self.word(note))
            }
            None => line,
        }
    }

    fn word(&mut self, word: &str) -> String {
        self.words.push(word.into());
        format!("\"${{{}}}\"", self.words.len())
    }
}
