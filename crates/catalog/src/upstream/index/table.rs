use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use super::{Index, proofs, statements, status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter)]
pub enum Table {
    #[strum(serialize = "PROOFS.md")]
    Proofs,
    #[strum(serialize = "proofs.tsv")]
    ProofsTsv,
    #[strum(serialize = "statements.tsv")]
    StatementsTsv,
    #[strum(serialize = "STATUS.md")]
    Status,
}

impl Table {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }
}

impl Index {
    pub fn render(&self, table: Table) -> String {
        match table {
            Table::Proofs => proofs::markdown(self),
            Table::ProofsTsv => proofs::tsv(self),
            Table::StatementsTsv => statements::tsv(self),
            Table::Status => status::markdown(self),
        }
    }
}
