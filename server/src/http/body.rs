//! Keeps large bodies in nameless files, so that a slow client holds next to no memory.

use std::fs::File;
use std::io::{Seek, Write};
use std::time::Duration;

use anyhow::Context;
use axum::body::{Body, HttpBody};
use bytesize::ByteSize;
use futures::TryStreamExt;
use proofhouse_core::upload::Refusal;
use tokio::time::timeout;
use tokio_util::io::ReaderStream;

use crate::services::Failure;

const SILENCE: Duration = Duration::from_mins(1);
const DRAINING: Duration = Duration::from_secs(2);
const CHUNK: usize = 64 << 10;
const FAILED: &str = "cannot write a temporary file";

/// The file is ready to be read from its start.
pub async fn spool(body: Body, limit: ByteSize) -> Result<File, Failure> {
    let too_large = || Refusal::too_large(format!("the upload is larger than {limit}")).into();
    if body.size_hint().lower() > limit.as_u64() {
        drain(body).await;
        return Err(too_large());
    }
    let (mut chunks, mut file, mut size) =
        (body.into_data_stream(), tempfile::tempfile().context(FAILED)?, 0);
    loop {
        let chunk = timeout(SILENCE, chunks.try_next()).await;
        let chunk = chunk.map_err(|_| Failure::stalled("the upload has stalled"))?;
        let Some(chunk) = chunk.map_err(|_| Failure::bad_request("the upload is cut short"))? else { break };
        size += chunk.len() as u64;
        if size > limit.as_u64() {
            drain(Body::from_stream(chunks)).await;
            return Err(too_large());
        }
        // Handing the write to another thread would keep a second buffer for each client.
        file.write_all(&chunk).context(FAILED)?;
    }
    file.rewind().context(FAILED)?;
    Ok(file)
}

/// Reads on for a moment after a refusal. A client that is still sending would otherwise see a
/// broken connection, and not the cause.
pub async fn drain(body: Body) {
    let _ = timeout(DRAINING, body.into_data_stream().try_for_each(|_| std::future::ready(Ok(())))).await;
}

/// All of a spooled body.
pub fn contents(mut file: File) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut file, &mut bytes).context("cannot read a temporary file")?;
    Ok(bytes)
}

/// The body of an answer.
pub fn off_memory(bytes: Vec<u8>) -> anyhow::Result<Body> {
    if bytes.len() <= CHUNK {
        return Ok(bytes.into());
    }
    let mut file = tempfile::tempfile().context(FAILED)?;
    file.write_all(&bytes).and_then(|()| file.rewind()).context(FAILED)?;
    Ok(Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK)))
}
