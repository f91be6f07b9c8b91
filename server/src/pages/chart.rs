//! The number of proved statements over time, as an SVG path in a box of 1000 by 100.

use chrono::{DateTime, TimeDelta, Utc};

const WIDTH: i32 = 1000;

pub struct Chart {
    pub line: String,
    pub from: DateTime<Utc>,
    pub top: usize,
}

impl Chart {
    /// `times` are in order. `None` if there are none.
    pub fn of(times: &[DateTime<Utc>], now: DateTime<Utc>) -> Option<Self> {
        let first = *times.first()?;
        // A lead-in shows the first rise.
        let from = first - ((now - first) / 10).max(TimeDelta::minutes(1));
        let (mut line, mut shown) = ("M0 100".to_owned(), 0);
        for x in 1..=WIDTH {
            let count = if x == WIDTH {
                times.len()
            } else {
                times.partition_point(|time| *time <= from + (now - from) / WIDTH * x)
            };
            if count > shown {
                line += &format!("H{x}V{:.1}", 100.0 - 100.0 * count as f64 / times.len() as f64);
                shown = count;
            }
        }
        Some(Self { line: line + &format!("H{WIDTH}"), from, top: times.len() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_rises_where_each_proof_came() {
        let day = |number| DateTime::UNIX_EPOCH + TimeDelta::days(number);
        assert_eq!(
            Chart::of(&[day(1), day(6), day(6), day(11)], day(11)).unwrap().line,
            "M0 100H91V75.0H546V25.0H1000V0.0H1000"
        );
        assert!(Chart::of(&[], day(0)).is_none());
    }
}
