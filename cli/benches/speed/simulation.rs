//! A real worker whose steps only take time.

use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_model::step::{Ending, Limits, Outcome, StepSpec, Usage};
use proofhouse_model::{Digest, Files, ImageId};
use proofhouse_store::{Blobs, Database, Live};
use proofhouse_worker::{Config, Executor, Printer};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

const ASSUMPTIONS: &str = "Closed under the global context\n";
const CONTEXT: &str = "\n* Theory: Set is predicative\n* Theory: Rewrite rules are not allowed\n\
    * Constants/Inductives relying on type-in-type: <none>\n\
    * Constants/Inductives relying on unsafe (co)fixpoints: <none>\n\
    * Inductives whose positivity is assumed: <none>\n";

struct Simulated<F> {
    image: ImageId,
    blobs: Blobs,
    duration_of: F,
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
        let output = |name: &String| match name.as_str() {
            "assumptions" => Some((name.clone(), Digest::of(ASSUMPTIONS))),
            "context" => Some((name.clone(), Digest::of(CONTEXT))),
            "vo" => Some((name.clone(), spec.key().0)),
            _ => None,
        };
        let outputs: Files = spec.outputs.keys().filter_map(output).collect();
        let usage = Usage { duration_ms: duration.as_millis() as u64, peak_memory_bytes: 0 };
        Ok(Some(Outcome { ending: Ending::Succeeded { outputs }, log: None, usage }))
    }

    async fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        self.blobs.get(blob).await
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
    ) -> Self {
        for report in [ASSUMPTIONS, CONTEXT] {
            blobs.put(report.into()).await.unwrap();
        }
        let image = database.active_checker().await.unwrap().unwrap().image;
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
            Simulated { image, blobs, duration_of },
            stop.clone(),
        ));
        Self { stop, task }
    }

    pub async fn stop(self) {
        self.stop.cancel();
        self.task.await.unwrap().unwrap();
    }
}
