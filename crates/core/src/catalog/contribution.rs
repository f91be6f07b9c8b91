//! Which paths of a repository a contributor may change with no maintainer looking.

use super::Layout;
use super::dune::{PROJECT_FILE, without_proof_packages};
use super::fingerprints::{Fingerprints, TABLE};
use crate::index::Table;
use crate::upload::clean_path;
use crate::{HarnessId, decode_text};

#[derive(Debug, PartialEq)]
pub enum PathClass<'a> {
    /// With the path from the harness's proof folder.
    Proof(HarnessId, &'a str),
    /// With the path from the harness's folder of counterexamples.
    Counterexample(HarnessId, &'a str),
    /// No verdict rests on it.
    Harmless,
    Shared(SharedFile),
    Trusted,
}

/// A file of which only some parts are a contributor's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SharedFile {
    /// The packages that hold proofs are.
    DuneProject,
    /// All but the fingerprints are.
    StatementTable,
}

impl SharedFile {
    pub fn keeps_its_trusted_parts(self, before: &[u8], after: &[u8]) -> bool {
        let [before, after] = [before, after].map(|bytes| decode_text(bytes).replace("\r\n", "\n"));
        match self {
            Self::DuneProject => without_proof_packages(&before) == without_proof_packages(&after),
            Self::StatementTable => {
                Fingerprints::parse(&after).is_ok_and(|after| Fingerprints::parse(&before) == Ok(after))
            }
        }
    }
}

/// Whether a file directly in a project's folder is a contributor's.
pub(super) fn is_contributed_to_a_project(name: &str) -> bool {
    name == "README.md" || name.ends_with("-proofs.opam")
}

impl<'a> PathClass<'a> {
    /// `path` is from the repository's root.
    pub fn of(path: &'a str, layout: Layout) -> Self {
        let contributed = |folder, project, name, rest| match (folder, HarnessId::new(project, name)) {
            ("proofs", Ok(harness)) => Self::Proof(harness, rest),
            ("counterexamples", Ok(harness)) => Self::Counterexample(harness, rest),
            _ => Self::Trusted,
        };
        let after = |components: usize| path.splitn(components + 1, '/').last().unwrap_or_default();
        match (layout, &Vec::from_iter(path.split('/'))[..]) {
            _ if path == PROJECT_FILE => Self::Shared(SharedFile::DuneProject),
            _ if path == TABLE => Self::Shared(SharedFile::StatementTable),
            (_, ["README.md"] | ["docs", _, ..] | ["projects", _, _, "README.md"]) => Self::Harmless,
            (_, ["index", "harnesses.tsv" | "projects.tsv"]) => Self::Harmless,
            (_, ["index", table]) if table.parse::<Table>().is_ok() => Self::Harmless,
            (_, ["projects", _, name]) if is_contributed_to_a_project(name) => Self::Harmless,
            (Layout::TopLevel, [folder, project, name, _, ..]) => {
                contributed(*folder, project, name, after(3))
            }
            (Layout::TopLevel, ["proofs" | "counterexamples", .., "dune" | "README.md"]) => Self::Harmless,
            (Layout::InHarness, ["projects", project, name, folder, _, ..]) => {
                contributed(*folder, project, name, after(4))
            }
            _ => Self::Trusted,
        }
    }

    /// Whether a path means the same to every checkout, and tells git nothing about other files' bytes.
    pub fn is_plain(path: &str) -> bool {
        let steers_git = |name| matches!(name, "." | ".." | ".git" | ".gitattributes" | ".gitmodules");
        // In disguise, litter has to meet the rules for paths too.
        let disguised = path.replace(['.', '_'], "x");
        clean_path(&disguised).is_ok_and(|clean| clean.as_ref() == Some(&disguised))
            && !path.contains('\u{fffd}')
            && !path.split('/').any(steers_git)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_has_its_own_contributed_folders() {
        let harness = || "p/h".parse().unwrap();
        for layout in Layout::ALL {
            for other in Layout::ALL {
                let proof = format!("{}/lib/a/B.v", other.proofs(&harness()));
                let input = format!("{}/s/input.bin", other.counterexamples(&harness()));
                let expected = match layout == other {
                    true => [
                        PathClass::Proof(harness(), "lib/a/B.v"),
                        PathClass::Counterexample(harness(), "s/input.bin"),
                    ],
                    false => [PathClass::Trusted, PathClass::Trusted],
                };
                assert_eq!([PathClass::of(&proof, layout), PathClass::of(&input, layout)], expected);
            }
        }
    }

    #[test]
    fn whatever_a_verdict_could_rest_on_is_trusted() {
        let trusted = "projects/p/h/Statements.v projects/p/h/dune projects/p/h/images/dune projects/p/h/harness.yaml
            projects/p/h/images/README.md projects/p/dune projects/p/p.opam projects/p/h/proofs theories/README.md
            toolchain/allowed-axioms.txt release.yaml dune docs index/other.md .github/workflows/pr.yml proofs/p/Stray.v
            findings/p/h/s/report.md README.md/dune";
        let harmless = "README.md docs/a/b.md index/PROOFS.md index/projects.tsv projects/p/README.md projects/p/h/README.md projects/p/x-p-proofs.opam";
        for layout in Layout::ALL {
            for (paths, class) in [(trusted, PathClass::Trusted), (harmless, PathClass::Harmless)] {
                paths
                    .split_whitespace()
                    .for_each(|path| assert_eq!(PathClass::of(path, layout), class, "{path}"));
            }
        }
    }

    #[test]
    fn odd_paths_are_not_plain() {
        let long = format!("docs/._{}", "a".repeat(300));
        for path in ["docs/.gitattributes", "docs/a\\b", "docs/a\nb", "docs/../a", "docs/\u{fffd}", &long] {
            assert!(!PathClass::is_plain(path), "{path}");
        }
        assert!(["docs/.DS_Store", "docs/ü b.md", "docs/.gitkeep"].into_iter().all(PathClass::is_plain));
    }

    #[test]
    fn only_proof_packages_and_statuses_may_change_in_shared_files() {
        let (project, one, two) = ("(lang dune 3.23)\n(package (name a))\n", "1".repeat(64), "2".repeat(64));
        let table = format!("id\tstatus\tfingerprint\np/h/s\topen\t{one}\n");
        let cases = [
            (
                SharedFile::DuneProject,
                project,
                format!("{project}(package\r\n (name a-proofs) (depends a))"),
                true,
            ),
            (SharedFile::DuneProject, project, format!("{project}(package (name b))"), false),
            (SharedFile::DuneProject, project, format!("{project}(package (name a-proofs) (x)"), false),
            (SharedFile::DuneProject, project, project.replace("3.23", "3.0"), false),
            (SharedFile::StatementTable, &table, table.replace("open", "proved"), true),
            (SharedFile::StatementTable, &table, table.replace(&one, &two), false),
            (SharedFile::StatementTable, &table, String::new(), false),
            (SharedFile::StatementTable, "", "no columns".into(), false),
        ];
        for (file, before, after, expected) in cases {
            assert_eq!(
                file.keeps_its_trusted_parts(before.as_bytes(), after.as_bytes()),
                expected,
                "{after}"
            );
        }
    }
}
