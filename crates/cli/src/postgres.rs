//! A private Postgres, started from the system's binaries and reachable only through a Unix socket.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use backon::{ConstantBuilder, Retryable};
use proofhouse_store::Database;
use tempfile::TempDir;
use tokio::process::{Child, Command};

const LAUNCHER: &str = include_str!("../../../deploy/postgres.sh");
/// Recovery after a crash can take a while.
const START_UP: Duration = Duration::from_mins(2);

/// Stops Postgres when its standard input closes, which happens however this process ends.
const SUPERVISE: &str =
    r#"exec 8<&0; { read -r _ <&8; kill -INT $$; rm -rf "$0"; } >/dev/null 2>&1 & exec "$@" </dev/null 8<&-"#;

pub struct Postgres {
    pub url: String,
    server: Child,
    _socket: TempDir,
}

pub struct Installation {
    pub bin: PathBuf,
}

impl Installation {
    /// Finds the binaries in `given`, or else the newest that can open the cluster under `data`.
    pub fn find(given: Option<&Path>, data: Option<&Path>) -> Result<Self> {
        let version = data.and_then(|data| fs::read_to_string(data.join("postgres/PG_VERSION")).ok());
        let debian = (13..40)
            .rev()
            .map(|major| major.to_string())
            .filter(|major| version.as_ref().is_none_or(|used| used.trim() == major));
        let debian = debian.map(|major| PathBuf::from(format!("/usr/lib/postgresql/{major}/bin")));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let candidates = given
            .map_or_else(|| debian.chain(std::env::split_paths(&path)).collect(), |given| vec![given.into()]);
        let bin =
            candidates.into_iter().find(|bin| bin.join("initdb").is_file() && bin.join("postgres").is_file());
        let bin = bin.context(
            "cannot find Postgres: install it (Debian: apt-get install postgresql), or give --postgres-bin",
        )?;
        Ok(Self { bin: bin.canonicalize()? })
    }

    /// Starts the cluster under `data`, creating it first if need be. Unless `durable`, it never waits for the disk.
    pub async fn start(&self, data: &Path, durable: bool) -> Result<Postgres> {
        let cluster = data.join("postgres");
        // After a crash of ours, the old server may still be on its way out.
        let is_in_the_way = |error: &anyhow::Error| error.to_string().contains("postmaster.pid");
        let patiently = ConstantBuilder::new().with_delay(Duration::from_millis(250)).with_max_times(60);
        (|| self.launch(&cluster, durable)).retry(patiently).when(is_in_the_way).await
    }

    async fn launch(&self, cluster: &Path, durable: bool) -> Result<Postgres> {
        // A socket's path has to be short, and the data folder's may not be.
        let socket = tempfile::Builder::new()
            .prefix("proofhouse-pg-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in("/tmp")?;
        let folder = socket.path().display().to_string();
        let log = cluster.with_extension("log");
        let mut postgres = Command::new("sh");
        postgres.args(["-c", SUPERVISE, &folder, "sh", "-c", LAUNCHER, "launcher", "postgres"]);
        postgres.args(["-k", &folder, "-p", "5432", "-c", "listen_addresses=", "-c", "jit=off"]);
        postgres
            .env("LC_ALL", "C")
            .env("PGDATA", std::path::absolute(cluster)?)
            .env("POSTGRES_BIN", &self.bin);
        postgres
            .env("POSTGRES_USER", "proofhouse")
            .env("POSTGRES_SOCKETS", &folder)
            .env_remove("POSTGRES_PASSWORD");
        postgres.env("POSTGRES_INITDB_ARGS", if durable { "--locale=C" } else { "--locale=C --no-sync" });
        postgres
            .args((!durable).then_some("-F"))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(&log)?);
        // In a group of its own, Postgres outlasts a Ctrl-C until the worker has handed its work back.
        let mut server = postgres.process_group(0).spawn()?;

        let url = format!("postgres://proofhouse@localhost/postgres?host={folder}&port=5432&sslmode=disable");
        let started = Instant::now();
        while Database::connect(&url).await.is_err() {
            if server.try_wait()?.is_some() {
                bail!("Postgres did not start: {}", one_line(&fs::read_to_string(&log)?));
            }
            ensure!(started.elapsed() < START_UP, "Postgres did not start in time; see {}", log.display());
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(Postgres { url, server, _socket: socket })
    }
}

impl Postgres {
    pub async fn stop(mut self) -> Result<()> {
        // Waiting closes its standard input.
        self.server.wait().await?;
        Ok(())
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
