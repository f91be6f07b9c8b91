use std::path::Path;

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
        let (server, url) = serve(&postgres.url, &folder.path().join("blobs"), &flags).await;
        let client = Client::new(&url, Some(&token(&postgres.url, "prover", "contributor")));
        Self { client, server, postgres, folder, flags }
    }

    /// One more server, and a client of it with the token of [`Cluster::client`].
    pub async fn second_server(&self, flags: &[&str]) -> (Process, Client) {
        let flags = Vec::from_iter(self.flags.iter().cloned().chain(flags.iter().map(ToString::to_string)));
        let (server, url) = serve(&self.postgres.url, &self.folder.path().join("blobs"), &flags).await;
        (server, Client::new(&url, self.client.token.as_deref()))
    }

    pub fn account(&self, name: &str, role: &str) -> Client {
        Client::new(&self.client.url, Some(&token(&self.postgres.url, name, role)))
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

/// Returns the server, and its URL.
pub async fn serve(database_url: &str, blobs: &Path, flags: &[String]) -> (Process, String) {
    let catalog = repository("controls/catalog");
    let mut serve = proofhouse(&["serve", "--catalog", text(&catalog), "--listen", "127.0.0.1:0"]);
    let mut server = Process::start(
        serve.args(flags).env("PROOFHOUSE_DATABASE_URL", database_url).env("PROOFHOUSE_BLOBS", blobs),
    );
    let url = server.url().await;
    (server, url)
}

fn token(database_url: &str, name: &str, role: &str) -> String {
    let arguments = ["token", "create", "--name", name, "--role", role, "--database-url", database_url];
    output_of(env!("CARGO_BIN_EXE_proofhouse"), &arguments).trim().into()
}
