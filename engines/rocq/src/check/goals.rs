//! The step that shows the goals at an error, where no warm compiler has. No verdict rests on it.

use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{Finished, Step, StepKind, StepSpec, Steps};

use crate::specs::GOALS;

const MAX_GOALS: ByteSize = ByteSize::kb(20);

/// It goes ahead of all else, since a verdict waits only for it.
pub fn step(spec: StepSpec, path: &str) -> Step {
    Step { remaining: Duration::from_hours(24), ..Step::new(StepKind::Goals, path, spec) }
}

pub async fn found(steps: &impl Steps, step: &Finished) -> Result<Option<String>> {
    let Some(goals) = step.outcome.output(GOALS) else { return Ok(None) };
    let goals = steps.read_start(goals, MAX_GOALS).await?;
    Ok(tidied(&String::from_utf8_lossy(&goals)))
}

/// `None` if there are none.
pub fn tidied(printed: &str) -> Option<String> {
    let goals = Vec::from_iter(printed.trim().lines().map(str::trim_end)).join("\n");
    Some(goals.replace('\0', "")).filter(|goals| !goals.is_empty())
}
