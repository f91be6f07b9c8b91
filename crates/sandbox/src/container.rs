//! One container, from creation to removal, and the jobs that its agent carries out.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use bollard::errors::Error::DockerContainerWaitError;
use bollard::models::ContainerUpdateBody;
use bollard::query_parameters::{AttachContainerOptionsBuilder, CreateContainerOptionsBuilder};
use bytesize::ByteSize;
use futures::StreamExt;
use proofhouse_core::step::MAX_LOG;
use proofhouse_core::warm::WarmKey;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::confinement::Confinement;
use crate::line::{Line, Orders};
use crate::protocol::{End, Job, LAST_WORDS, Order, Report, State, Stop};
use crate::scratch::Scratch;
use crate::{Docker, Printer};

const TIME_TO_START: Duration = Duration::from_mins(2);
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);
/// For an agent to end a job, and to clear away what that has left.
const TIME_TO_CLEAR_UP: Duration = Duration::from_mins(1);
/// A shared container's limit on memory may be this far above what is needed, so that it seldom has to change.
const SLACK: ByteSize = ByteSize::mib(256);
/// The statuses after SIGKILL and SIGTERM.
const KILLED: [i64; 2] = [128 + 9, 128 + 15];

/// With a name of our own, a container can be removed even if the answer to its creation is lost.
struct Name {
    docker: Docker,
    text: String,
    is_removed: bool,
}

impl Name {
    async fn remove(&mut self) -> Result<()> {
        if !self.is_removed {
            self.docker.remove_container(&self.text).await?;
            self.is_removed = true;
        }
        Ok(())
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        if !self.is_removed {
            self.docker.remove_later(std::mem::take(&mut self.text));
        }
    }
}

pub(crate) struct Container {
    pub id: Uuid,
    pub scratch: Scratch,
    /// As of the agent's last report. While anything is under way here, it is not reusable.
    pub state: State,
    name: Name,
    line: Line,
    memory: ByteSize,
}

pub(crate) struct Exit {
    pub stop: Stop,
    pub log: Vec<u8>,
    pub duration: Duration,
    pub peak_memory: ByteSize,
}

impl Container {
    pub async fn start(confinement: Confinement<'_>) -> Result<Self> {
        let Confinement { docker, home, memory, is_shared, .. } = confinement;
        let (id, scratch) = (Uuid::new_v4(), Scratch::under(&home.scratch_root())?);
        let body = confinement.around(&scratch)?;
        let mut name =
            Name { docker: docker.clone(), text: format!("proofhouse-{}", id.simple()), is_removed: false };
        let started = async {
            let options = CreateContainerOptionsBuilder::new().name(&name.text).build();
            let mut warnings = docker.client.create_container(Some(options), body).await?.warnings;
            // An image for another processor runs under emulation, with the same limits.
            warnings.retain(|text| !text.contains("image's platform"));
            ensure!(warnings.is_empty(), "Docker would not apply every limit: {}", warnings.join("; "));
            let attach =
                AttachContainerOptionsBuilder::new().stdin(true).stdout(true).stderr(true).stream(true);
            let mut line =
                Line::over(docker.client.attach_container(&name.text, Some(attach.build())).await?);
            docker.client.start_container(&name.text, None).await?;
            let state = ping(&mut line, TIME_TO_START).await;
            Ok((state.with_context(|| format!("a container did not start: {}", line.complaint()))?, line))
        };
        match started.await {
            Ok((state, line)) => {
                if is_shared && !state.is_reusable {
                    tracing::warn!("a container cannot be used twice: {}", line.complaint());
                }
                Ok(Self { id, scratch, state, name, line, memory })
            }
            Err(error) => {
                let _ = name.remove().await;
                Err(error)
            }
        }
    }

    pub fn orders(&self) -> Orders {
        self.line.orders.clone()
    }

    pub fn has(&self, key: WarmKey) -> bool {
        self.state.warm.iter().any(|(own, _)| *own == key)
    }

    /// Whether a container that has been idle still runs, and can take a job with this much memory.
    pub async fn wakes_for(&mut self, memory: ByteSize) -> bool {
        self.state = ping(&mut self.line, TIME_TO_ANSWER).await.unwrap_or_default();
        self.state.is_reusable && self.make_room_for(memory).await.is_ok()
    }

