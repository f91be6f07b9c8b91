//! How long a check still has to go.

use std::time::Duration;

use proofhouse_core::step::Finished;

use super::graph::{File, Graph};

/// What judging and the last re-checks take.
const ENDING: Duration = Duration::from_secs(2);
/// Keeps the first few files from swaying the correction.
const PRIOR: Duration = Duration::from_secs(5);

pub struct Forecast {
    /// The estimates of the files that are not compiled yet.
    work_left: Duration,
    /// Of the files that have run: their estimates, and their real times.
    estimated: Duration,
    measured: Duration,
}

impl Forecast {
    pub fn new(graph: &Graph) -> Self {
        Self {
            work_left: graph.files.iter().map(|file| file.estimate).sum(),
            estimated: PRIOR,
            measured: PRIOR,
        }
    }

    pub fn compiled(&mut self, file: &File, step: &Finished) {
        self.work_left -= file.estimate;
        if !step.cached {
            self.estimated += file.estimate;
            self.measured += step.outcome.usage.duration();
        }
    }

    /// `compiling` are the files whose steps are queued or running.
    pub fn remaining<'a>(&self, compiling: impl Iterator<Item = &'a File>, slots: usize) -> Duration {
        let Some(chain) = compiling.map(|file| file.remaining).max() else { return ENDING };
        chain
            .max(self.work_left / slots.max(1) as u32)
            .mul_f64(self.measured.div_duration_f64(self.estimated))
            + ENDING
    }
}
