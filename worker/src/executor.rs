use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{Limits, Outcome, StepSpec};
use proofhouse_core::warm::WarmKey;
use proofhouse_core::{Digest, ImageId, ToolchainName};
use proofhouse_sandbox::Printer;
use tokio_util::sync::CancellationToken;

/// What runs steps: a [`Host`](crate::Host), or a simulation in a benchmark.
pub trait Executor: Send + Sync + 'static {
    fn images(&self) -> Vec<ImageId>;

    /// Runs a step and stores its outputs, or returns `None` once `stop` is cancelled.
    /// An error is our own failure, and the step may be tried again.
    fn run(
        &self,
        spec: &StepSpec,
        limits: Limits,
        printer: Printer,
        stop: &CancellationToken,
    ) -> impl Future<Output = Result<Option<Outcome>>> + Send;

    fn read(&self, blob: Digest) -> impl Future<Output = Result<Vec<u8>>> + Send;

    /// At most the first `length` bytes.
    fn read_start(&self, blob: Digest, length: ByteSize) -> impl Future<Output = Result<Vec<u8>>> + Send;

    /// Stores again a blob that storage has lost, from a local copy or by the step `source`. Returns whether it did.
    fn restore(&self, _blob: Digest, _source: Option<StepSpec>) -> impl Future<Output = Result<bool>> + Send {
        async { Ok(false) }
    }

    /// Makes an image ready for the problems that ask for `name`. Returns false if that is left to other workers.
    fn equip(&self, _name: &ToolchainName) -> impl Future<Output = Result<bool>> + Send {
        async { Ok(false) }
    }

    /// The warm processes that it has.
    fn warm_keys(&self) -> Vec<WarmKey> {
        Vec::new()
    }

    /// Gives up what it has kept between steps, once none runs any more.
    fn close(&self) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// Clears up what it can, and fails if no step could run now.
    fn check_health(&self) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}
