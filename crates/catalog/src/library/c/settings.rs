//! What a library's `proofhouse.toml` can say.

use std::collections::BTreeMap;
use std::path::PathBuf;

use proofhouse_core::{HarnessId, is_file_name};
use proofhouse_libraries::Options;
use serde::Deserialize;

use crate::settings_file::{StepLimits, WrittenLimits, from_toml, patterns, time};

pub struct Settings {
    pub harness: HarnessId,
    pub code: Option<Vec<String>>,
    pub exclude: globset::GlobSet,
    /// The folders that lie outside the repository, by the names that they have in it.
    pub libraries: BTreeMap<String, PathBuf>,
    pub options: Options,
    pub limits: StepLimits,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    project: Option<String>,
    code: Option<Vec<String>>,
    exclude: Vec<String>,
    variables: BTreeMap<String, String>,
    libraries: BTreeMap<String, PathBuf>,
    jobs: Jobs,
    limits: WrittenLimits,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Jobs {
    unwind: std::num::NonZeroU32,
    model_check_time: String,
    fuzz_time: String,
}

impl Default for Jobs {
    fn default() -> Self {
        Self {
            unwind: const { std::num::NonZeroU32::new(20).unwrap() },
            model_check_time: "1m".into(),
            fuzz_time: "10s".into(),
        }
    }
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Written { project, code, exclude, variables, libraries, jobs, limits } = from_toml(text)?;
        if let Some(name) = variables.keys().chain(libraries.keys()).find(|name| !is_file_name(name)) {
            return Err(format!("{name:?} is not a plain name"));
        }
        code.as_deref().map(patterns).transpose()?;
        let options = Options {
            variables: variables.iter().map(|(name, value)| format!("{name}={value}")).collect(),
            job_settings: "sea.yaml".into(),
            unwind: jobs.unwind.get(),
            model_check_seconds: time(&jobs.model_check_time)?.as_secs(),
            fuzz_seconds: time(&jobs.fuzz_time)?.as_secs(),
        };
        let harness =
            HarnessId::new(project.as_deref().unwrap_or("library"), "proofs").map_err(|it| it.to_string())?;
        Ok(Self { harness, code, exclude: patterns(&exclude)?, libraries, options, limits: limits.parse()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named() {
        let cases = [
            ("\nlibrary = 'a'", "line 2: unknown field `library`"),
            ("project = 'a/b'", "a project's name"),
            ("[libraries]\n'../a' = 'b'", "plain name"),
            ("[variables]\n'--eval' = 'b'", "plain name"),
            ("[jobs]\nunwind = 0", "nonzero"),
            ("[jobs]\nfuzz_time = '5'", "such as"),
            ("code = ['[']", "unclosed"),
        ];
        for (text, cause) in cases {
            assert!(Settings::parse(text).is_err_and(|error| error.contains(cause)), "{text}");
        }
    }
}
