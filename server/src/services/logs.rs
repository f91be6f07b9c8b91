//! Follows what a submission's steps print, from any point on.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, TimeDelta, Utc};
use proofhouse_core::{Output, SubmissionId};
use proofhouse_queue::{StepLog, StepRun};

use super::Service;

const POLL: Duration = Duration::from_millis(400);
/// A step's end can be committed this long after the time that it is given.
const COMMIT_LAG: TimeDelta = TimeDelta::seconds(5);
const ALL: usize = u32::MAX as usize;

/// How much a reader has. Steps print side by side, so one number cannot say it.
#[derive(Debug, Default)]
pub struct Cursor {
    /// It has the whole of every step that ended before this.
    since: DateTime<Utc>,
    /// And this many bytes of some others.
    sent: BTreeMap<StepRun, usize>,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.since.timestamp_micros())?;
        self.sent.iter().try_for_each(|(run, bytes)| write!(f, "_{}.{bytes}", run.0))
    }
}

impl FromStr for Cursor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.split('_');
        let micros = parts.next().unwrap_or_default().parse::<u64>()?;
        let entry = |part: &str| {
            let (run, bytes) = part.split_once('.').context("an entry has no length")?;
            Ok((StepRun(run.into()), bytes.parse::<u32>()? as usize))
        };
        let since =
            DateTime::from_timestamp_micros(micros.try_into()?).context("its time is out of range")?;
        Ok(Self { since, sent: parts.map(entry).collect::<Result<_>>()? })
    }
}

pub struct Follower {
    service: Arc<Service>,
    submission: SubmissionId,
    pub cursor: Cursor,
    due: VecDeque<StepLog>,
    /// As of the last look: whether the submission was done, and before when no step can still turn up.
    seen: Option<(bool, DateTime<Utc>)>,
}

impl Follower {
    pub fn new(service: Arc<Service>, submission: SubmissionId, cursor: Cursor) -> Self {
        Self { service, submission, cursor, due: VecDeque::new(), seen: None }
    }

    /// `None` once the submission is done and all is told.
    pub async fn next(&mut self) -> Result<Option<Output>> {
        loop {
            while let Some(step) = self.due.pop_front() {
                let bytes = self.unsent(&step).await;
                if !bytes.is_empty() {
                    let text = String::from_utf8_lossy(&bytes).into();
                    return Ok(Some(Output { kind: step.kind, subject: step.subject, text }));
                }
            }
            match self.seen {
                Some((true, _)) => return Ok(None),
                Some(_) => tokio::time::sleep(POLL).await,
                None => {}
            }
            let logs = self.service.database.queue.logs(self.submission, self.cursor.since).await?;
            self.cursor.sent.retain(|run, _| logs.steps.iter().any(|step| step.run == *run));
            (self.seen, self.due) = (Some((logs.is_done, logs.now - COMMIT_LAG)), logs.steps.into());
        }
    }

    /// Moves the cursor past what it returns.
    async fn unsent(&mut self, step: &StepLog) -> Vec<u8> {
        let sent = self.cursor.sent.get(&step.run).copied().unwrap_or(0);
        let Some((log, ended)) = step.log.zip(step.finished_at) else {
            // Without Redis, the output comes when the step ends.
            let mut bytes = self.service.settings.live.read(&step.run, sent).await.unwrap_or_default();
            bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
            self.cursor.sent.extend((!bytes.is_empty()).then(|| (step.run.clone(), sent + bytes.len())));
            return bytes;
        };
        if self.seen.is_some_and(|(_, settled)| ended < settled) {
            self.cursor.since = ended + TimeDelta::microseconds(1);
            self.cursor.sent.remove(&step.run);
        } else {
            self.cursor.sent.insert(step.run.clone(), ALL);
        }
        if sent == ALL {
            return Vec::new();
        }
        match self.service.blobs.get(log).await {
            Ok(bytes) => bytes.get(sent..).unwrap_or_default().into(),
            Err(_) => b"(the log cannot be read)\n".into(),
        }
    }
}
