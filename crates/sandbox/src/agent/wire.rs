//! The agent's end of the line to its worker.

use std::io::{self, BufRead, Write};
use std::process::exit;
use std::sync::mpsc::Sender;
use std::thread;

use crate::protocol::{Order, Report};

pub enum Event {
    Order(Order),
    /// A job's work has returned.
    Done,
    /// A job has printed more than it may.
    Flooded,
}

/// Once the worker is gone this process exits, and so all in the container do.
pub fn listen(notify: Sender<Event>) {
    thread::spawn(move || {
        for order in io::stdin().lock().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
            let _ = notify.send(Event::Order(order));
        }
        exit(0)
    });
}

pub fn report(report: &Report) {
    let line = serde_json::to_string(report).expect("it is plain data") + "\n";
    if io::stdout().write_all(line.as_bytes()).is_err() {
        exit(0)
    }
}
