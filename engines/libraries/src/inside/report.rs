//! CBMC's list of properties. It is read as text, since with JSON each probe would cost a trace.

use std::sync::LazyLock;

use proofhouse_units::pattern;
use regex::Regex;

use crate::places::{Remark, Spot, in_repository};

pub struct Property {
    pub id: String,
    pub remark: Remark,
    pub fails: bool,
}

impl Property {
    pub fn is(&self, class: &str) -> bool {
        self.id.split('.').skip(1).any(|part| part == class)
    }
}

pub struct Report {
    pub properties: Vec<Property>,
    /// Whether each has passed or failed. CBMC gives up on those that follow undefined behaviour.
    pub is_decided: bool,
}

/// `None` unless the list is whole. CBMC's own counts come last, so no text of the code can add a line or hide one.
pub fn read(printed: &str) -> Option<Report> {
    static LINES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let property = r"^\[([^\]\s]+)\] (?:file (.*?) )??(?:line ([0-9]+) )(.*): ([A-Z ]+)$|^\[([^\]\s]+)\] (.*): ([A-Z ]+)$";
        let counts = r"\n\*\* ([0-9]+) of ([0-9]+) failed \([0-9]+ iterations\)\nVERIFICATION (?:SUCCESSFUL|FAILED)\s*$";
        [property, r"^(?:(.*) )?function \S+$", counts].map(pattern)
    });
    let ([property, heading, counts], mut file) = (&*LINES, "");
    let (counts, mut report) =
        (counts.captures(printed)?, Report { properties: Vec::new(), is_decided: true });
    for line in printed.split_once("\n** Results:\n")?.1.lines() {
        let Some(found) = property.captures(line) else {
            file = heading.captures(line).map_or(file, |found| found.get(1).map_or("", |it| it.as_str()));
            continue;
        };
        let part = |numbers: &[usize]| numbers.iter().find_map(|it| found.get(*it)).map(|it| it.as_str());
        let spot = Spot {
            path: in_repository("", part(&[2]).unwrap_or(file)),
            line: part(&[3]).and_then(|line| line.parse().ok()).unwrap_or_default(),
        };
        let status = part(&[5, 8])?;
        report.is_decided &= ["SUCCESS", "FAILURE"].contains(&status);
        let remark = Remark { spot, text: part(&[4, 7])?.into() };
        report.properties.push(Property { id: part(&[1, 6])?.into(), remark, fails: status == "FAILURE" });
    }
    let failing = report.properties.iter().filter(|property| property.fails).count();
    (counts[1].parse() == Ok(failing) && counts[2].parse() == Ok(report.properties.len())).then_some(report)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str = "Solving\n\n** Results:\n/tmp/repository/a b.c function f\n[f.assertion.1] line 3 x: FAILURE: SUCCESS\n\
        [f.unwind.0] file /tmp/repository/b.h line 9 unwinding assertion loop 0: FAILURE\n[f.no-body.g] no body: SUCCESS\n";
    const END: &str = "\n** 1 of 3 failed (2 iterations)\nVERIFICATION FAILED\n";

    #[test]
    fn each_property_has_its_place_and_its_status() {
        let report = read(&format!("{LIST}{END}")).unwrap();
        let found = report.properties.iter().map(|it| (&*it.remark.spot.path, it.remark.spot.line, it.fails));
        assert_eq!(Vec::from_iter(found), [("a b.c", 3, false), ("b.h", 9, true), ("a b.c", 0, false)]);
        assert!(report.is_decided && report.properties[1].is("unwind") && !report.properties[1].is("f"));
        assert!(!read(&format!("{LIST}{END}").replace("body: SUCCESS", "body: UNKNOWN")).unwrap().is_decided);
    }

    #[test]
    fn a_list_that_is_cut_or_added_to_is_not_read() {
        let hidden = LIST.replace("0: FAILURE", "0: SUCCESS\nand: FAILURE");
        for text in [
            LIST.into(),
            format!("{LIST}{END}{LIST}"),
            format!("{LIST}[f.x.1] y: SUCCESS\n{END}"),
            hidden + END,
        ] {
            assert!(read(&text).is_none(), "{text}");
        }
    }
}
