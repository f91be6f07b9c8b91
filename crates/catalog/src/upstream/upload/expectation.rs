//! `expect.yaml`: how the runs on the files beside it are said to end.

use proofhouse_core::upload::Refusal;
use proofhouse_core::{Citation, parse_yaml};
use proofhouse_runs::{Expected, RunEnding, Signal};
use serde::Deserialize;

use crate::upstream::names::{CONTROL, INPUT};

const MAX_NOTE: usize = 800;
const MAX_MESSAGE: usize = 400;

#[derive(Deserialize)]
struct Written {
    statement: Citation,
    input: Option<String>,
    observed: Observed,
    control: Control,
    note: String,
    message: Option<String>,
}

#[derive(Deserialize)]
struct Observed {
    build: Option<String>,
    exit: u8,
    signal: Option<Signal>,
}

#[derive(Deserialize)]
struct Control {
    input: Option<String>,
    exit: u8,
}

/// Also gives the statement that it is about.
pub fn read_expectation(path: &str, yaml: &[u8]) -> Result<(Citation, Expected), Refusal> {
    let refuse = |cause: String| Refusal::new(format!("{path}: {cause}"));
    let Written { statement, input, observed, control, note, message } = parse_yaml(yaml).map_err(refuse)?;
    for (named, fixed) in [(input, INPUT), (control.input, CONTROL)] {
        if let Some(named) = named.filter(|named| named != fixed) {
            return Err(refuse(format!("it names {named:.100}, but that file has to be called {fixed}")));
        }
    }
    if note.chars().count() > MAX_NOTE || message.unwrap_or_default().chars().count() > MAX_MESSAGE {
        return Err(refuse(format!("`note` can have {MAX_NOTE} characters, and `message` {MAX_MESSAGE}")));
    }
    let ending = match observed.signal {
        Some(signal) if observed.exit == 128 + signal as u8 => RunEnding::Killed(signal as u8),
        Some(signal) => {
            return Err(refuse(format!("with {signal}, `exit` has to be {}", 128 + signal as u8)));
        }
        None => RunEnding::Exited(observed.exit),
    };
    Ok((
        statement,
        Expected { build: observed.build, ending, control: RunEnding::Exited(control.exit), note },
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::upstream::names::EXPECTATION;

    const YAML: &str = "statement: p/h/s\nobserved: {exit: 139, signal: SIGSEGV}\ncontrol: {input: control.bin, exit: 0}\nnote: n\n";

    #[test]
    fn a_signal_is_not_an_exit_status() {
        let ending = |yaml: &str| read_expectation(EXPECTATION, yaml.as_bytes()).unwrap().1.ending;
        assert_eq!(ending(&format!("\u{feff}{}", YAML.replace('\n', "\r\n"))), RunEnding::Killed(11));
        assert_eq!(ending(&YAML.replace(", signal: SIGSEGV", "")), RunEnding::Exited(139));
    }

    #[test]
    fn refusals_name_the_cause() {
        let long = format!("note: {}", "n".repeat(801));
        let cases = [
            ("139", "134", "has to be 139"),
            ("SIGSEGV", "SIGKILL", "SIGKILL"),
            ("control.bin", "../a", "has to be called control.bin"),
            ("note: n", "", "note"),
            ("note: n", &long, "800 characters"),
        ];
        for (old, new, cause) in cases {
            let detail = read_expectation(EXPECTATION, YAML.replace(old, new).as_bytes()).unwrap_err().detail;
            assert!(detail.starts_with(EXPECTATION) && detail.contains(cause), "{detail}");
        }
    }
}
