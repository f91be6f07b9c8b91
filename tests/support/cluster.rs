use std::path::Path;

use super::{Cache, Client, Process, Storage, output_of, proofhouse, repository, text};

/// One `serve`, to which workers can be added.
pub struct Cluster {
    pub client: Client,
    pub server: Process,
    pub storage: Storage,
    /// For the server and every worker.
    flags: Vec<String>,
}

impl Cluster {
    pub async fn start() -> Self {
        Self::with_flags(Vec::new()).await
    }

    pub async fn with_flags(flags: Vec<String>) -> Self {
        Self::on(Storage::shared(Cache::Warm).await, flags).await
    }

    pub async fn on(storage: Storage, flags: Vec<String>) -> Self {
        let (server, url) = serve(&storage.url, &storage.folder.path().join("blobs"), &flags).await;
        let client = Client::new(&url, Some(&token(&storage.url, "prover", "contributor")));
        Self { client, server, storage, flags }
    }

    /// One more server, and a client of it with the token of [`Cluster::client`].
    pub async fn second_server(&self, flags: &[&str]) -> (Process, Client) {
        let flags = Vec::from_iter(self.flags.iter().cloned().chain(flags.iter().map(ToString::to_string)));
        let (server, url) = serve(&self.storage.url, &self.storage.folder.path().join("blobs"), &flags).await;
        (server, Client::new(&url, self.client.token.as_deref()))
    }

    pub fn account(&self, name: &str, role: &str) -> Client {
        Client::new(&self.client.url, Some(&token(&self.storage.url, name, role)))
    }

    /// A worker with one slot, whose data folder is `name`.
    pub async fn worker(&self, name: &str) -> Process {
        self.worker_with_slots(name, 1).await
    }

    pub async fn worker_with_slots(&self, name: &str, slots: usize) -> Process {
        let (blobs, data) = (self.storage.folder.path().join("blobs"), self.storage.folder.path().join(name));
        let arguments = [
            "worker",
            "--slots",
            &slots.to_string(),
            "--database-url",
            &self.storage.url,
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
    let catalog = repository("tests/controls/catalog");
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
