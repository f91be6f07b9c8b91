//! Wall time, with the CPU time that the whole machine has spent meanwhile: Docker's and Postgres's count too.

use std::fmt;
use std::time::{Duration, Instant};

use crate::{Target, median, row};

/// The unit of `/proc/stat`.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
}

fn busy() -> Duration {
    let counters = std::fs::read_to_string("/proc/stat").unwrap();
    let ticks =
        Vec::from_iter(counters.split_whitespace().skip(1).take(7).map(|it| it.parse::<u32>().unwrap()));
    let [user, nice, system, _idle, _waiting, interrupts, soft_interrupts] = ticks[..] else {
        unreachable!()
    };
    TICK * (user + nice + system + interrupts + soft_interrupts)
}

/// With that of its children, whether or not they have ended.
pub fn cpu_time_of(process: u32) -> Duration {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
    let own =
        read("stat").split(' ').skip(13).take(4).map(|ticks| TICK * ticks.parse().unwrap()).sum::<Duration>();
    own + read(&format!("task/{process}/children"))
        .split_whitespace()
        .map(|child| cpu_time_of(child.parse().unwrap()))
        .sum::<Duration>()
}

impl Cost {
    pub async fn of<T>(work: impl Future<Output = T>) -> (Self, T) {
        let (before, started) = (busy(), Instant::now());
        let result = work.await;
        (Self { wall: started.elapsed(), cpu: busy() - before }, result)
    }

    pub fn median(costs: &[Self]) -> Self {
        let of = |part: fn(&Self) -> Duration| median(costs.iter().map(part).collect());
        Self { wall: of(|cost| cost.wall), cpu: of(|cost| cost.cpu) }
    }

    pub fn times_as_long(self, measure: &str, baseline: Self, target: Target) {
        let ratio = self.wall.div_duration_f64(baseline.wall);
        row(&format!("{measure}: times as long"), &self.to_string(), &baseline.to_string(), ratio, target);
    }

    pub fn times_sooner(self, measure: &str, baseline: Self, target: Target) {
        let ratio = baseline.wall.div_duration_f64(self.wall);
        row(&format!("{measure}: times sooner"), &self.to_string(), &baseline.to_string(), ratio, target);
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2}s ({:.2} CPU-s)", self.wall.as_secs_f64(), self.cpu.as_secs_f64())
    }
}
