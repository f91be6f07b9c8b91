//! Counts requests by the minute: in Redis for the whole service, and in each process for when Redis is away.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use proofhouse_queue::Live;
use redis::aio::ConnectionManager;

const WINDOW: Duration = Duration::from_mins(1);
/// Redis is left alone for this long after a failure, so that requests do not each wait for it.
const REST: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
struct Window {
    count: u64,
    ends: Instant,
}

pub struct Rates {
    redis: Option<ConnectionManager>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    windows: HashMap<String, Window>,
    tidied: Option<Instant>,
    redis_failed: Option<Instant>,
}

impl Rates {
    pub fn new(live: &Live) -> Self {
        Self { redis: live.redis(), state: Mutex::default() }
    }

    /// Counts one more under `name`. If that is past `limit`, returns how long the minute still lasts.
    pub async fn count(&self, name: &str, limit: u32) -> Option<Duration> {
        let windows = [Some(self.count_here(name, Instant::now())), self.count_in_redis(name).await];
        let full = windows.into_iter().flatten().filter(|window| window.count > limit.into());
        full.map(|window| window.ends.saturating_duration_since(Instant::now())).max()
    }

    fn count_here(&self, name: &str, now: Instant) -> Window {
        let (mut state, new) = (self.state(), Window { count: 0, ends: now + WINDOW });
        // Each address has a window of its own, so those that have ended must not pile up.
        if state.tidied.is_none_or(|tidied| tidied + WINDOW <= now) {
            state.windows.retain(|_, window| window.ends > now);
            state.tidied = Some(now);
        }
        let window = state.windows.entry(name.into()).or_insert(new);
        if window.ends <= now {
            *window = new;
        }
        window.count += 1;
        *window
    }

    async fn count_in_redis(&self, name: &str) -> Option<Window> {
        let is_resting = self.state().redis_failed.is_some_and(|failed| failed.elapsed() < REST);
        let mut redis = self.redis.clone().filter(|_| !is_resting)?;
        let (key, mut count) = (format!("proofhouse:rate:{name}"), redis::pipe());
        count
            .atomic()
            .cmd("SET")
            .arg((&key, 0, "NX", "EX", WINDOW.as_secs()))
            .ignore()
            .incr(&key, 1)
            .pttl(&key);
        match count.query_async(&mut redis).await {
            Ok((count, left)) => Some(Window { count, ends: Instant::now() + Duration::from_millis(left) }),
            Err(error) => {
                tracing::warn!("rate limits hold for each server alone until Redis answers: {error}");
                self.state().redis_failed = Some(Instant::now());
                None
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_starts_again_after_its_minute() {
        let (rates, start) = (Rates::new(&Live::open(None).unwrap()), Instant::now());
        let count = |name, seconds| rates.count_here(name, start + Duration::from_secs(seconds)).count;
        assert_eq!(
            [count("a", 0), count("b", 30), count("a", 59), count("a", 60), count("b", 60)],
            [1, 1, 2, 1, 2]
        );
    }
}
