//! `proofhouse.toml`, which a catalog may do without.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;
use globset::{GlobBuilder, GlobSet};
use proofhouse_core::catalog::CatalogError;
use proofhouse_core::decode_text;
use proofhouse_rocq::{Axioms, is_logical_path};
use serde::{Deserialize, Serialize};

pub const SETTINGS: &str = "proofhouse.toml";

#[derive(Default)]
pub struct Settings {
    pub image: Option<String>,
    pub axioms: Axioms,
    pub limits: StepLimits,
    include: Option<GlobSet>,
    exclude: GlobSet,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StepLimits {
    pub time: Option<Duration>,
    pub memory_bytes: Option<u64>,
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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenLimits {
    time: Option<String>,
    memory: Option<String>,
}

impl Settings {
    pub fn read(root: &Path) -> Result<Self, CatalogError> {
        let bytes = match std::fs::read(root.join(SETTINGS)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(|error| error.to_string()),
        };
        bytes
            .and_then(|bytes| Self::parse(&decode_text(&bytes)))
            .map_err(|cause| CatalogError::new(SETTINGS, cause))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let Written { image, axioms, extra_axioms, include, exclude, limits } = toml::from_str(text)
            .map_err(|error| {
                let line = error.span().map_or(1, |span| 1 + text[..span.start].matches('\n').count());
                format!("line {line}: {}", error.message())
            })?;
        let is_a_full_name =
            |name: &&String| name.contains('.') && is_logical_path(name.strip_suffix(".*").unwrap_or(name));
        if let Some(name) = axioms.iter().flatten().chain(&extra_axioms).find(|name| !is_a_full_name(name)) {
            return Err(format!(
                "{name:?} is not an axiom's full name, such as Stdlib.Logic.Classical_Prop.classic"
            ));
        }
        let time = limits
            .time
            .map(|it| humantime::parse_duration(&it).ok().filter(|time| time.as_secs() > 0).ok_or(it));
        let memory =
            limits.memory.map(|it| it.parse().ok().filter(|size| *size >= ByteSize::mib(64)).ok_or(it));
        let limits = StepLimits {
            time: time
                .transpose()
                .map_err(|text| format!("the time {text:?} is not one such as \"30s\" or \"2h\""))?,
            memory_bytes: memory
                .transpose()
                .map_err(|text| format!("the memory {text:?} is not a size of at least \"64MiB\""))?
                .map(|it: ByteSize| it.as_u64()),
        };
        let (include, exclude) = (include.as_deref().map(patterns).transpose()?, patterns(&exclude)?);
        Ok(Self { image, axioms: Axioms { listed: axioms, extra: extra_axioms }, limits, include, exclude })
    }

    pub fn takes(&self, path: &str) -> bool {
        self.include.as_ref().is_none_or(|include| include.is_match(path)) && !self.exclude.is_match(path)
    }
}

/// A folder's pattern also matches all that is in it.
fn patterns(written: &[String]) -> Result<GlobSet, String> {
    let plain = written.iter().map(|pattern| pattern.trim_start_matches("./").trim_matches('/'));
    let globs = plain
        .flat_map(|it| [it.into(), format!("{it}/**")])
        .map(|it| GlobBuilder::new(&it).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| error.to_string())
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
