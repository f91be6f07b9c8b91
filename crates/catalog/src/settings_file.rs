//! `proofhouse.toml`, which a catalog may do without. Each format that reads it has keys of its own.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;
use globset::{GlobBuilder, GlobSet};
use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{Policy, decode_text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const SETTINGS: &str = "proofhouse.toml";

/// `parse` gets an empty text if there is no such file.
pub fn read<T>(root: &Path, parse: fn(&str) -> Result<T, String>) -> Result<T, CatalogError> {
    let bytes = match std::fs::read(root.join(SETTINGS)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|error| error.to_string()),
    };
    bytes.and_then(|bytes| parse(&decode_text(&bytes))).map_err(|cause| CatalogError::new(SETTINGS, cause))
}

pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(1, |span| 1 + text[..span.start].matches('\n').count());
        format!("line {line}: {}", error.message())
    })
}

pub fn time(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).ok().filter(|time| time.as_secs() > 0);
    time.ok_or_else(|| format!("the time {text:?} is not one such as \"30s\" or \"2h\""))
}

/// A folder's pattern also matches all that is in it.
pub fn patterns(written: &[String]) -> Result<GlobSet, String> {
    let plain = written.iter().map(|pattern| pattern.trim_start_matches("./").trim_matches('/'));
    let globs = plain
        .flat_map(|it| [it.into(), format!("{it}/**")])
        .map(|it| GlobBuilder::new(&it).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| error.to_string())
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StepLimits {
    time: Option<Duration>,
    memory_bytes: Option<u64>,
}

impl StepLimits {
    pub fn or_time(self, time: Duration) -> Self {
        Self { time: self.time.or(Some(time)), ..self }
    }

    pub fn applied_to(self, policy: Policy) -> Policy {
        policy.within(self.time, self.memory_bytes.map(ByteSize))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenLimits {
    time: Option<String>,
    memory: Option<String>,
}

impl WrittenLimits {
    pub fn parse(self) -> Result<StepLimits, String> {
        let memory = |text: String| match text.parse::<ByteSize>() {
            Ok(size) if size >= ByteSize::mib(64) => Ok(size.as_u64()),
            _ => Err(format!("the memory {text:?} is not a size of at least \"64MiB\"")),
        };
        Ok(StepLimits {
            time: self.time.as_deref().map(time).transpose()?,
            memory_bytes: self.memory.map(memory).transpose()?,
        })
    }
}
