//! How a process is told to stop.

use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// Cancelled by SIGTERM or SIGINT.
pub fn stop_on_signal() -> Result<CancellationToken> {
    Ok(drain_on_signal(Duration::ZERO)?.stop)
}

pub struct Shutdown {
    pub drain: CancellationToken,
    pub stop: CancellationToken,
}

/// SIGTERM begins a drain. SIGINT, a second SIGTERM, or the end of `patience` stops it all.
pub fn drain_on_signal(patience: Duration) -> Result<Shutdown> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let stop = CancellationToken::new();
    let drain = stop.child_token();
    let shutdown = Shutdown { drain: drain.clone(), stop: stop.clone() };
    tokio::spawn(async move {
        let drained = async {
            terminate.recv().await;
            drain.cancel();
            let _ = tokio::time::timeout(patience, terminate.recv()).await;
        };
        tokio::select! {
            () = drained => {}
            _ = interrupt.recv() => {}
        }
        stop.cancel();
    });
    Ok(shutdown)
}
