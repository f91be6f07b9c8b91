use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use super::eventually;

pub fn proofhouse(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_proofhouse"));
    // Whoever runs the tests may be logged in somewhere.
    command.args(arguments).env("XDG_CONFIG_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.env("PROOFHOUSE_NO_CACHE", "1");
    command
}

/// What a program prints. It must succeed.
pub fn output_of(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{program} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The exit status, and all that was printed.
pub fn run(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// A service that is stopped when this is dropped, and whose log is shown if the test failed.
pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        Self { child: command.stderr(log.reopen().unwrap()).spawn().unwrap(), log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Waits for a line of the log that has `marker` in it, and returns the rest of that line.
    pub async fn logged(&mut self, marker: &str) -> String {
        let found = async || {
            assert!(self.child.try_wait().unwrap().is_none(), "the process ended");
            Some(self.log().split_once(marker)?.1.split_once('\n')?.0.to_owned())
        };
        eventually(&format!("the log has {marker:?}"), found).await
    }

    pub async fn url(&mut self) -> String {
        // In a JSON log, the line goes on after it.
        self.logged("listening on ").await.split('"').next().unwrap().into()
    }

    pub fn signal(&mut self, signal: Signal) {
        if self.child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.child), signal).unwrap();
        }
    }

    pub fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::CONT);
        self.signal(Signal::TERM);
        self.wait()
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }

    pub fn crash(&mut self) {
        self.signal(Signal::KILL);
        self.child.wait().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // A worker would otherwise wait for its steps.
        self.signal(Signal::INT);
        self.terminate();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}
