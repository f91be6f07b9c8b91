//! One container, from creation to removal.

use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use bollard::container::LogOutput;
use bollard::errors::Error::DockerContainerWaitError;
use bollard::models::{
    ContainerCreateBody, HealthConfig, HostConfig, HostConfigLogConfig, Mount, MountType, ResourcesUlimits,
};
use bollard::query_parameters::{
    AttachContainerOptionsBuilder, CreateContainerOptionsBuilder, KillContainerOptionsBuilder,
};
use bytesize::ByteSize;
use futures::{Stream, StreamExt, TryStreamExt};
use proofhouse_core::step::{INPUT_ROOT, Limits, MAX_DISK, MAX_LOG, OUTPUT_ROOT, StepSpec};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::Printer;
use crate::docker::OWNER_LABEL;
use crate::home::{MEMORY_NOTE, Scratch};
use crate::supervisor::Supervisor;
use crate::{Docker, Home, LocalImage};

/// A user and group that own nothing, in the image or on the host.
const USER: &str = "61234:61234";
const MAX_PROCESSES: i64 = 512;
const MAX_OPEN_FILES: u64 = 8192;
const STACK: ByteSize = ByteSize::gib(1);
/// How long a step that is out of time has to say where it was.
const LAST_WORDS: Duration = Duration::from_secs(3);
/// The statuses after SIGKILL and SIGTERM.
const KILLED: [i64; 2] = [128 + 9, 128 + 15];

pub(crate) struct Container<'a> {
    pub home: &'a Home,
    pub image: &'a LocalImage,
    pub spec: &'a StepSpec,
    pub scratch: &'a Scratch,
    pub limits: Limits,
}

pub(crate) enum Stop {
    Exited(i64),
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Cancelled,
}

pub(crate) struct Exit {
    pub stop: Stop,
    pub log: Vec<u8>,
    pub duration: Duration,
    pub peak_memory: ByteSize,
}

impl Docker {
    /// The container is gone when this returns. To end it early, cancel `stop`: do not drop the future.
    pub(crate) async fn run(
        &self,
        container: &Container<'_>,
        printer: Printer,
        stop: &CancellationToken,
    ) -> Result<Exit> {
        let Container { home, image, spec, scratch, limits } = *container;
        // With a name of our own, a container can be removed even if the answer to its creation is lost.
        let name = format!("proofhouse-{}", Uuid::new_v4().simple());
        let Supervisor { script, words } = Supervisor::of(&spec.commands);
        let body = ContainerCreateBody {
            image: Some(image.engine_id.clone()),
            entrypoint: Some(vec!["/bin/sh".into(), "-c".into(), script, "step".into()]),
            cmd: Some(words),
            env: Some(
                spec.environment
                    .iter()
                    .map(|(name, value)| format!("{name}={value}"))
                    .chain(["HOME=/tmp".into()])
                    .collect(),
            ),
            working_dir: Some(INPUT_ROOT.into()),
            user: Some(USER.into()),
            hostname: Some("step".into()),
            // On top of network mode `none`, this spares Docker almost half of its work.
            network_disabled: Some(true),
            healthcheck: Some(HealthConfig { test: Some(vec!["NONE".into()]), ..HealthConfig::default() }),
            labels: Some([(OWNER_LABEL.into(), home.owner().into())].into()),
            host_config: Some(self.confinement(scratch, limits)?),
            ..ContainerCreateBody::default()
        };
        let mut log = Vec::new();
        let started = Instant::now();
        let ended = async {
            let created = self
                .client
                .create_container(Some(CreateContainerOptionsBuilder::new().name(&name).build()), body)
                .await?;
            // An image for another processor runs under emulation, with the same limits.
            let warnings = Vec::from_iter(
                created.warnings.into_iter().filter(|text| !text.contains("image's platform")),
            );
            ensure!(warnings.is_empty(), "Docker would not apply every limit: {}", warnings.join("; "));
            stop.run_until_cancelled(self.watch(&name, container, &mut log, &printer))
                .await
                .unwrap_or(Ok(Stop::Cancelled))
        };
        let ended = ended.await;
        let duration = started.elapsed();
        if let Err(error) = self.remove_container(&name).await {
            tracing::warn!("a container is left to be removed later: {error:#}");
            self.leftovers.lock().await.push(name);
            // It could still be writing its outputs.
            ensure!(matches!(ended, Ok(Stop::Exited(_))), error);
        }
        Ok(Exit { stop: ended?, log, duration, peak_memory: MemoryNote::of(scratch).peak.min(limits.memory) })
    }

    async fn watch(
        &self,
        name: &str,
        container: &Container<'_>,
        log: &mut Vec<u8>,
        printer: &Printer,
    ) -> Result<Stop> {
        let attach = AttachContainerOptionsBuilder::new().stdout(true).stderr(true).stream(true).build();
        let mut output = self.client.attach_container(name, Some(attach)).await?.output;
        self.client.start_container(name, None).await?;
        let run = async {
            if !drain(&mut output, log, printer).await? {
                return Ok(Stop::OutputLimit);
            }
            self.wait(name, container.scratch).await
        };
        if let Ok(stop) = timeout(container.limits.time, run).await {
            return stop;
        }
        // This fails if the container has just ended by itself, which changes nothing.
        let _ = self
            .client
            .kill_container(name, Some(KillContainerOptionsBuilder::new().signal("TERM").build()))
            .await;
        let _ = timeout(LAST_WORDS, drain(&mut output, log, printer)).await;
        Ok(Stop::TimeLimit)
    }

