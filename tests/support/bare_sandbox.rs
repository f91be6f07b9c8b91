//! A sandbox with no worker around it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{Company, Ending, InputSet, InputsId, Limits, StepSpec};
use proofhouse_core::{Command, Digest, ImageId};
use proofhouse_sandbox::{Budget, Docker, Home, Printer, Sandbox};
use proofhouse_store::Blobs;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::bare_queue::POLICY;
use super::containers;

/// Blobs in a folder, and sets of inputs in memory.
#[derive(Clone)]
pub struct Shelf {
    pub blobs: Blobs,
    sets: Arc<Mutex<HashMap<InputsId, InputSet>>>,
}

impl proofhouse_sandbox::Storage for Shelf {
    async fn input_sets(&self, ids: &[InputsId]) -> Result<Vec<(InputsId, InputSet)>> {
        let sets = self.sets.lock().unwrap();
        Ok(ids.iter().map(|id| (*id, sets[id].clone())).collect())
    }

    async fn get(&self, blob: Digest) -> Result<Vec<u8>> {
        self.blobs.get(blob).await
    }

    async fn download(&self, blob: Digest, to: &mut tokio::fs::File) -> Result<()> {
        self.blobs.download(blob, to).await
    }

    async fn put(&self, bytes: Vec<u8>) -> Result<Digest> {
        self.blobs.put(bytes).await
    }

    async fn put_file(&self, blob: Digest, file: &Path) -> Result<()> {
        self.blobs.put_file(blob, file).await
    }

    async fn probe(&self) -> Result<()> {
        self.blobs.probe().await
    }
}

pub struct BareSandbox {
    pub sandbox: Sandbox<Shelf>,
    pub shelf: Shelf,
    pub image: ImageId,
    folder: TempDir,
}

impl BareSandbox {
    pub async fn start(image: &str, warm_memory: ByteSize) -> Self {
        let (docker, folder) = (Docker::connect().await.unwrap(), TempDir::new().unwrap());
        let image = docker.image(image).await.unwrap();
        let home = Home::open(folder.path(), &docker)
            .await
            .unwrap()
            .with_executable(env!("CARGO_BIN_EXE_proofhouse"));
        let shelf = Shelf {
            blobs: Blobs::in_folder(&folder.path().join("blobs")).unwrap(),
            sets: Default::default(),
        };
        let budget = Budget { disk: ByteSize::gib(1), memory: warm_memory, is_for_one_run: false };
        let sandbox = Sandbox::new(docker, home, shelf.clone(), budget).unwrap();
        sandbox.add_image(image.clone());
        Self { sandbox, shelf, image: image.identity, folder }
    }

    pub fn define(&self, set: InputSet) -> InputsId {
        let id = set.id();
        self.shelf.sets.lock().unwrap().insert(id, set);
        id
    }

    pub async fn inputs(&self, files: &[(&str, &str)]) -> InputsId {
        let mut set = InputSet::default();
        for (name, text) in files {
            set.files.insert(name.to_string(), self.shelf.blobs.put(text.as_bytes().into()).await.unwrap());
        }
        self.define(set)
    }

    /// It has the input `given`, and the output `kept`.
    pub fn step(&self, company: Company, commands: impl Into<Vec<Command>>) -> StepSpec {
        let spec = StepSpec::new(self.image, commands, self.define(InputSet::default()), &["kept"]);
        StepSpec { company, texts: [("given".into(), "text".into())].into(), ..spec }
    }

    /// Runs it where submitted code runs.
    pub async fn script(&self, script: &str) -> (Ending, String) {
        self.run(&self.step(Company::SubmittedCode, [Command::script(script)])).await
    }

    /// Gives the step's ending and its log.
    pub async fn run(&self, spec: &StepSpec) -> (Ending, String) {
        self.run_within(POLICY.limits, spec).await
    }

    pub async fn run_within(&self, limits: Limits, spec: &StepSpec) -> (Ending, String) {
        let outcome = self.sandbox.run(spec, limits, Printer::default(), &CancellationToken::new()).await;
        let outcome = outcome.unwrap().unwrap();
        let log = match outcome.log {
            Some(log) => String::from_utf8_lossy(&self.shelf.blobs.get(log).await.unwrap()).into(),
            None => String::new(),
        };
        (outcome.ending, log)
    }

    pub fn containers(&self) -> Vec<String> {
        containers(self.folder.path())
    }

    pub fn scratch(&self) -> PathBuf {
        self.folder.path().join("worker-1/scratch")
    }

    /// Nothing may be left of it.
    pub async fn close(self) {
        self.sandbox.close().await;
        assert_eq!(self.containers(), [""; 0]);
        assert!(self.scratch().read_dir().unwrap().next().is_none());
    }
}

/// For a test that has failed.
impl Drop for BareSandbox {
    fn drop(&mut self) {
        for id in self.containers() {
            let _ = std::process::Command::new("docker").args(["rm", "--force", &id]).output();
        }
    }
}
