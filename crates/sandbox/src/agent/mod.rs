//! A container's first process. It runs the worker's jobs one at a time, holds each to its limits, and leaves nothing of it.
//!
//! It has no more rights than a step. But the first process of a container gets no signal from within it, and this one
//! lets no other trace it or open its files.

mod commands;
mod filter;
mod log;
mod processes;
mod residents;
mod watch;
mod wire;

use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{fs, io, thread};

use anyhow::{Result, ensure};
use proofhouse_core::Command;
use proofhouse_core::warm::{Warm, WarmKey};
use rustix::process::{DumpableBehavior, getpid, set_dumpable_behavior};

use crate::protocol::{End, Job, Order, Report, State, Stop, Work};
use commands::Runner;
use log::Log;
use processes::SCRATCH;
use residents::{Resident, Residents};
use watch::Watch;
use wire::{Event, report};

struct Agent {
    events: Receiver<Event>,
    notify: Sender<Event>,
    residents: Residents,
    is_reusable: bool,
}

/// Serves until standard input ends. Unless `is_shared`, that is after one job.
pub fn serve(is_shared: bool) -> Result<()> {
    // Anywhere else, the processes and files that it clears away would be somebody's.
    ensure!(getpid().is_init(), "the agent runs only as the first process of a worker's container");
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    let is_reusable = is_shared && filter::install().inspect_err(|error| eprintln!("{error:#}")).is_ok();
    let (notify, events) = channel();
    wire::listen(notify.clone());
    let mut agent = Agent { events, notify, residents: Residents::default(), is_reusable };
    loop {
        match agent.events.recv()? {
            Event::Order(Order::Ping) => report(&Report::Ready(agent.state())),
            Event::Order(Order::Forget(key)) => agent.residents.forget(key),
            Event::Order(Order::Start(job)) => report(&Report::Ended(agent.carry_out(&job)?, agent.state())),
            Event::Order(Order::Cancel) | Event::Done | Event::Flooded => {}
        }
    }
}

impl Agent {
    fn state(&self) -> State {
        State { is_reusable: self.is_reusable, warm: self.residents.sizes() }
    }

    fn carry_out(&mut self, job: &Job) -> Result<End> {
        let end = match &job.work {
            Work::Warm(key, warm) => self.warm(job, *key, warm)?,
            Work::Run(commands, key) => self.run(job, commands, *key)?,
        };
        // Docker's record of a kill for want of memory never clears, and would be held against a later job.
        self.is_reusable &= processes::kills_for_memory() == 0;
        self.is_reusable = self.is_reusable && empty(SCRATCH.as_ref()).is_ok();
        Ok(end)
    }

    fn watch<'a>(&'a mut self, job: &Job, in_use: Option<&Resident>) -> Watch<'a> {
        let Self { events, notify, residents, is_reusable } = self;
        let in_use = in_use.map(Resident::id);
        Watch { events, notify, residents, in_use, limits: job.limits, is_shared: *is_reusable }
    }

    fn warm(&mut self, job: &Job, key: WarmKey, warm: &Warm) -> Result<End> {
        let (started, mut end) = self.watch(job, None).over(|_| Resident::start(warm, &job.environment));
        match started {
            Some(resident) if end.stop == Stop::Exited(0) => self.residents.add(key, resident),
            _ if processes::kills_for_memory() > 0 => end.stop = Stop::MemoryLimit,
            _ if end.stop == Stop::Exited(0) => end.stop = Stop::Exited(1),
            _ => {}
        }
        self.clear_processes()?;
        Ok(end)
    }

    fn run(&mut self, job: &Job, commands: &[Command], key: Option<WarmKey>) -> Result<End> {
        let mut resident = key.and_then(|key| self.residents.take(key));
        let log = Log::open(self.notify.clone())?;
        let watch = self.watch(job, resident.as_ref());
        let runner = Runner::new(commands, &job.environment, &log, &mut resident)?;
        let (ran, mut end) = watch.over(|is_halted| runner.run(is_halted));
        if let Some((key, resident)) = key.zip(resident) {
            self.residents.add(key, resident);
        }
        self.clear_processes()?;
        let (is_whole, (status, note)) = (log.close(), ran?);
        end.stop = match end.stop {
            Stop::Exited(_) if !is_whole => Stop::OutputLimit,
            Stop::Exited(_) if status != 0 && processes::kills_for_memory() > 0 => Stop::MemoryLimit,
            Stop::Exited(_) => Stop::Exited(status),
            limit => limit,
        };
        Ok(End { note, ..end })
    }

    /// Ends all but the warm processes, or else those too.
    fn clear_processes(&mut self) -> Result<()> {
        if !processes::end_all_but(&self.residents.ids())? {
            processes::kill_all();
            self.residents = Residents::default();
            processes::reap_all();
            ensure!(processes::all_but(&[])?.is_empty(), "a process cannot be ended");
        }
        self.residents.drop_the_dead();
        Ok(())
    }
}

/// It has a thread of its own, for a stack that holds the deepest tree which the limit on open files lets it enter.
fn empty(folder: &Path) -> io::Result<()> {
    let remove_all = || {
        fs::read_dir(folder)?.try_for_each(|entry| {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())
            } else {
                fs::remove_file(entry.path())
            }
        })
    };
    thread::scope(|scope| {
        let removing = thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, remove_all)?;
        removing.join().map_err(|_| io::Error::other("it broke off"))?
    })
}
