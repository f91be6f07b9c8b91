//! The part of a catalog's dune project that one harness needs.
//!
//! All of it goes into the basis, so what the harness does not use is left out. Above all, a
//! project's first proof adds a package to `dune-project`, and must not outdate every verdict.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Files, HarnessId};
use proofhouse_rocq::dune::{stanzas, tokens};

use crate::upstream::folder::{Folder, Result};
use crate::upstream::names::is_contributed_to_a_project;

pub const PROJECT_FILE: &str = "dune-project";
/// Entries of the root that no rule for statements may use, or that are read in another way.
const NOT_FOR_RULES: &[&str] = &[
    "projects",
    "theories",
    "proofs",
    "counterexamples",
    "findings",
    "patches",
    "index",
    "docs",
    "_build",
    "_opam",
    "README.md",
    PROJECT_FILE,
];

#[derive(Hash)]
pub struct DuneProject {
    /// Every stanza but the packages, one a line.
    settings: String,
    packages: BTreeSet<String>,
    /// The files of each other entry of the root, which a rule may name.
    entries: BTreeMap<String, Files>,
    /// The `dune` file of `projects/`.
    above_projects: Files,
}

impl DuneProject {
    pub fn read(root: &Folder) -> Result<Option<Self>> {
        if !root.has(PROJECT_FILE) {
            return Ok(None);
        }
        let text = root.text(PROJECT_FILE)?;
        let (mut settings, mut packages) = (String::new(), BTreeSet::new());
        for stanza in stanzas(&text) {
            match package_of(&stanza) {
                Some(name) => drop(packages.insert(name.into())),
                None => settings += &(stanza.join(" ").replace("( ", "(").replace(" )", ")") + "\n"),
            }
        }

        let is_usable = |name: &String| !name.starts_with('.') && !NOT_FOR_RULES.contains(&name.as_str());
        let mut entries = BTreeMap::new();
        for name in root.files("").into_iter().filter(is_usable) {
            entries.insert(name.clone(), [(name.clone(), root.digest(&name)?)].into());
        }
        for name in root.folders("").into_iter().filter(is_usable) {
            // A folder that cannot be read matters only to a rule that names it, and dune says so.
            entries.extend(root.hash_in_place(&name, &[]).ok().map(|files| (name, files)));
        }
        let above_projects = root.digest("projects/dune").map(|digest| ("projects/dune".into(), digest));
        Ok(Some(Self { settings, packages, entries, above_projects: above_projects.into_iter().collect() }))
    }

    /// Adds to a harness's `files` what their rules name, and returns a `dune-project` for them.
    /// `None` if the harness has no rules.
    pub fn narrow(&self, root: &Folder, id: &HarnessId, files: &mut Files) -> Result<Option<String>> {
        if !files.contains_key(&format!("projects/{id}/dune")) {
            return Ok(None);
        }
        let project = format!("projects/{}", id.project());
        let mut beside = root.files(&project);
        beside.retain(|name| !is_contributed_to_a_project(name));
        files.extend(self.above_projects.clone());
        for (name, entry) in &self.entries {
            let has_rules = entry.contains_key(&format!("{name}/dune"));
            if has_rules || name.ends_with(".opam") || matches!(name.as_str(), "dune" | "dune-workspace") {
                files.extend(entry.clone());
            }
        }
        if beside.iter().any(|name| name == "dune") {
            files.insert(format!("{project}/dune"), root.digest(&format!("{project}/dune"))?);
        }

        let rules = files.keys().filter(|path| *path == "dune" || path.ends_with("/dune"));
        let rules = rules.map(|path| root.text(path)).collect::<Result<Vec<_>>>()?.join("\n");
        let rules = Vec::from_iter(tokens(&rules));
        let named: BTreeSet<_> = rules.iter().flat_map(|token| names_after_a_slash(token)).collect();
        files.extend(named.iter().filter_map(|name| self.entries.get(*name)).flat_map(Files::clone));
        for name in beside.iter().filter(|name| named.contains(name.as_str())) {
            files.insert(format!("{project}/{name}"), root.digest(&format!("{project}/{name}"))?);
        }
        let used: BTreeSet<_> =
            values_of("package", &rules).filter(|name| self.packages.contains(*name)).collect();
        Ok(Some(
            used.iter()
                .fold(self.settings.clone(), |text, name| text + &format!("(package (name {name}))\n")),
        ))
    }
}

/// The stanzas of a `dune-project`, less the packages that hold proofs.
pub fn without_proof_packages(text: &str) -> Vec<Vec<&str>> {
    let mut stanzas = stanzas(text);
    stanzas.retain(|stanza| !package_of(stanza).is_some_and(|name| name.ends_with("-proofs")));
    stanzas
}

/// The name of the package that a whole stanza declares.
fn package_of<'a>(stanza: &[&'a str]) -> Option<&'a str> {
    let count = |parenthesis| stanza.iter().filter(|token| **token == parenthesis).count();
    values_of("name", stanza)
        .next()
        .filter(|_| stanza.starts_with(&["(", "package"]) && count("(") == count(")"))
}

/// Each `value` in `(field value)`.
fn values_of<'a>(field: &str, tokens: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let fields = tokens.windows(4).filter(move |four| four[..2] == ["(", field] && four[3] == ")");
    fields.map(|four| four[2].trim_matches('"'))
}

/// `tools` and `make.sh` in `%{dep:../tools/make.sh}`.
fn names_after_a_slash(token: &str) -> impl Iterator<Item = &str> {
    token.split('/').skip(1).filter_map(|part| part.split([' ', '}', '"', '\'', '\n', ';']).next())
}
