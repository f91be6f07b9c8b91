//! What a container may see and do.

use std::path::Path;

use anyhow::Result;
use bollard::models::{
    ContainerCreateBody, HealthConfig, HostConfig, HostConfigLogConfig, Mount, MountType, ResourcesUlimits,
};
use bytesize::ByteSize;
use proofhouse_core::step::{INPUT_ROOT, MAX_DISK, OUTPUT_ROOT};

use crate::docker::OWNER_LABEL;
use crate::program::{PROGRAM, PROGRAM_ROOT};
use crate::scratch::Scratch;
use crate::{Docker, Home, LocalImage};

/// A user and group that own nothing, in the image or on the host.
const USER: &str = "61234:61234";
const MAX_PROCESSES: i64 = 512;
const MAX_OPEN_FILES: u64 = 8192;
const STACK: ByteSize = ByteSize::gib(1);

#[derive(Clone, Copy)]
pub(crate) struct Confinement<'a> {
    pub docker: &'a Docker,
    pub home: &'a Home,
    pub image: &'a LocalImage,
    pub memory: ByteSize,
    /// Whether it is to run more than one step.
    pub is_shared: bool,
}

impl Confinement<'_> {
    pub fn around(&self, scratch: &Scratch) -> Result<ContainerCreateBody> {
        let agent = [PROGRAM, "agent"].into_iter().chain(self.is_shared.then_some("--shared"));
        Ok(ContainerCreateBody {
            image: Some(self.image.engine_id.clone()),
            entrypoint: Some(agent.map(Into::into).collect()),
            cmd: Some(Vec::new()),
            env: Some(vec!["HOME=/tmp".into()]),
            // So the agent's input ends when its worker does, however that comes about.
            open_stdin: Some(true),
            stdin_once: Some(true),
            working_dir: Some(INPUT_ROOT.into()),
            user: Some(USER.into()),
            hostname: Some("step".into()),
            // On top of network mode `none`, this spares Docker almost half of its work.
            network_disabled: Some(true),
            healthcheck: Some(HealthConfig { test: Some(vec!["NONE".into()]), ..HealthConfig::default() }),
            labels: Some([(OWNER_LABEL.into(), self.home.owner().into())].into()),
            host_config: Some(self.on_the_host(scratch)?),
            ..ContainerCreateBody::default()
        })
    }

    fn on_the_host(&self, scratch: &Scratch) -> Result<HostConfig> {
        let ulimit = |(name, limit): (&str, u64)| ResourcesUlimits {
            name: Some(name.into()),
            soft: Some(limit as i64),
            hard: Some(limit as i64),
        };
        let ulimits = [
            ("stack", STACK.as_u64()),
            ("fsize", MAX_DISK.as_u64()),
            ("nofile", MAX_OPEN_FILES),
            ("core", 0),
            // Opening a file in `/dev/mqueue` would make a queue, which outlasts its step.
            ("msgqueue", 0),
        ];
        Ok(HostConfig {
            runtime: self.docker.runtime.clone(),
            init: Some(false),
            network_mode: Some("none".into()),
            ipc_mode: Some("none".into()),
            readonly_rootfs: Some(true),
            cap_drop: Some(vec!["ALL".into()]),
            security_opt: Some(vec!["no-new-privileges".into()]),
            mounts: Some(vec![
                self.bind(&self.home.program()?, PROGRAM_ROOT, true)?,
                self.bind(&scratch.inputs(), INPUT_ROOT, true)?,
                self.bind(&scratch.outputs(), OUTPUT_ROOT, false)?,
            ]),
            tmpfs: Some([("/tmp".into(), format!("exec,mode=1777,size={}", MAX_DISK.as_u64()))].into()),
            memory: Some(self.memory.as_u64() as i64),
            memory_swap: Some(self.memory.as_u64() as i64),
            pids_limit: Some(MAX_PROCESSES),
            ulimits: Some(ulimits.map(ulimit).into()),
            log_config: Some(HostConfigLogConfig { typ: Some("none".into()), config: None }),
            ..HostConfig::default()
        })
    }

    fn bind(&self, source: &Path, target: &str, read_only: bool) -> Result<Mount> {
        Ok(Mount {
            typ: Some(MountType::BIND),
            source: Some(self.docker.on_host(source)?.display().to_string()),
            target: Some(target.into()),
            read_only: Some(read_only),
            ..Mount::default()
        })
    }
}
