//! What a Rocq project's `proofhouse.toml` can say.

use std::collections::BTreeSet;

use globset::GlobSet;
use proofhouse_rocq::{Axioms, is_logical_path};
use serde::Deserialize;

use crate::settings_file::{StepLimits, WrittenLimits, from_toml, patterns};

#[derive(Default)]
pub struct Settings {
    pub image: Option<String>,
    pub axioms: Axioms,
    pub limits: StepLimits,
    include: Option<GlobSet>,
    exclude: GlobSet,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    image: Option<String>,
    axioms: Option<BTreeSet<String>>,
    extra_axioms: BTreeSet<String>,
    include: Option<Vec<String>>,
    exclude: Vec<String>,
    limits: WrittenLimits,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Written { image, axioms, extra_axioms, include, exclude, limits } = from_toml(text)?;
        let is_a_full_name =
            |name: &&String| name.contains('.') && is_logical_path(name.strip_suffix(".*").unwrap_or(name));
        if let Some(name) = axioms.iter().flatten().chain(&extra_axioms).find(|name| !is_a_full_name(name)) {
            return Err(format!(
                "{name:?} is not an axiom's full name, such as Stdlib.Logic.Classical_Prop.classic"
            ));
        }
        let limits = limits.parse()?;
        let (include, exclude) = (include.as_deref().map(patterns).transpose()?, patterns(&exclude)?);
        Ok(Self { image, axioms: Axioms { listed: axioms, extra: extra_axioms }, limits, include, exclude })
    }

    pub fn takes(&self, path: &str) -> bool {
        self.include.as_ref().is_none_or(|include| include.is_match(path)) && !self.exclude.is_match(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_choose_files_and_folders() {
        let settings =
            Settings::parse("include = ['./src/', '*.v']\r\nexclude = ['**/*Test.v']\r\naxioms = []")
                .unwrap();
        let taken =
            ["src/a/B.v", "A.v", "other/A.v", "src/BTest.v", "ATest.v"].map(|path| settings.takes(path));
        assert_eq!(taken, [true, true, false, false, false]);
        assert!(settings.axioms.all().is_empty());
    }

    #[test]
    fn a_mistake_is_named() {
        let cases = [
            ("\naxiom = []", "line 2: unknown field `axiom`"),
            ("axioms = ['classic']", "full name"),
            ("[limits]\ntime = '30'", "such as"),
            ("[limits]\nmemory = '4'", "at least"),
            ("exclude = ['[']", "unclosed"),
        ];
        for (text, cause) in cases {
            assert!(Settings::parse(text).is_err_and(|error| error.contains(cause)), "{text}");
        }
    }
}
