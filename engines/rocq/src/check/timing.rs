//! Works out where a submission's time went.

use std::cmp::Reverse;

use proofhouse_core::step::{Finished, StepKind};
use proofhouse_core::{StepTime, Timing};

const SLOWEST_FILES: usize = 10;

/// A finished step, as later steps refer to it. The default comes before every step.
#[derive(Clone, Copy, Default)]
pub struct Mark(Option<usize>);

struct Entry {
    step: StepTime,
    previous: Mark,
    /// The length of the longest chain that ends with this step.
    chain_ms: u64,
}

#[derive(Default)]
pub struct Clock {
    ran: Vec<Entry>,
    files_cached: u32,
}

impl Clock {
    /// Records a step that could not start before the steps in `after`.
    pub fn record(
        &mut self,
        kind: StepKind,
        subject: &str,
        step: &Finished,
        after: impl Iterator<Item = Mark>,
    ) -> Mark {
        let previous = after.max_by_key(|mark| self.chain_ms(*mark)).unwrap_or_default();
        if step.cached {
            self.files_cached += u32::from(kind == StepKind::Compile);
            return previous;
        }
        let usage = step.outcome.usage;
        let step = StepTime {
            kind,
            subject: subject.into(),
            duration_ms: usage.duration_ms,
            peak_memory_bytes: usage.peak_memory_bytes,
        };
        self.ran.push(Entry { step, previous, chain_ms: self.chain_ms(previous) + usage.duration_ms });
        Mark(Some(self.ran.len() - 1))
    }

    fn chain_ms(&self, mark: Mark) -> u64 {
        mark.0.map_or(0, |index| self.ran[index].chain_ms)
    }

    pub fn timing(&self) -> Timing {
        let of_kind = |kind| self.ran.iter().map(|entry| &entry.step).filter(move |step| step.kind == kind);
        let total = |kind| of_kind(kind).map(|step| step.duration_ms).sum();
        let last = self.ran.iter().max_by_key(|entry| entry.chain_ms);
        let chain = std::iter::successors(last, |entry| entry.previous.0.map(|index| &self.ran[index]));
        let mut critical_path: Vec<_> = chain.map(|entry| entry.step.clone()).collect();
        critical_path.reverse();
        let mut files: Vec<_> = of_kind(StepKind::Compile).collect();
        files.sort_by_key(|step| Reverse(step.duration_ms));
        Timing {
            critical_path,
            slowest_files: files.iter().copied().take(SLOWEST_FILES).cloned().collect(),
            peak_memory_bytes: self.ran.iter().map(|entry| entry.step.peak_memory_bytes).max().unwrap_or(0),
            compile_ms: total(StepKind::Compile),
            recheck_ms: total(StepKind::Recheck),
            judge_ms: total(StepKind::Judge),
            files_compiled: files.len() as u32,
            files_cached: self.files_cached,
        }
    }
}

#[cfg(test)]
mod tests {
    use proofhouse_core::Digest;
    use proofhouse_core::step::{Outcome, StepKey, Usage};

    use super::*;

    #[test]
    fn the_critical_path_is_the_longest_chain_of_steps_that_ran() {
        let mut clock = Clock::default();
        let mut compile = |subject, duration_ms, cached, after: &[Mark]| {
            let outcome = Outcome {
                usage: Usage { duration_ms, peak_memory_bytes: duration_ms },
                ..Outcome::broken("")
            };
            let step = Finished { key: StepKey(Digest::of(subject)), outcome, cached };
            clock.record(StepKind::Compile, subject, &step, after.iter().copied())
        };
        let first = compile("first", 5, false, &[]);
        let cached = compile("cached", 900, true, &[first]);
        let beside = compile("beside", 4, false, &[]);
        compile("alone", 7, false, &[]);
        compile("last", 3, false, &[beside, cached]);

        let timing = clock.timing();
        assert_eq!(Vec::from_iter(timing.critical_path.iter().map(|step| &*step.subject)), ["first", "last"]);
        assert_eq!(timing.slowest_files[0].subject, "alone");
        assert_eq!((timing.compile_ms, timing.peak_memory_bytes, timing.files_cached), (19, 7, 1));
    }
}
