//! Where each layout keeps its proofs.

use std::collections::BTreeSet;
use std::path::Path;

use proofhouse_core::decode_text;
use proofhouse_libraries::Layout;

use crate::library::walk;

/// How far below the root a layout is looked for.
const DEPTH: usize = 7;
const KIT: &str = "Makefile.common";
const CMAKE: &str = "CMakeLists.txt";

pub struct Proof {
    pub name: String,
    pub folder: String,
    /// The file that says how it is built.
    pub description: String,
    /// The folder that has it, its siblings, and what they share. It is empty or ends in a slash.
    pub home: String,
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn with_slash(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}

fn mentions(root: &Path, path: &str, words: &[&str]) -> bool {
    std::fs::read(root.join(path))
        .is_ok_and(|bytes| words.iter().any(|word| decode_text(&bytes).contains(word)))
}

pub fn proofs<'a>(layout: Layout, root: &Path, paths: impl IntoIterator<Item = &'a str>) -> Vec<Proof> {
    let paths = BTreeSet::from_iter(paths);
    let kits = Vec::from_iter(
        paths
            .iter()
            .filter_map(|path| path.strip_suffix(KIT))
            .filter(|it| it.is_empty() || it.ends_with('/')),
    );
    let of_a_kit = |path: &&str| {
        let folder = path.strip_suffix("/Makefile")?;
        let kit = kits.iter().filter(|kit| folder.starts_with(**kit)).max_by_key(|kit| kit.len())?;
        let is_marked = paths.contains(&*format!("{folder}/cbmc-proof.txt"));
        let home = with_slash(split(kit.trim_end_matches('/')).0);
        let proof = Proof {
            name: folder[kit.len()..].replace('/', "."),
            folder: folder.into(),
            description: path.to_string(),
            home,
        };
        (is_marked || mentions(root, path, &["HARNESS_ENTRY", "PROOF_UID"])).then_some(proof)
    };
    // A job that only has `sea_add_sat_test` claims no safety.
    let of_a_job = |path: &&str| {
        let folder = path.strip_suffix(CMAKE)?.strip_suffix('/')?;
        let (jobs, name) = split(folder);
        let is_a_job = split(jobs).1.starts_with("jobs")
            && mentions(root, path, &["sea_add_unsat_test", "sea_add_fuzz"]);
        is_a_job.then(|| Proof {
            name: name.into(),
            folder: folder.into(),
            description: path.to_string(),
            home: with_slash(split(jobs).0),
        })
    };
    match layout {
        Layout::StarterKit => paths.iter().filter_map(of_a_kit).collect(),
        Layout::Jobs => paths.iter().filter(|_| paths.contains(CMAKE)).filter_map(of_a_job).collect(),
    }
}

/// A Rocq project stays one, whatever C it also holds.
pub fn is_found(layout: Layout, root: &Path) -> bool {
    if ["_CoqProject", "_RocqProject", "dune-project"].iter().any(|name| root.join(name).exists()) {
        return false;
    }
    let paths = Vec::from_iter(walk::files(root, DEPTH).map(|(path, _)| path));
    !proofs(layout, root, paths.iter().map(String::as_str)).is_empty()
}
