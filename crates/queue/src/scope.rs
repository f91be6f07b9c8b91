use std::fmt;
use std::str::FromStr;

use proofhouse_core::AccountName;
use uuid::Uuid;

/// Whose a cache entry or an upload is. Nobody can tell what another account has sent or compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Everything in it is public already, so everyone may use it.
    Public,
    /// The catalog's own files. They are stored when a submission first needs them, so no account may learn which are.
    Catalog,
    Account(AccountName),
    /// For one submission alone, which therefore has no cache.
    Sweep(Uuid),
}

impl Scope {
    /// The scopes whose entries this one may use.
    pub fn readable(&self) -> Vec<String> {
        vec![self.to_string(), self.for_the_catalog().to_string()]
    }

    /// The scope in which this one builds statements.
    pub(crate) fn for_the_catalog(&self) -> &Self {
        if matches!(self, Self::Sweep(_)) { self } else { &Self::Public }
    }

    pub fn uncached() -> Self {
        Self::Sweep(Uuid::new_v4())
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Public => f.write_str("public"),
            Self::Catalog => f.write_str("catalog"),
            Self::Account(name) => write!(f, "account:{name}"),
            Self::Sweep(id) => write!(f, "sweep:{id}"),
        }
    }
}

impl FromStr for Scope {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        match text.split_once(':') {
            None if text == "public" => Ok(Self::Public),
            None if text == "catalog" => Ok(Self::Catalog),
            Some(("account", name)) => Ok(Self::Account(name.parse()?)),
            Some(("sweep", id)) => Ok(Self::Sweep(id.parse()?)),
            _ => anyhow::bail!("{text:?} is not a scope"),
        }
    }
}
