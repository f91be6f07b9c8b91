//! The known soundness bugs of each Rocq version, and what stands between each and a verdict.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proofhouse_model::{Checker, Reason, parse_yaml};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownBugs {
    shapes: BTreeMap<String, Shape>,
    versions: BTreeMap<String, Vec<Bug>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shape {
    found: String,
    advice: String,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Bug {
    /// The number in Rocq's tracker.
    pub issue: u32,
    pub summary: String,
    pub status: Defence,
    #[serde(default, skip_serializing)]
    pub shapes: Vec<String>,
    pub note: Option<String>,
    #[serde(default, skip_serializing)]
    pub controls: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Defence {
    Screened,
    /// By a layer other than the screen.
    Refused,
    Open,
}

static KNOWN: LazyLock<KnownBugs> = LazyLock::new(|| {
    parse_yaml(include_bytes!("../../screen/known-bugs.yaml")).expect("a test reads this file")
});

/// The bugs that nothing stops under this checker, or `None` if its Rocq version is unknown to us.
pub fn open_bugs(checker: &Checker) -> Option<Vec<&'static Bug>> {
    let is_open = |bug: &&Bug| {
        bug.status == Defence::Open || bug.status == Defence::Screened && checker.screen.is_none()
    };
    Some(KNOWN.versions.get(&checker.rocq_version)?.iter().filter(is_open).collect())
}

/// The reason and message for a shape that the screen found in a definition.
pub(crate) fn explain(shape: &str, definition: &str) -> Option<(Reason, String)> {
    if shape == "unsafe-flag" {
        return Some((
            Reason::UnsafeFlag,
            format!("{definition} was defined with a kernel check turned off"),
        ));
    }
    let Shape { found, advice } = KNOWN.shapes.get(shape)?;
    let bugs = KNOWN.versions.values().flatten().filter(|bug| bug.shapes.iter().any(|known| known == shape));
    let mut issues: Vec<_> = bugs.map(|bug| format!("Rocq issue {}", bug.issue)).collect();
    issues.sort();
    issues.dedup();
    let issues = issues.join(", ");
    Some((
        Reason::KernelBug,
        format!("{definition} holds {found}, which the kernel is known to get wrong ({issues}). {advice}"),
    ))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::toolchain::screen_sources;

    #[test]
    fn every_bug_has_a_shape_or_a_note_and_its_controls_exist() {
        let controls = Path::new(env!("CARGO_MANIFEST_DIR")).join("../controls/kernel");
        for bug in KNOWN.versions.values().flatten() {
            assert_eq!(bug.status == Defence::Screened, !bug.shapes.is_empty(), "{}", bug.issue);
            assert!(bug.status == Defence::Screened || bug.note.is_some(), "{}", bug.issue);
            assert!(bug.shapes.iter().all(|shape| KNOWN.shapes.contains_key(shape)), "{}", bug.issue);
            assert!(
                bug.controls.iter().all(|name| controls.join(name).join("case.json").is_file()),
                "{}",
                bug.issue
            );
        }
    }

    #[test]
    fn every_shape_is_one_that_the_screen_prints_and_a_bug_needs() {
        let screen: String = screen_sources().into_values().collect();
        for shape in KNOWN.shapes.keys() {
            assert!(screen.contains(&format!("\"{shape}\"")), "{shape}");
            assert!(explain(shape, "A.b").unwrap().1.contains("Rocq issue"), "{shape}");
        }
    }

    #[test]
    fn the_trust_page_lists_every_open_bug() {
        let page = include_str!("../../docs/trust.md");
        for bug in KNOWN.versions.values().flatten().filter(|bug| bug.status == Defence::Open) {
            assert!(page.contains(&bug.issue.to_string()), "{}", bug.issue);
        }
    }
}
