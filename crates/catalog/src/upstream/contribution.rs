//! Which paths of a repository a contributor may change with no maintainer looking.

use proofhouse_core::review::{Folder, PathClass};
use proofhouse_core::{ClaimKind, decode_text};

use super::Layout;
use super::index::Table;
use super::names::{harness_id, is_contributed_to_a_project};
use super::tree::{Fingerprints, PROJECT_FILE, TABLE, without_proof_packages};

/// `path` is from the repository's root.
pub fn classify(path: &str, layout: Layout) -> PathClass<'_> {
    let contributed = |folder, project, name, components: usize| {
        let (kind, harness) = match (folder, harness_id(project, name)) {
            ("proofs", Ok(harness)) => (ClaimKind::Proves, harness),
            ("counterexamples", Ok(harness)) => (ClaimKind::Counterexample, harness),
            _ => return PathClass::Trusted,
        };
        let rest = path.splitn(components + 1, '/').last().unwrap_or_default();
        PathClass::Contributed(Folder { path: layout.folder(kind, &harness), harness, kind }, rest)
    };
    match (layout, &Vec::from_iter(path.split('/'))[..]) {
        _ if path == PROJECT_FILE => PathClass::Shared(keeps_all_but_proof_packages),
        _ if path == TABLE => PathClass::Shared(keeps_the_fingerprints),
        (_, ["README.md"] | ["docs", _, ..] | ["projects", _, _, "README.md"]) => PathClass::Harmless,
        (_, ["index", "harnesses.tsv" | "projects.tsv"]) => PathClass::Harmless,
        (_, ["index", table]) if table.parse::<Table>().is_ok() => PathClass::Harmless,
        (_, ["projects", _, name]) if is_contributed_to_a_project(name) => PathClass::Harmless,
        (Layout::TopLevel, [folder, project, name, _, ..]) => contributed(*folder, project, name, 3),
        (Layout::TopLevel, ["proofs" | "counterexamples", .., "dune" | "README.md"]) => PathClass::Harmless,
        (Layout::InHarness, ["projects", project, name, folder, _, ..]) => {
            contributed(*folder, project, name, 4)
        }
        _ => PathClass::Trusted,
    }
}

fn text(bytes: &[u8]) -> String {
    decode_text(bytes).replace("\r\n", "\n")
}

fn keeps_all_but_proof_packages(before: &[u8], after: &[u8]) -> bool {
    without_proof_packages(&text(before)) == without_proof_packages(&text(after))
}

fn keeps_the_fingerprints(before: &[u8], after: &[u8]) -> bool {
    Fingerprints::parse(&text(after)).is_ok_and(|after| Fingerprints::parse(&text(before)) == Ok(after))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(path: &str, layout: Layout) -> String {
        match classify(path, layout) {
            PathClass::Contributed(folder, rest) => format!("{} {} {rest}", folder.kind, folder.harness),
            PathClass::Harmless => "harmless".into(),
            PathClass::Shared(_) => "shared".into(),
            PathClass::Trusted | PathClass::FilledIn(..) => "trusted".into(),
        }
    }

    #[test]
    fn each_layout_has_its_own_contributed_folders() {
        let harness = || "p/h".parse().unwrap();
        for layout in Layout::ALL {
            for other in Layout::ALL {
                let proof = format!("{}/lib/a/B.v", other.proofs(&harness()));
                let input = format!("{}/s/input.bin", other.counterexamples(&harness()));
                let expected = match layout == other {
                    true => ["proves p/h lib/a/B.v", "counterexample p/h s/input.bin"],
                    false => ["trusted", "trusted"],
                };
                assert_eq!([class(&proof, layout), class(&input, layout)], expected);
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
            for (paths, expected) in [(trusted, "trusted"), (harmless, "harmless")] {
                paths.split_whitespace().for_each(|path| assert_eq!(class(path, layout), expected, "{path}"));
            }
        }
    }

    #[test]
    fn only_proof_packages_and_statuses_may_change_in_shared_files() {
        let (project, one, two) = ("(lang dune 3.23)\n(package (name a))\n", "1".repeat(64), "2".repeat(64));
        let table = format!("id\tstatus\tfingerprint\np/h/s\topen\t{one}\n");
        let cases = [
            (PROJECT_FILE, project, format!("{project}(package\r\n (name a-proofs) (depends a))"), true),
            (PROJECT_FILE, project, format!("{project}(package (name b))"), false),
            (PROJECT_FILE, project, format!("{project}(package (name a-proofs) (x)"), false),
            (PROJECT_FILE, project, project.replace("3.23", "3.0"), false),
            (TABLE, &table, table.replace("open", "proved"), true),
            (TABLE, &table, table.replace(&one, &two), false),
            (TABLE, &table, String::new(), false),
            (TABLE, "", "no columns".into(), false),
        ];
        for (file, before, after, expected) in cases {
            let PathClass::Shared(keeps_its_trusted_parts) = classify(file, Layout::TopLevel) else {
                panic!("{file}")
            };
            assert_eq!(keeps_its_trusted_parts(before.as_bytes(), after.as_bytes()), expected, "{after}");
        }
    }
}
