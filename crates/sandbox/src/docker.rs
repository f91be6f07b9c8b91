//! The Docker engine, and the images on it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bollard::errors::Error::DockerResponseServerError;
use bollard::query_parameters::{
    CreateImageOptionsBuilder, ImportImageOptionsBuilder, ListContainersOptionsBuilder,
    RemoveContainerOptionsBuilder,
};
use bytesize::ByteSize;
use futures::TryStreamExt;
use proofhouse_core::{Digest, ImageId};
use tokio::fs::File;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

pub(crate) const OWNER_LABEL: &str = "proofhouse.owner";

#[derive(Clone)]
pub struct Docker {
    pub(crate) client: bollard::Docker,
    pub cores: usize,
    pub memory: ByteSize,
    pub is_a_snap: bool,
    /// Whether containers run on this very Linux. Behind a virtual machine or gVisor, one may not see at once that its files have changed.
    pub is_native: bool,
    /// `None` for the engine's default.
    pub(crate) runtime: Option<String>,
    /// If this process is in a container: each of its mounts, and where that is on the engine's host.
    mounts: Option<Vec<(PathBuf, PathBuf)>>,
    /// Containers that could not be removed.
    leftovers: Arc<Mutex<Vec<String>>>,
}

#[derive(Clone, Debug)]
pub struct LocalImage {
    pub name: String,
    pub identity: ImageId,
    /// This engine's id for it. A tag can move while we run, and this cannot.
    pub(crate) engine_id: String,
}

impl Docker {
    /// Connects as the `docker` command would, and makes sure that the engine can enforce our limits.
    pub async fn connect() -> Result<Self> {
        let connect = async {
            let client = match host_of_context().await {
                Some(host) => bollard::Docker::connect_with_host(&host),
                None => bollard::Docker::connect_with_defaults(),
            };
            client?.negotiate_version().await
        };
        let client = match connect.await {
            Ok(client) => client,
            Err(error) => {
                bail!("cannot reach Docker: install and start it, and let this user use its socket ({error})")
            }
        };
        let info = client.info().await?;
        for (limit, enforced) in
            [("memory", info.memory_limit), ("swap", info.swap_limit), ("process", info.pids_limit)]
        {
            ensure!(
                enforced == Some(true),
                "Docker cannot enforce a {limit} limit on this host; enable its cgroup controller"
            );
        }
        Ok(Self {
            client,
            cores: info.ncpu.unwrap_or(1) as usize,
            memory: ByteSize(info.mem_total.unwrap_or(0) as u64),
            is_a_snap: info.docker_root_dir.is_some_and(|folder| folder.starts_with("/var/snap/")),
            is_native: info.default_runtime.as_deref().is_some_and(is_native)
                && info.kernel_version.as_deref() == rustix::system::uname().release().to_str().ok()
                && info.operating_system.as_deref() != Some("Docker Desktop"),
            runtime: None,
            mounts: None,
            leftovers: Arc::default(),
        })
    }

    /// Runs steps with another OCI runtime, such as gVisor's `runsc`.
    pub async fn use_runtime(&mut self, name: &str) -> Result<()> {
        let known = BTreeSet::from_iter(self.client.info().await?.runtimes.unwrap_or_default().into_keys());
        ensure!(
            known.contains(name),
            "Docker has no runtime {name}; it has {}",
            Vec::from_iter(known).join(", ")
        );
        self.runtime = Some(name.into());
        self.is_native &= is_native(name);
        Ok(())
    }

    /// For a process in one of the engine's own containers. Docker gives each its id as its host name.
    pub async fn find_own_mounts(&mut self) -> Result<()> {
        let name = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let own = self.client.inspect_container(&name, None).await;
        let own = own
            .with_context(|| format!("--in-container needs the host name, {name}, to name this container"))?;
        let mounts = own.mounts.unwrap_or_default().into_iter();
        self.mounts = Some(
            mounts.filter_map(|mount| Some((mount.destination?.into(), mount.source?.into()))).collect(),
        );
        Ok(())
    }

    /// The engine takes the source of a mount to be a path on its own host.
    pub(crate) fn on_host(&self, path: &Path) -> Result<PathBuf> {
        let Some(mounts) = &self.mounts else { return Ok(path.into()) };
        let innermost = mounts.iter().filter(|(inside, _)| path.starts_with(inside)).max();
        let (inside, outside) =
            innermost.context("with --in-container, --data must be on a volume or a bind mount")?;
        Ok(outside.join(path.strip_prefix(inside)?))
    }

