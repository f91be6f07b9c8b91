//! The data folder that `check` uses when it is given none: one for each catalog, in the user's cache.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use proofhouse_core::Digest;
use proofhouse_sandbox::Docker;

use crate::data::Data;

/// Nothing collects the garbage in one, so it is begun anew.
const LIFETIME: Duration = Duration::from_hours(7 * 24);
/// Written once, when a folder is new.
const BIRTH: &str = "begun";

/// It fails if another `check` has the folder. With another build or another Postgres, the folder is another.
pub async fn open(catalog: &str, postgres: &Path, docker: &Docker) -> Result<Data> {
    let all = dirs::cache_dir().context("there is no home folder")?.join("proofhouse/checks");
    for folder in fs::read_dir(&all).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let age = fs::metadata(folder.join(BIRTH))
            .and_then(|birth| birth.modified())
            .ok()
            .and_then(|at| at.elapsed().ok());
        if age > Some(LIFETIME)
            && let Ok(old) = Data::open(&folder)
        {
            old.remove(docker).await?;
        }
    }
    let (place, build) =
        (fs::canonicalize(catalog).unwrap_or(catalog.into()), fs::metadata("/proc/self/exe")?);
    let key = Digest::of(format!("{:?}", (place, postgres, build.len(), build.modified()?)));
    let data = Data::open(&all.join(&key.to_string()[..16]))?;
    let _ = fs::File::create_new(data.folder.join(BIRTH));
    Ok(data)
}