    async fn wait(&self, name: &str, scratch: &Scratch) -> Result<Stop> {
        let status = match self
            .client
            .wait_container(name, None)
            .next()
            .await
            .context("Docker gave no exit status")?
        {
            Ok(exit) => exit.status_code,
            Err(DockerContainerWaitError { code, .. }) => code,
            Err(error) => return Err(error.into()),
        };
        if status != 0 {
            // Docker can miss the event, and the container cannot count the end of its own first process.
            if MemoryNote::of(scratch).kills > 0 {
                return Ok(Stop::MemoryLimit);
            }
            let state = self.client.inspect_container(name, None).await?.state;
            if state.and_then(|state| state.oom_killed) == Some(true) {
                return Ok(Stop::MemoryLimit);
            }
            if KILLED.contains(&status) {
                bail!("the container was killed from outside");
            }
        }
        Ok(Stop::Exited(status))
    }

    fn confinement(&self, scratch: &Scratch, limits: Limits) -> Result<HostConfig> {
        let bind = |source: PathBuf, target: &str, read_only| Mount {
            typ: Some(MountType::BIND),
            source: Some(source.display().to_string()),
            target: Some(target.into()),
            read_only: Some(read_only),
            ..Mount::default()
        };
        let ulimit = |(name, limit): (&str, u64)| ResourcesUlimits {
            name: Some(name.into()),
            soft: Some(limit as i64),
            hard: Some(limit as i64),
        };
        // The worker keeps the time. This only ends a container whose worker has died.
        let cpu_seconds = (limits.time.as_secs() + 60) * self.cores as u64;
        let ulimits = [
            ("stack", STACK.as_u64()),
            ("fsize", MAX_DISK.as_u64()),
            ("nofile", MAX_OPEN_FILES),
            ("core", 0),
            ("cpu", cpu_seconds),
        ];
        Ok(HostConfig {
            runtime: self.runtime.clone(),
            network_mode: Some("none".into()),
            ipc_mode: Some("none".into()),
            readonly_rootfs: Some(true),
            cap_drop: Some(vec!["ALL".into()]),
            security_opt: Some(vec!["no-new-privileges".into()]),
            mounts: Some(vec![
                bind(self.on_host(&scratch.inputs())?, INPUT_ROOT, true),
                bind(self.on_host(&scratch.outputs())?, OUTPUT_ROOT, false),
            ]),
            tmpfs: Some([("/tmp".into(), format!("exec,mode=1777,size={}", MAX_DISK.as_u64()))].into()),
            memory: Some(limits.memory.as_u64() as i64),
            memory_swap: Some(limits.memory.as_u64() as i64),
            pids_limit: Some(MAX_PROCESSES),
            ulimits: Some(ulimits.map(ulimit).into()),
            log_config: Some(HostConfigLogConfig { typ: Some("none".into()), config: None }),
            ..HostConfig::default()
        })
    }
}

/// Reads a container's output to its end. Returns `false` if it stopped at the limit instead.
async fn drain(
    output: &mut (impl Stream<Item = Result<LogOutput, bollard::errors::Error>> + Unpin),
    log: &mut Vec<u8>,
    printer: &Printer,
) -> Result<bool> {
    let limit = MAX_LOG.as_u64() as usize;
    while let Some(frame) = output.try_next().await? {
        let mut bytes = frame.into_bytes();
        let excess = bytes.split_off(bytes.len().min(limit - log.len()));
        log.extend(&bytes);
        printer.print(bytes);
        if !excess.is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What the container's cgroup has counted. The step could have forged it, which gains it no more than using the memory would.
#[derive(Debug, Default, PartialEq)]
struct MemoryNote {
    peak: ByteSize,
    /// Processes that were killed for want of memory.
    kills: u64,
}

impl MemoryNote {
    fn of(scratch: &Scratch) -> Self {
        let file = std::fs::File::open(scratch.outputs().join(MEMORY_NOTE));
        Self::parse(&file.and_then(|file| std::io::read_to_string(file.take(1024))).unwrap_or_default())
    }

    fn parse(text: &str) -> Self {
        let after = |label: &str| {
            text.lines().find_map(|line| line.strip_prefix(label)?.parse().ok()).unwrap_or_default()
        };
        Self { peak: ByteSize(after("")), kills: after("oom_kill ") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kill_is_counted_under_either_version_of_cgroups() {
        let cases = [
            ("4096\nlow 0\nhigh 0\nmax 9\noom 1\noom_kill 2\noom_group_kill 0\n", 4096, 2),
            ("low 0\noom 1\noom_kill 1\n", 0, 1),
            ("8192\noom_kill_disable 0\nunder_oom 0\noom_kill 0\n", 8192, 0),
        ];
        for (text, peak, kills) in cases {
            assert_eq!(MemoryNote::parse(text), MemoryNote { peak: ByteSize(peak), kills });
        }
    }
}
