//! Runs a trusted step that needs no queue and no storage.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bytesize::ByteSize;
use proofhouse_core::step::{Limits, StepSpec};
use tokio_util::sync::CancellationToken;

use crate::Printer;
use crate::confinement::Confinement;
use crate::container::Container;
use crate::protocol::{Job, Stop};
use crate::{Docker, Home, LocalImage};

const BRIEF: Limits = Limits { time: Duration::from_mins(10), memory: ByteSize::gib(2) };

impl Docker {
    /// As [`Docker::run_alone`], for a step that takes little time and memory.
    pub async fn run_briefly(
        &self,
        home: &Home,
        image: &LocalImage,
        spec: &StepSpec,
    ) -> Result<Result<Vec<u8>>> {
        self.run_alone(home, image, spec, BRIEF, &CancellationToken::new()).await
    }

    /// The one output of a step whose inputs are all texts. The outer error is the sandbox's, and the inner one the step's.
    pub async fn run_alone(
        &self,
        home: &Home,
        image: &LocalImage,
        spec: &StepSpec,
        limits: Limits,
        stop: &CancellationToken,
    ) -> Result<Result<Vec<u8>>> {
        let output = spec.outputs.keys().next().context("the step has no output")?;
        let confinement = Confinement { docker: self, home, image, memory: limits.memory, is_shared: false };
        let mut container = Container::start(confinement).await?;
        let exit = async {
            container.scratch.add_own(spec)?;
            container.carry_out(Job::of(spec, limits), &Printer::default(), stop).await
        };
        let exit = exit.await;
        container.end().await;
        let exit = exit?;
        Ok(match exit.stop {
            Stop::Exited(0) => Ok(std::fs::read(container.scratch.outputs().join(output))?),
            Stop::Exited(_) => Err(anyhow!(
                "{:.2000}",
                Vec::from_iter(String::from_utf8_lossy(&exit.log).split_whitespace()).join(" ")
            )),
            Stop::Cancelled => Err(anyhow!("it was interrupted")),
            _ => Err(anyhow!("it reached a limit")),
        })
    }
}
