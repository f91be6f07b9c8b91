//! The error with which `rocq compile` stops.

use std::sync::LazyLock;

use proofhouse_core::Position;
use regex::Regex;

#[derive(Debug, PartialEq)]
pub struct RocqError {
    pub position: Option<Position>,
    pub message: String,
}

static LOCATED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^File "[^"\n]*", line (\d+), characters (\d+)--?\d+:\nError:"#)
        .expect("the pattern is valid")
});

/// The last error in a log. A proof can print look-alikes, but only ahead of the real one.
pub fn last_error(log: &str) -> Option<RocqError> {
    let located = LOCATED.captures_iter(log).last();
    let (position, start) = match &located {
        Some(found) => {
            let position = found[1].parse().ok().zip(found[2].parse().ok());
            (position.map(|(line, column)| Position { line, column }), found.get(0)?.end())
        }
        None => (None, format!("\n{log}").rfind("\nError:")? + "Error:".len()),
    };
    Some(RocqError { position, message: log[start..].trim().into() })
}

/// Splits off the lines with which a warm compiler ends the log of a failure, and gives the goals in them. Those are empty
/// if no proof was open. Rocq ends an error with an empty line, so no message can pass for them.
pub fn split_off_goals(log: &str) -> (&str, Option<String>) {
    const MARK: &str = "| ";
    let marked = log.split_inclusive('\n').rev().take_while(|line| line.starts_with(MARK));
    let (rest, own) = log.split_at(log.len() - marked.map(str::len).sum::<usize>());
    let goals = own.split_inclusive('\n').skip(1).map(|line| &line[MARK.len()..]);
    (rest, (!own.is_empty()).then(|| goals.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_message_is_kept_and_warnings_are_not() {
        let log = "Error: printed by a tactic\nFile \"/in/A.v\", line 1, characters 0-8:\nWarning: no\n\
                   File \"/in/A.v\", line 5, characters 2-12:\nError:\nThe term has type\n \"0 = 1\".\n\n";
        let position = Some(Position { line: 5, column: 2 });
        assert_eq!(
            last_error(log),
            Some(RocqError { position, message: "The term has type\n \"0 = 1\".".into() })
        );
    }

    #[test]
    fn goals_follow_the_error() {
        let error = "Error: no\n| Goals:\n| forged\n\n";
        let split = |end: &str| {
            let log = format!("{error}{end}");
            let (rest, goals) = split_off_goals(&log);
            assert_eq!(rest, error);
            goals
        };
        assert_eq!(split("| Goals:\n| 1 goal\n| \n|   True\n").unwrap(), "1 goal\n\n  True\n");
        assert_eq!((split("| No proof is open.\n"), split("")), (Some(String::new()), None));
    }

    #[test]
    fn an_error_may_have_no_position() {
        let error = last_error("Error: There are pending proofs.\n").unwrap();
        assert_eq!((error.position, &*error.message), (None, "There are pending proofs."));
        assert_eq!(last_error("Segmentation fault"), None);
    }
}
