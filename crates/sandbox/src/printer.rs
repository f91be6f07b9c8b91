use bytes::Bytes;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// Takes what a running step prints. The limit on a step's output bounds what it holds, and the default one drops it all.
#[derive(Default)]
pub struct Printer(Option<UnboundedSender<Bytes>>);

impl Printer {
    pub fn with_reader() -> (Self, UnboundedReceiver<Bytes>) {
        let (sender, receiver) = unbounded_channel();
        (Self(Some(sender)), receiver)
    }

    pub(crate) fn print(&self, bytes: Bytes) {
        // The step goes on whether or not anyone listens.
        self.0.iter().for_each(|sender| drop(sender.send(bytes.clone())));
    }
}
