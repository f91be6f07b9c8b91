//! Fetches a harness's pinned binaries. Nothing is unpacked or stored before it has been verified.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Component, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use backon::{ExponentialBuilder, Retryable};
use proofhouse_core::catalog::{Archive, Download, Pin};
use proofhouse_core::format::Harness;
use proofhouse_core::{Digest, Files};
use proofhouse_queue::Scope;
use reqwest::RequestBuilder;
use tar::EntryType;
use tokio::task::spawn_blocking;

use crate::services::repository::Source;
use crate::services::{Service, downloader};

/// By path in an archive.
type Pins = BTreeMap<PathBuf, Pin>;

/// A file is not what its pin says.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Mismatch(String);

impl Service {
    /// The binaries by path from the catalog's root, or why they cannot be had. A project that
    /// publishes no archive has only those that are in the catalog's folder.
    pub(crate) async fn store_binaries(
        &self,
        harness: &dyn Harness,
    ) -> Result<std::result::Result<Files, String>> {
        let downloads = harness.downloads();
        let blobs = Vec::from_iter(downloads.iter().map(|download| download.pin.sha256));
        let mut held = self.database.held_blobs(&Scope::Catalog, &blobs).await?;
        let is_held = |held: &HashMap<Digest, u64>, Download { pin, .. }: &Download| {
            held.get(&pin.sha256) == Some(&pin.bytes)
        };
        let missing = Vec::from_iter(downloads.iter().filter(|download| !is_held(&held, download)).cloned());
        if !missing.is_empty() {
            let archive = harness.archive(&self.database.listing().await?)?;
            let found = match self.find_binaries(missing, archive).await {
                Ok(found) => found,
                Err(cause) => {
                    let problem = format!("{cause:#}");
                    if cause.is::<Mismatch>() {
                        // All of a project's harnesses share its archive.
                        let key = Digest::of_json(&(harness.id().project(), &problem));
                        self.database.report_build_problem(harness.id(), &problem, key).await?;
                    }
                    return Ok(Err(problem));
                }
            };
            for bytes in found {
                let size = bytes.len() as u64;
                let blob = self.blobs.put(bytes).await?;
                self.database.record_uploads(&Scope::Catalog, &[(blob, size)]).await?;
                held.insert(blob, size);
            }
        }
        let stored = downloads.into_iter().filter(|download| is_held(&held, download));
        Ok(Ok(stored.map(|download| (download.path, download.pin.sha256)).collect()))
    }

    async fn find_binaries(&self, wanted: Vec<Download>, archive: Option<Archive>) -> Result<Vec<Vec<u8>>> {
        let (mut found, mut missing) = (Vec::new(), Pins::new());
        for Download { path, member, pin } in wanted {
            match File::open(self.settings.catalog.root().context("the service has no catalog")?.join(&path))
            {
                Ok(file) => found.push(spawn_blocking(move || read_pinned(&path, pin, file)).await??),
                Err(_) => drop(missing.insert(member.into(), pin)),
            }
        }
        if let Some(archive) = archive.filter(|_| !missing.is_empty()) {
            let file = self.fetch(&archive).await?;
            found.extend(spawn_blocking(move || unpack(file, &archive, missing)).await??);
        }
        Ok(found)
    }

    async fn fetch(&self, archive: &Archive) -> Result<File> {
        let fetched = match (&self.settings.binaries, &self.settings.access.releases, &self.settings.catalog)
        {
            (Some(place), ..) => fetch_from(place, archive).await,
            (None, Some(releases), _) => {
                async { download(releases.request_for(archive, &self.database).await?, archive).await }.await
            }
            (None, None, Source::Git(remote)) if let Some(place) = remote.releases() => {
                let hint = "a private repository's releases need --github-repo and its credentials";
                fetch_from(&place, archive).await.context(hint)
            }
            _ => bail!("{} is needed, and the service was given no --binaries", archive.file),
        };
        fetched.with_context(|| format!("cannot fetch {}", archive.file))
    }
}

/// `place` is a folder or the start of a URL.
async fn fetch_from(place: &str, archive: &Archive) -> Result<File> {
    let place =
        format!("{}/{}", place.replace("{release}", &archive.release).trim_end_matches('/'), archive.file);
    match reqwest::Url::parse(&place) {
        Ok(url) if url.scheme().starts_with("http") => download(downloader()?.get(url), archive).await,
        url => Ok(File::open(url.ok().and_then(|url| url.to_file_path().ok()).unwrap_or(place.into()))?),
    }
}

async fn download(request: RequestBuilder, archive: &Archive) -> Result<File> {
    let is_passing = |error: &anyhow::Error| {
        error
            .downcast_ref::<reqwest::Error>()
            .is_some_and(|error| error.status().is_none_or(|status| status.is_server_error()))
    };
    (|| async {
        download_once(request.try_clone().context("the request is malformed")?, archive.pin().bytes).await
    })
    .retry(ExponentialBuilder::new().with_max_times(2))
    .when(is_passing)
    .await
}

/// Stops once there is more than `size`. Errors leave out the URL, which may hold a password.
async fn download_once(request: RequestBuilder, size: u64) -> Result<File> {
    let response = request.send().await.and_then(reqwest::Response::error_for_status);
    let (mut response, mut file) = (response.map_err(reqwest::Error::without_url)?, tempfile::tempfile()?);
    while file.stream_position()? <= size
        && let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)?
    {
        file.write_all(&chunk)?;
    }
    file.rewind()?;
    Ok(file)
}

fn read_pinned(name: &str, pin: Pin, from: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(pin.bytes.saturating_add(1))
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    pin.verify(name, Pin { bytes: bytes.len() as u64, sha256: Digest::of(&bytes) }).map_err(Mismatch)?;
    Ok(bytes)
}

fn unpack(mut file: File, archive: &Archive, wanted: Pins) -> Result<Vec<Vec<u8>>> {
    let found = Pin { bytes: file.metadata()?.len(), sha256: Digest::of_reader(&file)? };
    archive.pin().verify(&archive.file, found).map_err(Mismatch)?;
    file.rewind()?;
    members(file, wanted).with_context(|| format!("in {}", archive.file))
}

fn members(file: File, mut wanted: Pins) -> Result<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    for entry in tar::Archive::new(zstd::Decoder::new(file)?).entries()? {
        let entry = entry?;
        let path = entry.path()?.into_owned();
        let path = path.strip_prefix(".").unwrap_or(&path);
        let is_plain = path.components().all(|part| matches!(part, Component::Normal(_)));
        match entry.header().entry_type() {
            EntryType::Directory | EntryType::XGlobalHeader => {}
            EntryType::Regular if is_plain => {
                if let Some(pin) = wanted.remove(path) {
                    found.push(read_pinned(&path.display().to_string(), pin, entry)?);
                }
            }
            _ => bail!("{} is not a regular file within the archive", path.display()),
        }
    }
    let missing = Vec::from_iter(wanted.keys().map(|path| path.display().to_string()));
    ensure!(missing.is_empty(), "there is no {}", missing.join(" or "));
    Ok(found)
}
