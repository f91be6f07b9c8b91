//! A folder that the image's Rocq and our kernel both work in, and what their work costs.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{IMAGE, in_an_image, run};

const TIME: &str = "/usr/bin/time";
const FORMAT: &str = "%U %S %M";

pub struct Cost {
    pub cpu: Duration,
    pub peak_mib: f64,
}

pub struct Bench {
    folder: TempDir,
    image: &'static str,
}

impl Bench {
    pub fn empty() -> Self {
        Self { folder: TempDir::new().unwrap(), image: IMAGE }
    }

    /// It has the image's exports in `libraries`.
    pub fn with_libraries(image: &'static str) -> Self {
        let bench = Self { image, ..Self::empty() };
        std::fs::copy(TIME, bench.path().join("time")).unwrap();
        bench.shell("cp -R /opt/proofhouse/libraries .");
        bench
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn shell(&self, script: &str) -> String {
        in_an_image(self.image, self.path(), script)
    }

    /// The cost of a script in the image.
    pub fn rocq(&self, script: &str) -> Cost {
        std::fs::write(self.path().join("script"), script).unwrap();
        self.shell(&format!("./time -o cost -f '{FORMAT}' sh -e script"));
        self.cost(1)
    }

    /// The cost of checking some of `libraries` in one process: the mean of `runs`. All must pass.
    pub fn ours(&self, libraries: &[String], runs: u32) -> Cost {
        let question =
            json!({ "check": { "folders": { "libraries": ["libraries"] }, "libraries": libraries } });
        std::fs::write(self.path().join("question"), question.to_string()).unwrap();
        let script = format!("for _ in $(seq {runs}); do \"$0\" kernel answer <question >answer; done");
        let mut command = Command::new(TIME);
        command.args(["-o", "cost", "-f", FORMAT, "sh", "-ec", &script, env!("CARGO_BIN_EXE_proofhouse")]);
        assert_eq!(run(command.current_dir(self.path())), (0, String::new()));
        let answer: Vec<Value> =
            serde_json::from_slice(&std::fs::read(self.path().join("answer")).unwrap()).unwrap();
        assert!(
            answer.len() == libraries.len() && answer.iter().all(|it| it["refused"] == json!([])),
            "{answer:?}"
        );
        self.cost(runs)
    }

    fn cost(&self, runs: u32) -> Cost {
        let line = std::fs::read_to_string(self.path().join("cost")).unwrap();
        let numbers = Vec::from_iter(line.split_whitespace().map(|number| number.parse::<f64>().unwrap()));
        Cost { cpu: Duration::from_secs_f64(numbers[0] + numbers[1]) / runs, peak_mib: numbers[2] / 1024.0 }
    }

    /// `folders` are parted by spaces.
    pub fn libraries_under(&self, folders: &str) -> Vec<String> {
        let paths = self.shell(&format!("cd libraries && find {folders} -name '*.export' | sort"));
        paths.lines().map(|path| path.trim_end_matches(".export").replace('/', ".")).collect()
    }
}
