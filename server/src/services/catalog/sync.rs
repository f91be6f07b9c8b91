//! Keeps the stored catalog in step with its source.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use proofhouse_catalog::project;
use proofhouse_core::catalog::{CatalogError, Reading};
use proofhouse_core::{CommitId, FormatName};
use proofhouse_queue::Event;
use proofhouse_store::{AlarmKind, CatalogState};
use tokio::task::spawn_blocking;

use crate::services::repository::{LastRead, Remote, Source};
use crate::services::{Schedule, Service, within_hours};

/// The head of the branch was fetched, and is no catalog.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct BrokenCommit {
    pub commit: CommitId,
    cause: String,
}

impl Service {
    /// The first sync. A repository that cannot be had now is served as it last was.
    pub async fn load_catalog(self: &Arc<Self>) -> Result<()> {
        let Err(error) = self.sync().await else { return Ok(()) };
        let has_a_commit = self.database.catalog_state().await?.is_some_and(|state| state.commit.is_some());
        if has_a_commit && matches!(self.settings.catalog, Source::Git(_)) { Ok(()) } else { Err(error) }
    }

    pub(crate) async fn keep_syncing(self: &Arc<Self>, schedule: Schedule) -> Result<()> {
        let mut events = self.events.subscribe();
        loop {
            events.wait_for(schedule.sync_every, |event| event == Event::Pushed).await;
            if let Err(error) = self.sync().await {
                tracing::debug!("cannot sync the catalog: {error:#}");
            }
        }
    }

    /// After a failure the stored catalog stays as it was, and holds the cause.
    pub(crate) async fn sync(self: &Arc<Self>) -> Result<()> {
        let service = self.clone();
        // A caller that gives up must not stop git halfway.
        let sync = tokio::spawn(within_hours(1, async move {
            let mut last = service.last_read.lock().await;
            let stored = service.database.catalog_state().await?;
            let synced = match &service.settings.catalog {
                Source::Folder(folder) => {
                    let loaded = service.load(&mut last, None, stored.as_ref()).await;
                    loaded.with_context(|| format!("{} is not a catalog", folder.display()))
                }
                Source::Absent => service.load(&mut last, None, stored.as_ref()).await,
                Source::Git(remote) => service.follow(remote, &mut last, stored.as_ref()).await,
            };
            if let (Err(error), Some(stored)) = (&synced, stored)
                && stored.error != Some(format!("{error:#}"))
            {
                tracing::warn!("the catalog stays as it was: {error:#}");
                service.database.record_catalog_error(&format!("{error:#}")).await?;
            }
            synced
        }));
        sync.await?
    }

    async fn follow(
        &self,
        remote: &Remote,
        last: &mut LastRead,
        stored: Option<&CatalogState>,
    ) -> Result<()> {
        let head = remote.fetch().await?;
        let serving = stored.and_then(|state| state.commit.as_ref());
        match last.commit.clone().filter(|(commit, _)| *commit == head) {
            Some((commit, Some(cause))) => return Err(BrokenCommit { commit, cause }.into()),
            Some(_) if serving == Some(&head) && stored.is_some_and(|state| state.error.is_none()) => {
                return Ok(());
            }
            _ => last.commit = None,
        }
        remote.check_out(&head).await?;
        let loaded = self
            .load(last, Some(&head), stored)
            .await
            .with_context(|| format!("commit {head} cannot be used"));
        match &loaded {
            Ok(()) => last.commit = Some((head, None)),
            Err(error) => {
                last.commit = error.is::<CatalogError>().then(|| (head, Some(format!("{error:#}"))));
                // Its files are stored only when a submission needs them, so they have to be back on disk.
                if let Some(good) = serving
                    && let Err(error) = remote.check_out(good).await
                {
                    tracing::warn!("cannot go back to the last good commit: {error:#}");
                }
            }
        }
        match last.commit.clone() {
            Some((commit, Some(cause))) => Err(BrokenCommit { commit, cause }.into()),
            _ => loaded,
        }
    }

    async fn read(&self, last: &mut LastRead) -> Result<(FormatName, Reading)> {
        let digests = self.database.harness_digests().await?;
        let Some(root) = self.settings.catalog.root().map(Path::to_owned) else {
            // A flag that is forgotten must not empty the tables.
            ensure!(digests.is_empty(), "this service's database has a catalog; give it with --catalog");
            return Ok((project::NAME, project::empty()));
        };
        let format = proofhouse_catalog::of_folder(&root);
        let kept = last.reader.take().filter(|(name, _)| *name == format.name());
        let mut reader = kept.map_or_else(|| format.reader(&self.settings.left_out), |(_, reader)| reader);
        let (reading, reader) = spawn_blocking(move || (reader.read(&root, &digests), reader)).await?;
        last.reader = Some((format.name(), reader));
        let reading = reading?;
        // Whoever can push to a repository must not get at the server's files.
        if let (Source::Git(_), Some(name)) = (&self.settings.catalog, reading.elsewhere.keys().next()) {
            return Err(CatalogError::new(
                name,
                "a catalog that is fetched with git must hold all its folders itself",
            )
            .into());
        }
        self.folders.write().await.elsewhere.clone_from(&reading.elsewhere);
        Ok((format.name(), reading))
    }

    async fn load(
        &self,
        last: &mut LastRead,
        commit: Option<&CommitId>,
        stored: Option<&CatalogState>,
    ) -> Result<()> {
        let (format, reading) = self.read(last).await?;
        let state = CatalogState {
            version: CatalogState::VERSION,
            format,
            commit: commit.cloned(),
            layout: reading.layout.clone(),
            image: reading.image.clone(),
            problems: reading.problems.clone(),
            error: None,
            listing: reading.listing.digest(),
        };
        if stored == Some(&state) && reading.changed.is_empty() && reading.removed.is_empty() {
            return Ok(());
        }
        for problem in state
            .problems
            .iter()
            .filter(|problem| stored.is_none_or(|stored| !stored.problems.contains(problem)))
        {
            tracing::warn!("a part of the catalog is left out: {problem}");
        }
        if let Some(image) =
            state.image.as_ref().filter(|_| stored.is_some_and(|stored| stored.image != state.image))
        {
            let message =
                "the catalog now pins this image; it is used once workers have it and it is activated";
            self.database.raise_alarm(AlarmKind::ImagePinned, image, message).await?;
        }
        Ok(self.database.update_catalog(&state, &reading).await?)
    }
}
