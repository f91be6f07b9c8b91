use proofhouse::postgres::Postgres;
use tempfile::TempDir;

use super::{Client, Process, output_of, postgres, proofhouse, repository, text};

/// One `serve`, to which workers can be added.
pub struct Cluster {
    pub client: Client,
    pub server: Process,
    pub postgres: Postgres,
    pub folder: TempDir,
    /// For the server and every worker.
    flags: Vec<String>,
}

impl Cluster {
    pub async fn start(durable: bool) -> Self {
        Self::with_flags(durable, Vec::new()).await
    }

    pub async fn with_flags(durable: bool, flags: Vec<String>) -> Self {
        let (postgres, folder) = postgres(durable).await;
        let catalog = repository("controls/catalog");
        let mut serve = proofhouse(&["serve", "--catalog", text(&catalog), "--listen", "127.0.0.1:0"]);
        let mut server = Process::start(
            serve
                .args(&flags)
                .env("PROOFHOUSE_DATABASE_URL", &postgres.url)
                .env("PROOFHOUSE_BLOBS", folder.path().join("blobs")),
        );
        let url = server.url().await;
        let token = output_of(
            env!("CARGO_BIN_EXE_proofhouse"),
            &["token", "create", "--name", "prover", "--database-url", &postgres.url],
        );
        Self { client: Client::new(&url, Some(token.trim())), server, postgres, folder, flags }
    }

    /// A worker with one slot, whose data folder is `name`.
    pub async fn worker(&self, name: &str) -> Process {
        let (blobs, data) = (self.folder.path().join("blobs"), self.folder.path().join(name));
        let arguments = [
            "worker",
            "--slots",
            "1",
            "--database-url",
            &self.postgres.url,
            "--blobs",
            text(&blobs),
            "--data",
            text(&data),
        ];
        let mut worker = Process::start(proofhouse(&arguments).args(&self.flags));
        worker.logged("is ready").await;
        worker
    }
}
