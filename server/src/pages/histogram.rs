//! How many took how long, on a scale of 1, 2 and 5.

/// The upper bounds, in seconds. There is one more bar for the rest.
const BOUNDS: [f64; 15] =
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0];

pub struct Bar {
    pub label: String,
    pub count: usize,
}

/// From the first bar that has any to the last.
pub fn histogram(seconds: &[f64]) -> Vec<Bar> {
    let mut counts = [0; BOUNDS.len() + 1];
    seconds.iter().for_each(|time| counts[BOUNDS.partition_point(|bound| bound < time)] += 1);
    let label = |place: usize| match BOUNDS.get(place) {
        Some(bound) => format!("up to {bound}s"),
        None => format!("over {}s", BOUNDS[place - 1]),
    };
    let end = counts.iter().rposition(|count| *count > 0).map_or(0, |last| last + 1);
    let bars = (0..end).map(|place| Bar { label: label(place), count: counts[place] });
    bars.skip_while(|bar| bar.count == 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_empty_bars_between_others_are_kept() {
        let bars = |seconds| {
            Vec::from_iter(histogram(seconds).iter().map(|bar| format!("{} {}", bar.count, bar.label)))
        };
        assert_eq!(bars(&[0.03, 0.05, 0.15]), ["2 up to 0.05s", "0 up to 0.1s", "1 up to 0.2s"]);
        assert_eq!(bars(&[9000.0]), ["1 over 500s"]);
        assert!(bars(&[]).is_empty());
    }
}
