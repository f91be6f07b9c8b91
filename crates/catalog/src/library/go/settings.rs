//! What a Go module's `proofhouse.toml` can say.

use std::collections::BTreeMap;
use std::time::Duration;

use proofhouse_core::HarnessId;
use serde::Deserialize;

use crate::settings_file::{StepLimits, WrittenLimits, from_toml};

const BOUNDS: std::ops::RangeInclusive<u32> = 1..=4096;
const TIME: Duration = Duration::from_mins(10);

pub struct Settings {
    pub harness: HarnessId,
    pub tags: Vec<String>,
    /// Each such as `Delete` or `scan/Parser.Next`.
    pub no_panic: Vec<String>,
    pub bound: u32,
    /// By a statement's name.
    pub bounds: BTreeMap<String, u32>,
    pub limits: StepLimits,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    project: Option<String>,
    tags: Option<Vec<String>>,
    no_panic: Vec<String>,
    bound: Option<u32>,
    bounds: BTreeMap<String, u32>,
    limits: WrittenLimits,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Written { project, tags, no_panic, bound, bounds, limits } = from_toml(text)?;
        let (tags, bound) = (tags.unwrap_or(vec!["reqproof_proof".into()]), bound.unwrap_or(9));
        let is_a_tag =
            |tag: &&String| !tag.is_empty() && tag.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
        if let Some(tag) = tags.iter().find(|tag| !is_a_tag(tag)) {
            return Err(format!("{tag:?} is not a build tag"));
        }
        if !bounds.values().chain([&bound]).all(|bound| BOUNDS.contains(bound)) {
            return Err(format!("a bound must be from {} to {}", BOUNDS.start(), BOUNDS.end()));
        }
        let harness =
            HarnessId::new(project.as_deref().unwrap_or("module"), "go").map_err(|it| it.to_string())?;
        Ok(Self { harness, tags, no_panic, bound, bounds, limits: limits.parse()?.or_time(TIME) })
    }
}
