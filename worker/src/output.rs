//! Passes on what a running step prints.

use std::time::Duration;

use bytes::Bytes;
use proofhouse_store::{Attempt, Live};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// Output is gathered for this long, so a step that prints a lot costs few writes, and a quick one none.
const BATCH_TIME: Duration = Duration::from_millis(200);

/// The limit on a step's output bounds what this holds. The default one drops it all.
#[derive(Default)]
pub struct Printer(Option<UnboundedSender<Bytes>>);

impl Printer {
    /// The future passes the output on, and ends some time after the printer is dropped.
    pub(crate) fn to(live: Live, attempt: Attempt) -> (Self, impl Future<Output = ()>) {
        let (sender, receiver) = unbounded_channel();
        (Self(Some(sender)), forward(receiver, live, attempt))
    }

    pub fn print(&self, bytes: Bytes) {
        // The step goes on whether or not anyone listens.
        self.0.iter().for_each(|sender| drop(sender.send(bytes.clone())));
    }
}

async fn forward(mut output: UnboundedReceiver<Bytes>, live: Live, attempt: Attempt) {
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
        if let Err(error) = live.append(&attempt, offset, &batch).await {
            tracing::warn!("a step's output will show only once it ends: {error:#}");
            break;
        }
        offset += batch.len();
    }
    if has_written {
        live.forget(&attempt).await;
    }
}
