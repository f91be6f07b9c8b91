//! The flags that say where the catalog is, and how its proofs are checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::{Arg, Args};
use proofhouse_server::{Access, Remote, Service, Settings, Source};
use proofhouse_worker::engines;
use tokio_util::sync::CancellationToken;

use crate::local::Local;
use crate::options::{PolicyOptions, Storage};

#[derive(Args)]
pub struct CatalogOptions {
    /// The folder of statements, or the URL of their git repository
    #[arg(long, value_name = "FOLDER|URL", required = true)]
    pub catalog: Option<String>,
    /// The branch to follow [default: the repository's own default]
    #[arg(long, value_name = "NAME", requires = "catalog")]
    catalog_branch: Option<String>,
    /// Where the projects' archives of binaries are [default: the releases of a catalog on GitHub]
    #[arg(long, value_name = "FOLDER|URL")]
    binaries: Option<String>,
    #[command(flatten)]
    pub policy: PolicyOptions,
    /// Solutions, which are no part of the catalog even if they are in its folder.
    #[arg(skip)]
    pub left_out: Vec<PathBuf>,
}

/// For the argument `catalog` of a service.
pub fn optional(catalog: Arg) -> Arg {
    catalog.required(false).help("The folder of statements, or the URL of their git repository. With none, each attempt brings its own challenge")
}

/// A folder is read as it stands, unless it is a bare repository or a branch is named.
pub async fn source(catalog: &str, branch: Option<&str>, checkout: &Path) -> Result<Source> {
    let path = Path::new(catalog);
    let is_bare = path.join("HEAD").is_file() && path.join("objects").is_dir();
    Ok(if branch.is_some() || is_bare || !path.exists() && catalog.contains(':') {
        Source::Git(Remote::open(catalog, branch, checkout).await?)
    } else {
        Source::Folder(catalog.into())
    })
}

impl CatalogOptions {
    /// A service that has loaded the catalog. A repository is checked out under `data`.
    pub async fn start(
        &self,
        access: Access,
        data: &Path,
        Storage { database, blobs, live }: &Storage,
        stop: &CancellationToken,
    ) -> Result<Arc<Service>> {
        let catalog = match &self.catalog {
            Some(catalog) => source(catalog, self.catalog_branch.as_deref(), &data.join("catalog")).await?,
            None => Source::Absent,
        };
        let settings = Settings {
            policy: self.policy.policy(),
            catalog,
            left_out: self.left_out.clone(),
            binaries: self.binaries.clone(),
            engines: engines::all(),
            access,
            live: live.clone(),
        };
        let service = Service::new(database.clone(), blobs.clone(), settings, stop.clone()).await?;
        service.load_catalog().await?;
        Ok(service)
    }

    pub async fn start_in(&self, local: &Local<'_>, access: Access) -> Result<Arc<Service>> {
        self.start(access, &local.data.folder, local.storage, &local.stop).await
    }
}
