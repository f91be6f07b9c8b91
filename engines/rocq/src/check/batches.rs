//! Groups compiled files for the re-check, which spends most of a short run on loading libraries.

use std::collections::VecDeque;
use std::time::Duration;

use super::graph::FileIndex;

/// Files that took less than this to compile, together, wait for company.
const WORTH_A_STEP: Duration = Duration::from_secs(8);
/// Keeps the cost of finding one bad file small.
const MAX_FILES: usize = 400;

/// The compiled files that wait for a re-check, each with its compile time as a guide to its cost.
#[derive(Default)]
pub struct Backlog {
    files: VecDeque<(FileIndex, Duration)>,
    total: Duration,
}

impl Backlog {
    pub fn push(&mut self, file: FileIndex, cost: Duration) {
        self.files.push_back((file, cost));
        self.total += cost;
    }

    /// Up to `idle` batches that are each worth a step. More files are still to come.
    pub fn take_some(&mut self, slots: usize, idle: usize) -> Vec<Vec<FileIndex>> {
        let size = self.batch_size(slots);
        (0..idle).map_while(|_| (self.total >= size).then(|| self.take(size))).collect()
    }

    /// Everything that is left, in batches that spread over the slots.
    pub fn take_all(&mut self, slots: usize) -> Vec<Vec<FileIndex>> {
        let size = self.batch_size(slots);
        std::iter::from_fn(|| (!self.files.is_empty()).then(|| self.take(size))).collect()
    }

    fn batch_size(&self, slots: usize) -> Duration {
        WORTH_A_STEP.max(self.total / (2 * slots.max(1) as u32))
    }

    fn take(&mut self, size: Duration) -> Vec<FileIndex> {
        let (mut batch, mut cost) = (Vec::new(), Duration::ZERO);
        while cost < size
            && batch.len() < MAX_FILES
            && let Some((file, file_cost)) = self.files.pop_front()
        {
            batch.push(file);
            cost += file_cost;
        }
        self.total -= cost;
        batch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backlog(files: usize, seconds: u64) -> Backlog {
        let mut backlog = Backlog::default();
        (0..files).for_each(|file| backlog.push(file, Duration::from_secs(seconds)));
        backlog
    }

    #[test]
    fn batches_fill_idle_slots_only_and_only_when_worth_it() {
        assert!(backlog(7, 1).take_some(2, 2).is_empty());
        assert!(backlog(100, 1).take_some(2, 0).is_empty());
        assert_eq!(backlog(3, 60).take_some(8, 2), [[0], [1]]);
    }

    #[test]
    fn at_the_end_every_file_is_in_exactly_one_batch() {
        for (files, seconds, batches) in [(3, 1, 1), (100, 1, 4), (1000, 0, 3)] {
            let taken = backlog(files, seconds).take_all(2);
            assert_eq!(taken.len(), batches);
            assert_eq!(taken.concat(), Vec::from_iter(0..files));
        }
    }
}
