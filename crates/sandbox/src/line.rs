//! A worker's end of the line to an agent.

use bollard::container::{AttachContainerResults, LogOutput};
use bytes::BytesMut;
use futures::StreamExt;
use futures::stream::BoxStream;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::codec::{Decoder, LinesCodec};

use crate::protocol::{Order, Report};

const LONGEST_REPORT: usize = 1 << 20;
const LONGEST_COMPLAINT: usize = 2000;

/// The agent exits once all of these are dropped.
#[derive(Clone)]
pub(crate) struct Orders(UnboundedSender<Order>);

impl Orders {
    /// That the agent has gone shows in its reports.
    pub fn send(&self, order: Order) {
        let _ = self.0.send(order);
    }
}

pub(crate) struct Line {
    pub orders: Orders,
    output: BoxStream<'static, Result<LogOutput, bollard::errors::Error>>,
    unread: BytesMut,
    lines: LinesCodec,
    complaint: Vec<u8>,
}

impl Line {
    pub fn over(AttachContainerResults { output, mut input }: AttachContainerResults) -> Self {
        let (sender, mut orders) = unbounded_channel::<Order>();
        tokio::spawn(async move {
            while let Some(order) = orders.recv().await {
                let line = serde_json::to_string(&order).expect("it is plain data") + "\n";
                input.write_all(line.as_bytes()).await?;
                input.flush().await?;
            }
            input.shutdown().await
        });
        let lines = LinesCodec::new_with_max_length(LONGEST_REPORT);
        Self { orders: Orders(sender), output, unread: BytesMut::new(), lines, complaint: Vec::new() }
    }

    /// `None` once the line is broken. Dropping the future loses nothing.
    pub async fn report(&mut self) -> Option<Report> {
        loop {
            if let Some(line) = self.lines.decode(&mut self.unread).ok()? {
                return serde_json::from_str(&line).ok();
            }
            match self.output.next().await?.ok()? {
                LogOutput::StdErr { message } => {
                    self.complaint.extend(message.iter().take(LONGEST_COMPLAINT - self.complaint.len()));
                }
                frame => self.unread.extend_from_slice(&frame.into_bytes()),
            }
        }
    }

    /// What the agent has written to its standard error.
    pub fn complaint(&self) -> String {
        String::from_utf8_lossy(&self.complaint).trim().into()
    }
}
