//! Where each submitted file belongs in the harness's proof folder, and which files may be there.

use std::collections::BTreeSet;

use proofhouse_core::upload::Refusal;
use proofhouse_core::{Files, HarnessId, StatementName};
use proofhouse_rocq::is_identifier;

use crate::upstream::Layout;
use crate::upstream::names::{EXPECTATION, PROOF_FILE, rocq_source_owner};

const COMPILED: &[&str] = &[
    "vo", "vos", "vok", "vio", "glob", "aux", "hex", "cache", "pyc", "pyo", "cmxs", "cmo", "cma", "cmx",
    "cmi",
];
const BUILD_FILES: &[&str] = &[
    "dune",
    "dune-file",
    "dune-project",
    "dune-workspace",
    "_CoqProject",
    "_RocqProject",
    "Makefile",
    ".coqrc",
];

/// What building leaves behind, beside compiled files. The last three are folders.
const GENERATED: &[&str] =
    &["Makefile.conf", ".Makefile.d", ".coqdeps.d", ".coq-native", "_build", "__pycache__"];

/// Whether a file or folder of this name is there only because someone has built the proofs. A client leaves it out.
/// A build file is one too, unless it is `in_a_record` of how a binary was made.
pub fn is_left_by_a_build(name: &str, in_a_record: bool) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    COMPILED.contains(&extension) || GENERATED.contains(&name) || !in_a_record && BUILD_FILES.contains(&name)
}

#[derive(Debug)]
pub struct Placed {
    pub layout: Layout,
    /// By path from the harness's proof folder.
    pub files: Files,
}

/// Finds the harness's proof folder among `sent`, however it was wrapped, and checks what it holds.
///
/// The folders of statements that are not in `claimed` are left out: nothing can load them.
pub fn place(
    sent: &Files,
    harness: &HarnessId,
    claimed: &BTreeSet<StatementName>,
) -> Result<Placed, Refusal> {
    let root = Root::find(sent, harness, claimed);
    let mut files = Files::new();
    for (sent_path, digest) in sent {
        let Some(path) = root.place(sent_path) else {
            let folder = root.layout.proofs(harness);
            return Err(Refusal::new(format!(
                "{sent_path} is outside {folder}/; a submission holds the proofs of one harness and nothing else"
            )));
        };
        let keep = check(&path, claimed).map_err(|cause| Refusal::new(format!("{sent_path} {cause}")))?;
        if keep {
            files.insert(path, *digest);
        }
    }
    Ok(Placed { layout: root.layout, files })
}

struct Root<'a> {
    layout: Layout,
    /// What every sent path starts with.
    prefix: &'a str,
    /// Set when the files of a single statement were sent with no folder around them.
    loose_files_of: Option<&'a StatementName>,
    /// Whether the paths are a repository's, so that each file is where its sender means it to be.
    is_exact: bool,
}

impl<'a> Root<'a> {
    fn find(sent: &'a Files, harness: &HarnessId, claimed: &'a BTreeSet<StatementName>) -> Self {
        for layout in Layout::ALL {
            let folder = layout.proofs(harness) + "/";
            let start = |path: &'a String| Some(&path[..component_offset(path, &folder)? + folder.len()]);
            if let Some(prefix) = sent.keys().find_map(start) {
                return Self { layout, prefix, loose_files_of: None, is_exact: true };
            }
        }
        let layout = Layout::TopLevel;
        // Paths with a `proofs` folder in them are repository paths, of some other harness.
        let outside_lib = |path: &&String| component_offset(path, "lib/").is_none();
        if sent.keys().filter(outside_lib).any(|path| component_offset(path, "proofs/").is_some()) {
            return Self { layout, prefix: "/", loose_files_of: None, is_exact: true };
        }
        let folder_with = |mains: &[&str]| {
            sent.keys()
                .filter(outside_lib)
                .find_map(|path| mains.iter().find_map(|main| strip_components(path, main)))
        };
        let main_folder =
            folder_with(&["Proof.v", "Refutation.v"]).or_else(|| folder_with(&[PROOF_FILE])).unwrap_or("");
        let above = claimed.iter().find_map(|name| strip_components(main_folder, &format!("{name}/")));
        let has_lib_inside = sent.keys().any(|path| path.starts_with(&format!("{main_folder}lib/")));
        if claimed.len() == 1 && (above.is_none() || has_lib_inside) {
            Self { layout, prefix: main_folder, loose_files_of: claimed.first(), is_exact: false }
        } else {
            Self { layout, prefix: above.unwrap_or(""), loose_files_of: None, is_exact: false }
        }
    }

    fn place(&self, sent_path: &str) -> Option<String> {
        let path = sent_path.strip_prefix(self.prefix)?;
        Some(match self.loose_files_of {
            Some(name) if !path.starts_with("lib/") => format!("{name}/{path}"),
            None if !self.is_exact && !path.contains('/') && is_code(path) => format!("lib/{path}"),
            _ => path.to_owned(),
        })
    }
}

/// For unit proofs or lemmas.
fn is_code(path: &str) -> bool {
    [".c", ".h", ".smt2"].iter().any(|end| path.ends_with(end))
}

/// Where `part` first stands in `path` at the start of a component.
fn component_offset(path: &str, part: &str) -> Option<usize> {
    format!("/{path}").find(&format!("/{part}"))
}

