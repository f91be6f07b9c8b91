//! Passes on what a job prints. It goes through a named pipe, since a fork has to open it.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};

use proofhouse_core::step::MAX_LOG;
use proofhouse_core::warm::FORK_LOG;
use rustix::fs::{CWD, Mode, mkfifoat};

use super::wire::{Event, report};
use crate::protocol::Report;

const CHUNK: usize = 64 << 10;

pub struct Log {
    writer: File,
    forwarding: JoinHandle<bool>,
}

impl Log {
    pub fn open(notify: Sender<Event>) -> io::Result<Self> {
        mkfifoat(CWD, FORK_LOG, Mode::RUSR | Mode::WUSR)?;
        // While both ends are open, opening one does not wait for the other.
        let _both = OpenOptions::new().read(true).write(true).open(FORK_LOG)?;
        let (reader, writer) = (File::open(FORK_LOG)?, OpenOptions::new().write(true).open(FORK_LOG)?);
        Ok(Self { writer, forwarding: thread::Builder::new().spawn(move || forward(reader, &notify))? })
    }

    pub fn writer(&self) -> io::Result<File> {
        self.writer.try_clone()
    }

    /// For when no other process has it open. Returns whether all that was printed is within the limit.
    pub fn close(self) -> bool {
        drop(self.writer);
        self.forwarding.join().unwrap_or(false)
    }
}

fn forward(mut reader: File, notify: &Sender<Event>) -> bool {
    let (mut chunk, mut room) = (vec![0; CHUNK], MAX_LOG.as_u64() as usize);
    loop {
        let length = match reader.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return true,
            Ok(length) => length,
        };
        report(&Report::Printed(chunk[..length.min(room)].into()));
        let Some(left) = room.checked_sub(length) else {
            let _ = notify.send(Event::Flooded);
            return false;
        };
        room = left;
    }
}
