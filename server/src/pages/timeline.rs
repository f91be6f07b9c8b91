//! Lays a submission's steps out in time, one lane for each slot of each worker.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use proofhouse_core::Submission;
use proofhouse_queue::StepRecord;

use super::format;

pub struct Timeline {
    pub lanes: Vec<Lane>,
    pub length: String,
}

pub struct Lane {
    pub worker: String,
    pub bars: Vec<Bar>,
    free_from: DateTime<Utc>,
}

pub struct Bar {
    /// Both are percentages of the whole.
    pub start: String,
    pub width: String,
    pub class: String,
    pub title: String,
}

impl Timeline {
    /// `steps` are in the order in which they started. `None` if none has.
    pub fn of(submission: &Submission, steps: &[StepRecord], now: DateTime<Utc>) -> Option<Self> {
        let span = |step: &StepRecord| {
            let end = step.finished_at.unwrap_or(submission.finished_at.unwrap_or(now));
            Some((step.started_at.filter(|_| step.state != "queued")?, end))
        };
        let (from, to) = (
            steps.iter().filter_map(span).min()?.0,
            steps.iter().filter_map(span).map(|(_, end)| end).max()?,
        );
        let share =
            |time: chrono::TimeDelta| 100.0 * time.as_seconds_f64() / (to - from).as_seconds_f64().max(0.001);
        let critical = submission.timing.iter().flat_map(|timing| &timing.critical_path);
        let critical: HashSet<_> = critical.map(|step| (step.kind.to_string(), &step.subject)).collect();

        let mut lanes: Vec<Lane> = Vec::new();
        for (step, (start, end)) in steps.iter().filter_map(|step| Some((step, span(step)?))) {
            let worker = step.worker.clone().unwrap_or_default();
            let free = lanes.iter().position(|lane| lane.worker == worker && lane.free_from <= start);
            let lane = free.unwrap_or(lanes.len());
            lanes.extend(free.is_none().then(|| Lane { worker, bars: Vec::new(), free_from: start }));
            let mark =
                if critical.contains(&(step.kind.to_string(), &step.subject)) { " critical" } else { "" };
            lanes[lane].free_from = end;
            lanes[lane].bars.push(Bar {
                start: format!("{:.3}%", share(start - from)),
                width: format!("{:.3}%", share(end - start).max(0.05)),
                class: format!("{} {}{mark}", step.kind, step.state),
                title: format!(
                    "{} {}: {}, {}",
                    step.kind,
                    step.subject,
                    step.state,
                    format::span(start, Some(end))
                ),
            });
        }
        lanes.sort_by(|a, b| a.worker.cmp(&b.worker));
        Some(Self { lanes, length: format::span(from, Some(to)) })
    }
}