    pub async fn find_image(&self, name: &str) -> Result<Option<LocalImage>> {
        // The name goes into a URL as it is.
        let is_reference = name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-/:@".contains(c));
        ensure!(is_reference && !name.is_empty() && !name.contains(".."), "{name:?} is not an image's name");
        let image = match self.client.inspect_image(name).await {
            Err(DockerResponseServerError { status_code: 404, .. }) => return Ok(None),
            found => found?,
        };
        let config = image.config.unwrap_or_default();
        ensure!(
            config.volumes.is_none_or(|volumes| volumes.is_empty()),
            "the image {name} declares volumes, which no disk limit would cover"
        );
        let layers =
            image.root_fs.and_then(|root| root.layers).context("Docker lists no layers for the image")?;
        let identity = ImageId(Digest::of_json(&(layers, config.env.unwrap_or_default())));
        Ok(Some(LocalImage {
            name: name.into(),
            identity,
            engine_id: image.id.context("Docker gives the image no id")?,
        }))
    }

    pub async fn image(&self, name: &str) -> Result<LocalImage> {
        self.find_image(name).await?.with_context(|| {
            format!("Docker has no image {name}: run `proofhouse image build`, or `proofhouse image import` with one from another host")
        })
    }

    /// The image that a catalog pins, from its registry if this engine does not have it yet.
    pub async fn pinned_image(&self, name: &str) -> Result<LocalImage> {
        if self.find_image(name).await?.is_none() {
            tracing::info!("pulling {name}");
            let options = CreateImageOptionsBuilder::new().from_image(name).build();
            let pulled =
                self.patient().create_image(Some(options), None, None).try_for_each(async |_| Ok(())).await;
            pulled.with_context(|| {
                format!(
                    "cannot pull {name}, which the catalog names: run `docker pull` on it, or give --image"
                )
            })?;
        }
        self.image(name).await
    }

    /// Makes an image of a tar archive of a root file system.
    pub async fn import_root(&self, archive: &Path, name: &str) -> Result<()> {
        let options = CreateImageOptionsBuilder::new().from_src("-").repo(name).build();
        let body = bollard::body_try_stream(chunks(archive).await?);
        Ok(self
            .patient()
            .create_image(Some(options), Some(body), None)
            .try_for_each(async |_| Ok(()))
            .await?)
    }

    pub async fn save_image(&self, image: &LocalImage, to: &Path) -> Result<()> {
        let mut file = File::create(to).await.with_context(|| format!("cannot write {}", to.display()))?;
        let mut chunks = pin!(self.patient().export_image(&image.name));
        while let Some(chunk) = chunks.try_next().await? {
            file.write_all(&chunk).await?;
        }
        Ok(file.sync_all().await?)
    }

    /// Loads what [`Docker::save_image`] wrote, and returns what Docker says of it.
    pub async fn load_image(&self, from: &Path) -> Result<String> {
        let options = ImportImageOptionsBuilder::new().quiet(true).build();
        let messages = self.patient().import_image_stream(options, chunks(from).await?, None);
        Ok(messages.map_ok(|message| message.stream.unwrap_or_default()).try_collect().await?)
    }

    /// A client for requests that move a whole image.
    fn patient(&self) -> bollard::Docker {
        self.client.clone().with_timeout(Duration::from_hours(1))
    }

    pub(crate) async fn remove_containers_of(&self, owner: &str) -> Result<()> {
        let filters = HashMap::from([("label", vec![format!("{OWNER_LABEL}={owner}")])]);
        let options = ListContainersOptionsBuilder::new().all(true).filters(&filters).build();
        for id in
            self.client.list_containers(Some(options)).await?.into_iter().filter_map(|container| container.id)
        {
            self.remove_container(&id).await?;
        }
        Ok(())
    }

    fn leftovers(&self) -> MutexGuard<'_, Vec<String>> {
        self.leftovers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn remove_later(&self, name: String) {
        self.leftovers().push(name);
    }

    pub(crate) async fn remove_leftovers(&self) -> Result<()> {
        let names = self.leftovers().clone();
        for name in names {
            self.remove_container(&name).await?;
            self.leftovers().retain(|other| *other != name);
        }
        Ok(())
    }

    pub(crate) async fn remove_container(&self, id: &str) -> Result<()> {
        let options = RemoveContainerOptionsBuilder::new().force(true).v(true).build();
        match self.client.remove_container(id, Some(options)).await {
            // It is gone, or on its way out.
            Err(DockerResponseServerError { status_code: 404 | 409, .. }) => Ok(()),
            removed => removed.context("cannot remove a container"),
        }
    }
}

fn is_native(runtime: &str) -> bool {
    matches!(runtime, "runc" | "crun" | "io.containerd.runc.v2")
}

/// Rootless Docker and Docker Desktop are reached through a context, which only the `docker` command reads.
async fn host_of_context() -> Option<String> {
    if std::env::var_os("DOCKER_HOST").is_some() {
        return None;
    }
    let mut inspect = tokio::process::Command::new("docker");
    let output =
        inspect.args(["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]).output().await.ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

async fn chunks(file: &Path) -> Result<ReaderStream<File>> {
    let opened = File::open(file).await.with_context(|| format!("cannot read {}", file.display()))?;
    Ok(ReaderStream::with_capacity(opened, 1 << 20))
}
