//! What the results come to.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use anyhow::{Result, ensure};
use proofhouse_core::{Digest, Reason, Verdict};
use serde::Serialize;

use super::input::Entry;

#[derive(Default, Serialize)]
pub struct Summary {
    attempts: usize,
    accepted: usize,
    /// Those with the verdict `error` or `cancelled`. They count as failures.
    pub not_judged: usize,
    reasons: BTreeMap<String, usize>,
    problems: usize,
    solved: usize,
    pass_at: BTreeMap<usize, f64>,
}

/// The values of k to show. No k can be more than some problem's attempts.
pub fn sizes(entries: &[Entry], asked: &[usize]) -> Result<Vec<usize>> {
    let mut counts: HashMap<Digest, usize> = HashMap::new();
    entries.iter().for_each(|entry| *counts.entry(entry.problem).or_default() += 1);
    let fewest = counts.into_values().min().unwrap_or(0);
    let is_possible = asked.iter().all(|k| (1..=fewest).contains(k));
    ensure!(
        is_possible,
        "--pass-at must be between 1 and {fewest}, since some problem has only that many attempts"
    );
    Ok(if asked.is_empty() { vec![1, fewest] } else { asked.into() })
}

/// The chance that `k` of a problem's attempts, drawn at random, have an accepted one among them.
fn pass_at(k: usize, attempts: usize, accepted: usize) -> f64 {
    let fails = |drawn| (attempts - accepted).saturating_sub(drawn) as f64 / (attempts - drawn) as f64;
    1.0 - (0..k).map(fails).product::<f64>()
}

impl Summary {
    pub fn of(
        entries: &[Entry],
        verdicts: &HashMap<usize, (Verdict, Option<Reason>)>,
        sizes: &[usize],
    ) -> Self {
        let (mut summary, mut problems) = (Self::default(), BTreeMap::<Digest, (usize, usize)>::new());
        for entry in entries {
            let (attempts, accepted) = problems.entry(entry.problem).or_default();
            *attempts += 1;
            match verdicts.get(&entry.line) {
                Some((Verdict::Accepted, _)) => *accepted += 1,
                Some((_, Some(reason))) => *summary.reasons.entry(reason.to_string()).or_default() += 1,
                _ => summary.not_judged += 1,
            }
        }
        let mean = |k| {
            problems.values().map(|(all, good)| pass_at(k, *all, *good)).sum::<f64>() / problems.len() as f64
        };
        Self {
            attempts: entries.len(),
            accepted: problems.values().map(|(_, accepted)| accepted).sum(),
            problems: problems.len(),
            solved: problems.values().filter(|(_, accepted)| *accepted > 0).count(),
            pass_at: sizes.iter().map(|k| (*k, mean(*k))).collect(),
            ..summary
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} of {} attempts accepted", self.accepted, self.attempts)?;
        self.reasons.iter().try_for_each(|(reason, count)| writeln!(f, "  {count} {reason}"))?;
        if self.not_judged > 0 {
            writeln!(f, "  {} not judged, which the next run tries again", self.not_judged)?;
        }
        write!(f, "{} of {} problems solved", self.solved, self.problems)?;
        self.pass_at.iter().try_for_each(|(k, rate)| write!(f, "\npass@{k} {rate:.4}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pass_at_k_is_one_less_the_share_of_draws_that_all_fail() {
        let cases = [
            ((1, 4, 1), 0.25),
            ((2, 4, 1), 0.5),
            ((2, 5, 2), 0.7),
            ((4, 4, 1), 1.0),
            ((3, 4, 2), 1.0),
            ((4, 4, 0), 0.0),
        ];
        for ((k, attempts, accepted), expected) in cases {
            assert!((pass_at(k, attempts, accepted) - expected).abs() < 1e-12, "{k} {attempts} {accepted}");
        }
    }
}