    /// In a shared container, the agent holds a job to its memory. Docker's limit stands behind that.
    pub async fn make_room_for(&mut self, memory: ByteSize) -> Result<()> {
        let needed = memory + ByteSize(self.state.warm.iter().map(|(_, bytes)| bytes).sum());
        if !(needed..=needed + SLACK).contains(&self.memory) {
            let limit = Some((needed + SLACK).as_u64() as i64);
            let update = ContainerUpdateBody { memory: limit, memory_swap: limit, ..Default::default() };
            self.name.docker.client.update_container(&self.name.text, update).await?;
            self.memory = needed + SLACK;
        }
        Ok(())
    }

    /// What a shared container's limit is to be at its start.
    pub fn room_for(memory: ByteSize) -> ByteSize {
        memory + SLACK
    }

    pub async fn carry_out(&mut self, job: Job, printer: &Printer, stop: &CancellationToken) -> Result<Exit> {
        let (limits, started, mut log) = (job.limits, Instant::now(), Vec::new());
        self.state.is_reusable = false;
        self.line.orders.send(Order::Start(job));
        let longest = limits.time + LAST_WORDS + TIME_TO_CLEAR_UP;
        let end = match stop.run_until_cancelled(timeout(longest, self.follow(&mut log, printer))).await {
            Some(end) => end.context("a container does not answer")??,
            None => {
                self.line.orders.send(Order::Cancel);
                // If this takes long, the container is not used again.
                let _ = timeout(TIME_TO_ANSWER, self.follow(&mut log, printer)).await;
                End { stop: Stop::Cancelled, note: None, peak_memory_bytes: 0 }
            }
        };
        let is_killed = matches!(end.stop, Stop::Exited(status) if KILLED.contains(&status.into()));
        ensure!(!is_killed, "a process of the step was killed from outside");
        if let Some(note) = end.note.filter(|_| end.stop != Stop::OutputLimit) {
            let line = note + "\n";
            log.extend(line.as_bytes());
            printer.print(line.into());
        }
        let peak_memory = ByteSize(end.peak_memory_bytes).min(limits.memory);
        Ok(Exit { stop: end.stop, log, duration: started.elapsed(), peak_memory })
    }

    async fn follow(&mut self, log: &mut Vec<u8>, printer: &Printer) -> Result<End> {
        loop {
            match self.line.report().await {
                Some(Report::Printed(bytes)) => {
                    ensure!(
                        log.len() + bytes.len() <= MAX_LOG.as_u64() as usize,
                        "an agent has printed too much"
                    );
                    log.extend(&bytes);
                    printer.print(bytes.into());
                }
                Some(Report::Ended(end, state)) => {
                    self.state = state;
                    return Ok(end);
                }
                Some(Report::Ready(_)) => bail!("an agent has answered out of turn"),
                None => return self.cause_of_death().await,
            }
        }
    }

    /// Linux may choose the agent when a container is out of memory. Anything else is not the job's doing.
    async fn cause_of_death(&mut self) -> Result<End> {
        let (client, name) = (&self.name.docker.client, &self.name.text);
        let exit = timeout(TIME_TO_ANSWER, client.wait_container(name, None).next()).await.ok().flatten();
        let status = match exit.context("the line to a container has broken")? {
            Ok(exit) => exit.status_code,
            Err(DockerContainerWaitError { code, .. }) => code,
            Err(error) => return Err(error.into()),
        };
        if client.inspect_container(name, None).await?.state.and_then(|state| state.oom_killed) == Some(true)
        {
            let peak_memory_bytes = self.memory.as_u64();
            return Ok(End { stop: Stop::MemoryLimit, note: None, peak_memory_bytes });
        }
        ensure!(!KILLED.contains(&status), "the container was killed from outside");
        bail!("a container has ended with status {status}: {}", self.line.complaint())
    }

    /// Its outputs stay until it is dropped.
    pub async fn end(&mut self) {
        self.state = State::default();
        if let Err(error) = self.name.remove().await {
            tracing::warn!("a container is left to be removed later: {error:#}");
        }
    }

    pub async fn remove(mut self) {
        self.end().await;
        // Removing thousands of links takes a while.
        let _ = tokio::task::spawn_blocking(|| drop(self)).await;
    }
}

async fn ping(line: &mut Line, patience: Duration) -> Option<State> {
    line.orders.send(Order::Ping);
    match timeout(patience, line.report()).await.ok()?? {
        Report::Ready(state) => Some(state),
        _ => None,
    }
}
