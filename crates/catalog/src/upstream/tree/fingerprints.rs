//! The fingerprints that a catalog publishes in `index/statements.tsv`. We never compute one.

use std::collections::HashMap;

use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{Digest, HarnessId, StatementId};

use crate::upstream::folder::{Folder, Result};

pub const TABLE: &str = "index/statements.tsv";

/// By harness, and then by statement.
#[derive(Default, PartialEq)]
pub struct Fingerprints(HashMap<String, Vec<(String, Digest)>>);

/// The format has no quoting, but a spreadsheet may put quotes around every cell.
fn cell(text: &str) -> &str {
    text.trim().trim_matches('"')
}

impl Fingerprints {
    pub fn read(root: &Folder) -> Result<Self> {
        if root.has(TABLE) { Self::parse(&root.text(TABLE)?) } else { Ok(Self::default()) }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut found = Self::default();
        let mut lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        let Some(header) = lines.next() else { return Ok(found) };
        let column = |name| {
            let place = header.split('\t').position(|heading| cell(heading).eq_ignore_ascii_case(name));
            place.ok_or_else(|| {
                CatalogError::new(
                    TABLE,
                    format!("its first line has no column `{name}`; are the columns separated by tabs?"),
                )
            })
        };
        let columns = [column("id")?, column("fingerprint")?];
        for line in lines {
            let [id, fingerprint] = columns.map(|column| cell(line.split('\t').nth(column).unwrap_or("-")));
            if let Some((harness, name)) = id.rsplit_once('/')
                && !matches!(fingerprint, "-" | "")
            {
                let fingerprint = fingerprint
                    .parse()
                    .map_err(|cause| CatalogError::new(TABLE, format!("the fingerprint of {id}: {cause}")))?;
                found.0.entry(harness.into()).or_default().push((name.into(), fingerprint));
            }
        }
        Ok(found)
    }

    pub fn of_harness(&self, id: &HarnessId) -> &[(String, Digest)] {
        self.0.get(&id.to_string()).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, id: &StatementId) -> Option<Digest> {
        self.of_harness(&id.harness)
            .iter()
            .find(|(name, _)| name == id.name.as_str())
            .map(|(_, digest)| *digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_read_as_a_spreadsheet_saves_it() {
        let digest = Digest::of("");
        let table =
            Fingerprints::parse(&format!("\"ID\"\t\"Fingerprint\"\r\"p/h/s\"\t\"{digest}\"\r")).unwrap();
        assert_eq!(table.of(&"p/h/s".parse().unwrap()), Some(digest));
    }
}