/// `path` without its last components, which must be `end`.
fn strip_components<'a>(path: &'a str, end: &str) -> Option<&'a str> {
    path.strip_suffix(end).filter(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// Whether to keep a placed file, or what is wrong with it.
fn check(path: &str, claimed: &BTreeSet<StatementName>) -> Result<bool, &'static str> {
    let parts: Vec<_> = path.split('/').collect();
    let name = parts[parts.len() - 1];
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if COMPILED.contains(&extension) {
        return Err("is a compiled or generated file; send sources only");
    }
    // Records of how a binary or a classifier was made. They are kept, and never built.
    let is_record =
        matches!(parts[..], ["provenance", _, ..] | [_, "classifier", _, ..] if parts[0] != "lib");
    if !is_record && name == "dune" && parts.len() <= 2 {
        return Ok(false);
    }
    if !is_record && BUILD_FILES.contains(&name) {
        return Err("is a build file; the build rules come from the catalog");
    }
    // It would become public with the proof.
    if !is_record && name == EXPECTATION {
        return Err("belongs to a counterexample; send proofs and counterexamples separately");
    }
    if !is_record && extension == "v" {
        if rocq_source_owner(path).is_none() {
            return Err("is neither under lib/ nor directly in a statement's folder");
        }
        if !path[..path.len() - 2].split('/').all(is_identifier) {
            return Err(
                "cannot be a Rocq module: its names must be letters, digits, `_` and `'`, and start with a letter or `_`",
            );
        }
    }
    Ok(match parts[..] {
        [_] | ["lib" | "provenance", ..] => true,
        _ => parts[0].parse().is_ok_and(|name| claimed.contains(&name)),
    })
}

#[cfg(test)]
mod tests {
    use proofhouse_core::Digest;

    use super::*;

    fn placed(paths: &[&str]) -> Result<Vec<String>, String> {
        let sent = paths.iter().map(|path| (path.to_string(), Digest::of(path))).collect();
        let placed = place(&sent, &"p/h".parse().unwrap(), &["s".parse().unwrap()].into());
        placed.map(|placed| placed.files.into_keys().collect()).map_err(|refusal| refusal.detail)
    }

    #[test]
    fn loose_code_for_several_statements_is_their_library() {
        let placed = |path: &str| {
            let claimed = ["s", "t"].map(|name| name.parse().unwrap()).into();
            let placed = place(&[(path.into(), Digest::of(""))].into(), &"p/h".parse().unwrap(), &claimed);
            Vec::from_iter(placed.unwrap().files.into_keys())
        };
        assert_eq!([placed("a.c"), placed("proofs/p/h/a.c")], [["lib/a.c"], ["a.c"]]);
    }

    #[test]
    fn every_way_of_sending_a_proof_gives_the_same_files() {
        let ways = [
            ["proofs/p/h/s/Proof.v", "proofs/p/h/lib/proofs/A.v"],
            ["projects/p/h/proofs/s/Proof.v", "projects/p/h/proofs/lib/proofs/A.v"],
            ["proofs/my copy/proofs/p/h/s/Proof.v", "proofs/my copy/proofs/p/h/lib/proofs/A.v"],
            ["h/s/Proof.v", "h/lib/proofs/A.v"],
            ["s/Proof.v", "lib/proofs/A.v"],
            ["s/Proof.v", "s/lib/proofs/A.v"],
            ["Proof.v", "lib/proofs/A.v"],
            ["upload/Proof.v", "upload/lib/proofs/A.v"],
        ];
        for way in ways {
            assert_eq!(placed(&way).unwrap(), ["lib/proofs/A.v", "s/Proof.v"], "{way:?}");
        }
    }

    #[test]
    fn generated_dune_files_and_unclaimed_statements_are_left_out() {
        let sent = [
            "s/Proof.v",
            "s/README.md",
            "s/dune",
            "lib/dune",
            "lib/A'.v",
            "dune",
            "t/Refutation.v",
            "provenance/recipe/Makefile",
        ];
        assert_eq!(
            placed(&sent).unwrap(),
            ["lib/A'.v", "provenance/recipe/Makefile", "s/Proof.v", "s/README.md"]
        );
    }

    #[test]
    fn refusals_name_the_file_and_the_cause() {
        let cases = [
            ("proofs/p/other/s/Proof.v", "outside proofs/p/h/"),
            ("projects/p/h/Statements.v", "outside"),
            ("toolchain/allowed-axioms.txt", "outside"),
            ("proofs/p/h/lib/A.vo", "compiled"),
            ("proofs/p/h/lib/deep/dune", "build file"),
            ("proofs/p/h/_CoqProject", "build file"),
            ("proofs/p/h/s/expect.yaml", "separately"),
            ("proofs/p/h/Stray.v", "neither"),
            ("proofs/p/h/s/deep/A.v", "neither"),
            ("proofs/p/h/lib/my-file.v", "Rocq module"),
            ("proofs/p/h/lib/a.b/C.v", "Rocq module"),
        ];
        for (path, cause) in cases {
            let detail = placed(&["proofs/p/h/s/Proof.v", path]).unwrap_err();
            assert!(detail.starts_with(path) && detail.contains(cause), "{detail}");
        }
        assert!(placed(&["proofs/p/other/s/Proof.v"]).unwrap_err().contains("outside"));
    }
}
