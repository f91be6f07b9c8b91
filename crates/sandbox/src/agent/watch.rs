//! Holds a job to its limits.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use proofhouse_core::step::Limits;
use rustix::process::{Pid, Signal};

use super::processes;
use super::residents::Residents;
use super::wire::Event;
use crate::protocol::{End, LAST_WORDS, Order, Stop};

const TICK: Duration = Duration::from_millis(20);
/// A job that is not over by then has stopped its warm process, or forks faster than it is killed.
const TIME_TO_DIE: Duration = Duration::from_secs(3);

pub struct Watch<'a> {
    pub events: &'a Receiver<Event>,
    pub notify: &'a Sender<Event>,
    pub residents: &'a mut Residents,
    /// The warm process that the job forks from.
    pub in_use: Option<Pid>,
    pub limits: Limits,
    /// The container's own limit on memory then leaves room for the warm processes, so the job's is kept here.
    pub is_shared: bool,
}

impl Watch<'_> {
    /// `work` is to start no process once it is told that it is halted. If it ends within its limits, the stop is `Exited(0)`.
    pub fn over<T: Send>(mut self, work: impl FnOnce(&AtomicBool) -> T + Send) -> (T, End) {
        let (is_halted, notify) = (&AtomicBool::new(false), self.notify);
        thread::scope(|scope| {
            let working = scope.spawn(move || {
                let result = work(is_halted);
                let _ = notify.send(Event::Done);
                result
            });
            let mut peak_memory_bytes = self.in_use.map_or(0, processes::memory_of);
            let stop = self.until_a_stop(&mut peak_memory_bytes);
            if stop != Stop::Exited(0) {
                is_halted.store(true, Ordering::SeqCst);
                self.halt(stop);
            }
            (working.join().expect("the work does not panic"), End { stop, note: None, peak_memory_bytes })
        })
    }

    fn processes(&self) -> Vec<Pid> {
        let spared = Vec::from_iter(self.residents.ids().into_iter().chain(self.in_use));
        processes::all_but(&spared).unwrap_or_default()
    }

    /// What the next tick brings, if anything.
    fn news(&mut self) -> Option<Stop> {
        match self.events.recv_timeout(TICK).ok()? {
            Event::Done => return Some(Stop::Exited(0)),
            Event::Flooded => return Some(Stop::OutputLimit),
            Event::Order(Order::Cancel) => return Some(Stop::Cancelled),
            Event::Order(Order::Forget(key)) => self.residents.forget(key),
            Event::Order(Order::Ping | Order::Start(_)) => {}
        }
        None
    }

    fn until_a_stop(&mut self, peak: &mut u64) -> Stop {
        let started = Instant::now();
        loop {
            if let Some(stop) = self.news() {
                return stop;
            }
            let processes = self.processes();
            processes::reap_orphans(&processes);
            let used =
                processes::scratch_bytes() + processes.into_iter().map(processes::memory_of).sum::<u64>();
            *peak = used.max(*peak);
            if self.is_shared && used > self.limits.memory.as_u64() {
                return Stop::MemoryLimit;
            }
            if started.elapsed() > self.limits.time {
                return Stop::TimeLimit;
            }
        }
    }

    /// Returns once the work has.
    fn halt(&mut self, stop: Stop) {
        let mut kill_at = Instant::now();
        if stop == Stop::TimeLimit {
            processes::signal(&self.processes(), Signal::INT);
            kill_at += LAST_WORDS;
        }
        loop {
            match Instant::now().checked_duration_since(kill_at) {
                None => {}
                Some(late) if late < TIME_TO_DIE => processes::signal(&self.processes(), Signal::KILL),
                Some(_) => processes::kill_all(),
            }
            if self.news() == Some(Stop::Exited(0)) {
                return;
            }
        }
    }
}
