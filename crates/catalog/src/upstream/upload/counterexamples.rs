//! The counterexamples among the files that someone sent.

use std::collections::{BTreeMap, HashMap};

use proofhouse_core::upload::Refusal;
use proofhouse_core::{Citation, Claim, ClaimKind, Digest, Files, Statement, StatementId};

use super::{Placed, read_expectation};
use crate::upstream::Layout;
use crate::upstream::names::{CONTROL, EXPECTATION, INPUT, is_patch};

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A submission holds either proofs or counterexamples.
pub fn holds_counterexamples(sent: &Files) -> bool {
    sent.keys().any(|path| [EXPECTATION, INPUT].contains(&file_name(path)))
        && !sent.keys().any(|path| path.ends_with(".v"))
}

pub struct Counterexamples<'a> {
    sent: &'a Files,
    /// Each folder ends with a slash, unless it is the top.
    folders: BTreeMap<StatementId, (&'a str, Citation)>,
}

impl<'a> Counterexamples<'a> {
    /// `yaml` holds the bytes of the `expect.yaml` files.
    pub fn find(sent: &'a Files, yaml: &HashMap<Digest, Vec<u8>>) -> Result<Self, Refusal> {
        let mut folders = BTreeMap::new();
        for (path, blob) in
            sent.iter().filter(|(path, _)| [EXPECTATION, INPUT, CONTROL].contains(&file_name(path)))
        {
            let folder = &path[..path.len() - file_name(path).len()];
            if let Some(missing) = [EXPECTATION, INPUT, CONTROL]
                .iter()
                .find(|name| !sent.contains_key(&format!("{folder}{name}")))
            {
                return Err(Refusal::new(format!("{folder}{missing} is missing")));
            }
            let Some(bytes) = yaml.get(blob).filter(|_| file_name(path) == EXPECTATION) else { continue };
            let cited = read_expectation(path, bytes)?.0;
            let own = Layout::ALL
                .map(|layout| format!("/{}/{}/", layout.counterexamples(&cited.id.harness), cited.id.name));
            // Outside a repository's layout, the folder may have any name.
            let depth = folder.split('/').rev().position(|name| name == "counterexamples");
            if depth >= Some(2) && !own.iter().any(|own| format!("/{folder}").ends_with(own)) {
                return Err(Refusal::new(format!(
                    "{path} is about {}, so it belongs in {}",
                    cited.id,
                    &own[0][1..]
                )));
            }
            if let Some((_, twice)) = folders.insert(cited.id.clone(), (folder, cited)) {
                return Err(Refusal::new(format!("there are two counterexamples to {}; send one", twice.id)));
            }
        }
        Ok(Self { sent, folders })
    }

    pub fn statements(&self) -> impl Iterator<Item = &StatementId> {
        self.folders.keys()
    }

    /// One claim for each of `statements`, and the files of their folders. Any other file is left out, but for
    /// a patch that is in no counterexample's folder.
    pub fn claims(&self, statements: &[&Statement]) -> Result<(Vec<Claim>, Placed), Refusal> {
        let (mut claims, mut placed) = (Vec::new(), Placed { layout: Layout::TopLevel, files: Files::new() });
        for statement @ Statement { id, status, .. } in statements {
            let missing = || Refusal::new(format!("no {EXPECTATION} is about {id}"));
            let (folder, cited) = self.folders.get(id).ok_or_else(missing)?;
            statement.check_revision(cited.revision).map_err(Refusal::stale)?;
            if !status.takes_proofs() {
                return Err(Refusal::new(format!(
                    "{id} has the status {status}, and takes no counterexample"
                )));
            }
            if folder.contains(&Layout::InHarness.counterexamples(&id.harness)) {
                placed.layout = Layout::InHarness;
            }
            let own = self.sent.iter().filter_map(|(path, blob)| Some((path.strip_prefix(folder)?, *blob)));
            placed.files.extend(
                own.filter(|(name, _)| !name.contains('/') || is_patch(name) && !folder.is_empty())
                    .map(|(name, blob)| (format!("{}/{name}", id.name), blob)),
            );
            claims.push(Claim { statement: id.clone(), kind: ClaimKind::Counterexample, bound: None });
        }
        let is_stray = |path: &str| {
            self.folders.values().all(|(folder, _)| {
                if folder.is_empty() { path.contains('/') } else { !path.starts_with(folder) }
            })
        };
        let patches = self.sent.iter().filter(|(path, _)| is_patch(path) && is_stray(path));
        placed.files.extend(patches.map(|(path, blob)| (file_name(path).into(), *blob)));
        Ok((claims, placed))
    }
}
