//! The container's processes and memory, as Linux shows them.

use std::time::Duration;
use std::{fs, io, thread};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait, waitpid};

/// The only place that a step can add files to. It is in memory.
pub const SCRATCH: &str = "/tmp";
/// A shell's status for a process that SIGKILL has ended.
pub const KILLED: u8 = 128 + 9;

const ROUNDS: usize = 50;
const PAUSE: Duration = Duration::from_millis(2);

/// Every process but the agent and `spared`, those that have ended and were not waited for included.
pub fn all_but(spared: &[Pid]) -> io::Result<Vec<Pid>> {
    let mut found = Vec::new();
    for entry in fs::read_dir("/proc")? {
        let id = entry?.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
        found.extend(id.filter(|id| !id.is_init() && !spared.contains(id)));
    }
    Ok(found)
}

pub fn signal(processes: &[Pid], signal: Signal) {
    // One that has gone meanwhile needs none.
    processes.iter().for_each(|id| _ = kill_process(*id, signal));
}

/// Returns whether only `spared` are left. No fork of theirs may be awaited meanwhile.
///
/// No process can slip through a listing by forking and exiting. It descends from a child of the agent or of a warm process,
/// and that child stays listed until it is waited for, which happens only between listings.
pub fn end_all_but(spared: &[Pid]) -> io::Result<bool> {
    for _ in 0..ROUNDS {
        let others = all_but(spared)?;
        if others.is_empty() {
            return Ok(true);
        }
        signal(&others, Signal::KILL);
        thread::sleep(PAUSE);
        others.into_iter().for_each(|id| _ = waitpid(Some(id), WaitOptions::NOHANG));
    }
    Ok(false)
}

/// Every process but the agent, at one stroke, so that none can fork in between.
pub fn kill_all() {
    let _ = kill_process_group(Pid::INIT, Signal::KILL);
}

pub fn reap_all() {
    while matches!(wait(WaitOptions::empty()), Ok(_) | Err(Errno::INTR)) {}
}

fn status_of(id: Pid, field: &str) -> Option<String> {
    let status = fs::read(format!("/proc/{}/status", id.as_raw_nonzero())).ok()?;
    let status = String::from_utf8_lossy(&status);
    Some(status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.into())
}

/// Waits for those that have ended as orphans. A child that another thread has started is left to that thread.
pub fn reap_orphans(processes: &[Pid]) {
    let of_this_thread = WaitOptions::from_bits_retain(libc::__WNOTHREAD as u32);
    processes.iter().for_each(|id| _ = waitpid(Some(*id), WaitOptions::NOHANG | of_this_thread));
}

/// In bytes. For a fork it includes what that shares with its parent, which it would otherwise have had to load.
pub fn memory_of(id: Pid) -> u64 {
    status_of(id, "RssAnon:").and_then(|kibibytes| kibibytes.parse::<u64>().ok()).unwrap_or(0) << 10
}

pub fn scratch_bytes() -> u64 {
    rustix::fs::statvfs(SCRATCH).map_or(0, |disk| (disk.f_blocks - disk.f_bfree) * disk.f_frsize)
}

/// How many processes of this container were killed for want of memory, under either version of cgroups.
pub fn kills_for_memory() -> u64 {
    let count = |file| {
        let counters = fs::read_to_string(format!("/sys/fs/cgroup/{file}")).ok()?;
        counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
    };
    count("memory.events").or_else(|| count("memory/memory.oom_control")).unwrap_or(0)
}
