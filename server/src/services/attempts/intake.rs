//! The way in for a batch. It looks at no attempt beyond its label.

use std::fs::File;
use std::io::{Read, Seek};
use std::time::Duration;

use anyhow::Context;
use proofhouse_core::attempt::{Batch, BatchId, BatchRequest, MAX_ATTEMPTS, Timeout};
use proofhouse_core::upload::Refusal;
use proofhouse_core::{Digest, decode_text};
use proofhouse_store::NewBatch;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::task::spawn_blocking;

use super::posing::MAX_LABEL;
use crate::services::{Caller, Failure};

/// Unless the service gives a step less.
const USUAL_TIMEOUT: Duration = Duration::from_mins(5);
const LOOK_FOR_ROOM: Duration = Duration::from_secs(1);

struct Parsed {
    timeout: Option<Timeout>,
    labels: Vec<String>,
    attempts: Vec<Box<RawValue>>,
}

impl Caller {
    /// While the account has too many unfinished attempts, this waits.
    pub async fn create_batch(&self, mut body: File, key: Option<&str>) -> Result<Batch, Failure> {
        let (service, account) = (&self.service, &self.identity.account);
        let (request, body) =
            spawn_blocking(|| (Digest::of_reader(&mut body), body)).await.context("hashing broke off")?;
        let request = request.context("cannot read a temporary file")?;
        if let Some(earlier) = self.with_same_key(key, request).await? {
            return self.batch(earlier).await;
        }
        self.wait_for_room().await?;

        let turn = service.turns.to_unpack(account).await?;
        let (parsed, _turn) = spawn_blocking(|| (parse(body), turn)).await.context("parsing broke off")?;
        let Parsed { timeout, labels, attempts } = parsed?;
        let policy = service.settings.policy;
        let timeout = match timeout {
            Some(Timeout(asked)) => policy.with_timeout(asked)?.limits.time,
            None => USUAL_TIMEOUT.min(policy.limits.time),
        };
        let attempts = &Vec::from_iter(attempts.iter().map(|attempt| attempt.get()));
        let new = NewBatch { account, idempotency_key: key, request, timeout, labels: &labels, attempts };
        let id = match service.database.create_batch(&new).await? {
            Some(id) => id,
            None => self
                .with_same_key(key, request)
                .await?
                .context("the batch with this key has just been deleted")?,
        };
        self.batch(id).await
    }

    async fn with_same_key(&self, key: Option<&str>, request: Digest) -> Result<Option<BatchId>, Failure> {
        let Some(key) = key else { return Ok(None) };
        match self.service.database.batch_with_key(&self.identity.account, key).await? {
            Some((_, other)) if other != request => {
                Err(Refusal::new("this Idempotency-Key was used for a different batch").into())
            }
            earlier => Ok(earlier.map(|(id, _)| id)),
        }
    }

    async fn wait_for_room(&self) -> Result<(), Failure> {
        let Some(limits) = self.limits() else { return Ok(()) };
        while self.service.database.unfinished_attempts(&self.identity.account).await?
            >= limits.max_queued_attempts.into()
        {
            let pause = self.service.stop.run_until_cancelled(tokio::time::sleep(LOOK_FOR_ROOM));
            pause.await.ok_or_else(|| Failure::unavailable("the server is stopping; please try again"))?;
        }
        Ok(())
    }
}

fn parse(mut body: File) -> Result<Parsed, Failure> {
    let mut bytes = Vec::new();
    body.rewind().and_then(|()| body.read_to_end(&mut bytes)).context("cannot read a temporary file")?;
    let text = decode_text(&bytes);
    let malformed = |cause: serde_json::Error| {
        Failure::bad_request(format!(
            "the body must be JSON such as {{\"attempts\": [...]}}: {:.500}",
            cause.to_string()
        ))
    };
    // Counting takes no memory, however many there are.
    match serde_json::from_str::<BatchRequest<IgnoredAny>>(&text).map_err(malformed)?.attempts.len() {
        0 => return Err(Refusal::new("the batch has no attempts").into()),
        count if count > MAX_ATTEMPTS => {
            let detail = format!(
                "a batch can have at most {MAX_ATTEMPTS} attempts, and this one has {count}; split it"
            );
            return Err(Refusal::too_large(detail).into());
        }
        _ => {}
    }
    let BatchRequest::<Box<RawValue>> { timeout, attempts } =
        serde_json::from_str(&text).map_err(malformed)?;
    Ok(Parsed {
        timeout,
        labels: attempts.iter().map(|attempt| label_of(attempt).to_string()).collect(),
        attempts,
    })
}

/// Null if it has none that can come back.
fn label_of(attempt: &RawValue) -> Value {
    #[derive(Deserialize)]
    struct Labelled<'a> {
        #[serde(borrow)]
        label: &'a RawValue,
    }
    let label = serde_json::from_str(attempt.get()).ok().map(|Labelled { label }| label.get());
    label
        .filter(|label| label.len() <= MAX_LABEL)
        .and_then(|label| serde_json::from_str(label).ok())
        .unwrap_or_default()
}
