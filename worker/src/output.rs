//! Passes on what a running step prints.

use std::time::Duration;

use bytes::Bytes;
use proofhouse_queue::{Live, StepRun};
use tokio::sync::mpsc::UnboundedReceiver;

/// Output is gathered for this long, so a step that prints a lot costs few writes, and a quick one none.
const BATCH_TIME: Duration = Duration::from_millis(200);

/// Ends some time after the step's printer is dropped.
pub async fn forward(mut output: UnboundedReceiver<Bytes>, live: Live, run: StepRun) {
    let (mut offset, mut has_written) = (0, false);
    while let Some(first) = output.recv().await {
        tokio::time::sleep(BATCH_TIME).await;
        if output.is_closed() {
            break;
        }
        let batch =
            Vec::from_iter(std::iter::once(first).chain(std::iter::from_fn(|| output.try_recv().ok())))
                .concat();
        has_written = true;
        if let Err(error) = live.append(&run, offset, &batch).await {
            tracing::warn!("a step's output will show only once it ends: {error:#}");
            break;
        }
        offset += batch.len();
    }
    if has_written {
        live.forget(&run).await;
    }
}
