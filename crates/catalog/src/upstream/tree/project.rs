//! `project.yaml`, which a catalog may do without.

use std::collections::BTreeMap;

use bytesize::ByteSize;
use proofhouse_core::catalog::{Archive, CatalogError};
use proofhouse_core::{HarnessId, Kind, Statement, StatementName, is_file_name};
use serde::{Deserialize, Serialize};

use super::Catalog;
use crate::upstream::folder::{Result, Stamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub language: Option<String>,
    pub status: Option<String>,
    /// How many fuzz targets are included, and how many there are. `None` if they are not listed.
    pub targets: Option<(usize, usize)>,
    pub has_api_driver: bool,
    pub archive: Option<Archive>,
}

#[derive(Deserialize)]
struct ProjectFile {
    language: Option<String>,
    status: Option<String>,
    harnesses: Option<Vec<Target>>,
    assets: Option<Assets>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    status: Option<String>,
}

#[derive(Deserialize)]
struct Assets {
    bin: Option<Archive>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BudgetsFile {
    budgets: Budgets,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Budgets {
    /// By sanitizer: the plain build's, and the other's.
    agrees: BTreeMap<String, [ByteSize; 2]>,
}

impl Catalog {
    /// In bytes, for each agreement that has no named pair of budgets: what its project allows the plain build.
    pub fn own_budgets(
        &self,
        id: &HarnessId,
        statements: &[Statement],
    ) -> Result<BTreeMap<StatementName, u64>> {
        let path = format!("projects/{}/project.yaml", id.project());
        let agreements = statements.iter().filter(|it| it.kind == Kind::Agreement && it.budgets.is_none());
        let mut agreements = agreements.peekable();
        if agreements.peek().is_none() || !self.root.has(&path) {
            return Ok(BTreeMap::new());
        }
        let pairs = self.root.yaml::<Option<BudgetsFile>>(&path)?.unwrap_or_default().budgets.agrees;
        let budget = |agreement: &Statement| {
            let sanitizer =
                if agreement.builds.last()?.starts_with("asan") { "address" } else { "undefined" };
            Some((agreement.id.name.clone(), pairs.get(sanitizer)?[0].as_u64()))
        };
        Ok(agreements.filter_map(budget).collect())
    }

    pub fn project(&self, name: &str) -> Result<Project> {
        let path = format!("projects/{name}/project.yaml");
        if !self.root.has(&path) {
            return Ok(Project::default());
        }
        let file: ProjectFile = self.root.yaml(&path)?;
        let archive = file.assets.and_then(|assets| assets.bin);
        if archive.as_ref().is_some_and(|archive| !is_file_name(&archive.file)) {
            return Err(CatalogError::new(&path, "`assets.bin.file` is not a file name"));
        }
        let is_included =
            |target: &&Target| target.status.as_deref().is_none_or(|status| status == "included");
        let (drivers, targets): (Vec<_>, Vec<_>) =
            file.harnesses.iter().flatten().partition(|target| target.name == "api-driver");
        Ok(Project {
            targets: file
                .harnesses
                .is_some()
                .then(|| (targets.iter().copied().filter(is_included).count(), targets.len())),
            has_api_driver: drivers.iter().any(is_included),
            language: file.language,
            status: file.status,
            archive,
        })
    }

    /// Covers the files that stand directly in a project's folder.
    pub fn project_stamp(&self, name: &str) -> Stamp {
        self.root.stamp(&format!("projects/{name}"), 1)
    }
}
