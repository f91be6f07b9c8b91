//! A real worker whose steps only take time.

use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::engine::Engine;
use proofhouse_core::step::{Ending, Limits, Outcome, StepSpec, Usage};
use proofhouse_core::{Digest, Files, ImageId, ToolchainName};
use proofhouse_queue::Live;
use proofhouse_rocq::Rocq;
use proofhouse_rocq::specs::COMPILER_REFUSED;
use proofhouse_sandbox::Printer;
use proofhouse_store::{Blobs, Database};
use proofhouse_worker::{Config, Executor};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

const HOLDS: &str = r#"{"holds": {"axioms": [], "constraints": []}}"#;

/// The modules that a step has our kernel check, if it is such a step.
pub fn checked_by(spec: &StepSpec) -> Option<Vec<String>> {
    let mut question: Value = serde_json::from_str(spec.texts.get("question.json")?).ok()?;
    serde_json::from_value(question["check"]["libraries"].take()).ok()
}

struct Simulated<F> {
    image: ImageId,
    blobs: Blobs,
    duration_of: F,
    fails: fn(&StepSpec) -> bool,
}

impl<F: Fn(&StepSpec) -> Duration + Send + Sync + 'static> Executor for Simulated<F> {
    fn images(&self) -> Vec<ImageId> {
        vec![self.image]
    }

    async fn run(
        &self,
        spec: &StepSpec,
        _: Limits,
        _: Printer,
        _: &CancellationToken,
    ) -> Result<Option<Outcome>> {
        let duration = (self.duration_of)(spec);
        if !duration.is_zero() {
            tokio::time::sleep(duration).await;
        }
        let usage = Usage { duration_ms: duration.as_millis() as u64, peak_memory_bytes: 0 };
        if (self.fails)(spec) {
            let log = format!("Error: {} fails.\n\n| No proof is open.\n", spec.key().0);
            let ending = Ending::Exited { status: COMPILER_REFUSED.into() };
            return Ok(Some(Outcome { ending, log: Some(self.blobs.put(log.into()).await?), usage }));
        }
        let mut outputs = Files::new();
        if let Some(libraries) = checked_by(spec) {
            let pass =
                |library| json!({ "library": library, "requires": [], "declarations": 0, "refused": [] });
            outputs.insert(
                "result".into(),
                self.blobs.put(Value::from_iter(libraries.iter().map(pass)).to_string().into()).await?,
            );
        } else if spec.own_program().is_some() {
            let is_judging = spec.texts["question.json"].starts_with(r#"{"judge""#);
            let answer = if is_judging { format!(r#"{{"finding": {HOLDS}}}"#) } else { HOLDS.into() };
            outputs.insert("result".into(), self.blobs.put(answer.into()).await?);
        } else if spec.outputs.contains_key("vo") {
            outputs.extend(spec.outputs.keys().map(|name| (name.clone(), spec.key().0)));
        }
        Ok(Some(Outcome { ending: Ending::Succeeded { outputs }, log: None, usage }))
    }

    async fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        self.blobs.get(blob).await
    }

    async fn read_start(&self, blob: Digest, length: ByteSize) -> Result<Vec<u8>> {
        Ok(self.read(blob).await?.into_iter().take(length.as_u64() as usize).collect())
    }
}

pub struct SimulatedWorker {
    stop: CancellationToken,
    task: JoinHandle<Result<()>>,
}

impl SimulatedWorker {
    pub async fn start(
        database: &Database,
        blobs: Blobs,
        slots: usize,
        duration_of: impl Fn(&StepSpec) -> Duration + Send + Sync + 'static,
        fails: fn(&StepSpec) -> bool,
    ) -> Self {
        let image =
            database.active_toolchain(&ToolchainName::usual(&Rocq::NAME)).await.unwrap().unwrap().image;
        let config = Config {
            name: "simulated".into(),
            slots,
            memory: ByteSize::tib(1),
            live: Live::open(None).unwrap(),
            drain: CancellationToken::new(),
            ready_file: None,
        };
        let stop = CancellationToken::new();
        let task = tokio::spawn(proofhouse_worker::run(
            config,
            database.clone(),
            Simulated { image, blobs, duration_of, fails },
            stop.clone(),
        ));
        Self { stop, task }
    }

    pub async fn stop(self) {
        self.stop.cancel();
        self.task.await.unwrap().unwrap();
    }
}
