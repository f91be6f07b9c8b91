//! Starts real services for tests and benchmarks, and talks to them as users do.

pub mod bare_queue;
pub mod bare_sandbox;
pub mod chaos;
pub mod export;
pub mod github;
pub mod warm_rocq;

mod attempts;
mod browser;
mod client;
mod cluster;
mod image;
mod mail;
mod process;
mod redis;
mod remote;
mod shared;
mod tree;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use proofhouse::postgres::{Installation, Postgres};
use tempfile::TempDir;

pub use browser::Browser;
pub use client::{Client, Reply};
pub use cluster::{Cluster, serve};
pub use image::{Image, in_an_image, in_the_image};
pub use mail::{Gpg, MailServer};
pub use process::{Process, output_of, proofhouse, run};
pub use redis::Redis;
pub use remote::Remote;
pub use shared::{Cache, database_for};
pub use tree::{Tree, blobs_in};

pub const IMAGE: &str = "proofhouse-checker:9.2";
pub const COQ_IMAGE: &str = "proofhouse-checker:8.20";
/// Only `make soak` and `make bench` build it.
pub const MATHCOMP_IMAGE: &str = "proofhouse-mathcomp:8.20";

/// A path from the repository's root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Waits until `check` gives something. The deadline only keeps a broken test from hanging.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_mins(3);
    loop {
        if let Some(found) = check().await {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// A Postgres of its own, with nothing in it.
pub async fn postgres(durable: bool) -> (Postgres, TempDir) {
    let folder = TempDir::new().unwrap();
    (Installation::find(None, None).unwrap().start(folder.path(), durable).await.unwrap(), folder)
}

/// A database, and a folder for what goes with it.
pub struct Storage {
    pub url: String,
    pub folder: TempDir,
    _own: Option<Postgres>,
}

impl Storage {
    pub async fn shared(cache: Cache) -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: database_for(folder.path(), cache).await, folder, _own: None }
    }

    /// For a benchmark: it has a Postgres to itself, which waits for the disk.
    pub async fn durable() -> Self {
        let (postgres, folder) = postgres(true).await;
        Self { url: postgres.url.clone(), folder, _own: Some(postgres) }
    }

    /// The first process of that Postgres.
    pub fn postmaster(&self) -> u32 {
        let note = std::fs::read_to_string(self.folder.path().join("postgres/postmaster.pid")).unwrap();
        note.lines().next().unwrap().parse().unwrap()
    }
}

/// The containers, running or not, of the first worker under `data`.
pub fn containers(data: &Path) -> Vec<String> {
    let home = data.join("worker-1").canonicalize().unwrap();
    let label = format!(
        "label=proofhouse.owner={}:{}",
        std::fs::read_to_string(home.join("id")).unwrap(),
        home.display()
    );
    output_of("docker", &["ps", "--all", "--quiet", "--filter", &label]).lines().map(Into::into).collect()
}

/// Those of `containers` that have ended, or have more in them than the agent and its warm processes.
pub fn busy(mut containers: Vec<String>) -> Vec<String> {
    containers.retain(|container| {
        let (status, table) = run(Command::new("docker").args(["top", container, "-o", "pid,ppid,comm"]));
        let rows = Vec::from_iter(table.lines().skip(1).map(|row| Vec::from_iter(row.split_whitespace())));
        let is_first =
            |id: &str| rows.iter().any(|row| row[0] == id && rows.iter().all(|other| other[0] != row[1]));
        status != 0 || rows.iter().any(|row| !(is_first(row[0]) || row[2] == "warm" && is_first(row[1])))
    });
    containers
}

/// A running `proofhouse dev`. It stands for a client with the maintainer's token.
pub struct Dev {
    pub process: Process,
    pub client: Client,
    pub data: TempDir,
}

impl Dev {
    /// With the catalog of the controls.
    pub async fn start(flags: &[&str]) -> Self {
        Self::with_catalog(&repository("tests/controls/catalog"), flags).await
    }

    pub async fn with_catalog(catalog: &Path, flags: &[&str]) -> Self {
        Self::in_folder(TempDir::new().unwrap(), catalog, flags).await
    }

    pub async fn in_folder(data: TempDir, catalog: &Path, flags: &[&str]) -> Self {
        Self::set_up_by(data, catalog, |dev| _ = dev.args(flags)).await
    }

    /// With the Postgres that `dev` starts for itself, and so with nothing cached.
    pub async fn alone(data: TempDir, catalog: &Path, flags: &[&str]) -> Self {
        Self::launch(data, |dev| _ = dev.args(["--catalog", text(catalog)]).args(flags)).await
    }

    pub async fn without_a_catalog(flags: &[&str]) -> Self {
        let data = TempDir::new().unwrap();
        let url = database_for(data.path(), Cache::Warm).await;
        Self::launch(data, |dev| _ = dev.args(["--private-database", &url]).args(flags)).await
    }

    pub async fn set_up_by(data: TempDir, catalog: &Path, set_up: impl FnOnce(&mut Command)) -> Self {
        let url = database_for(data.path(), Cache::Warm).await;
        Self::launch(data, |dev| set_up(dev.args(["--catalog", text(catalog), "--private-database", &url])))
            .await
    }

    async fn launch(data: TempDir, set_up: impl FnOnce(&mut Command)) -> Self {
        let mut command = proofhouse(&["dev", "--data", text(data.path()), "--listen", "127.0.0.1:0"]);
        set_up(&mut command);
        let mut process = Process::start(&mut command);
        let url = process.url().await;
        let token = std::fs::read_to_string(data.path().join("admin-token")).unwrap();
        Self { process, client: Client::new(&url, Some(token.trim())), data }
    }

    /// Stops it as a service manager would, and gives its data folder back.
    pub fn stop(mut self) -> TempDir {
        assert!(self.process.terminate().success());
        self.data
    }

    pub async fn database(&self) -> sqlx::PgPool {
        sqlx::PgPool::connect(std::fs::read_to_string(self.data.path().join("database-url")).unwrap().trim())
            .await
            .unwrap()
    }

    /// What `proofhouse export` writes of a submission.
    pub fn export(&self, submission: &serde_json::Value) -> TempDir {
        let (out, id) = (TempDir::new().unwrap(), submission["id"].as_str().unwrap());
        let mut export =
            proofhouse(&["export", id, "--refutations", "--server", &self.url, "--out", text(out.path())]);
        let (status, output) = run(export.args(["--token", self.token.as_ref().unwrap()]));
        assert_eq!(status, 0, "{output}");
        out
    }

    pub fn contributor(&self, name: &str) -> Client {
        let arguments =
            ["token", "create", "--name", name, "--role", "contributor", "--data", text(self.data.path())];
        Client::new(&self.client.url, Some(output_of(env!("CARGO_BIN_EXE_proofhouse"), &arguments).trim()))
    }
}

impl std::ops::Deref for Dev {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
