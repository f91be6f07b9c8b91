use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use proofhouse_core::attempt::{AttemptOutcome, AttemptResult, BatchId, BatchRequest, Timeout};
use proofhouse_core::upload::Refusal;
use reqwest::StatusCode;
use tokio_util::sync::CancellationToken;

use super::input::{self, Entry};
use super::ledger::Ledger;
use super::summary::{Summary, sizes};
use crate::batch::SentBatch;
use crate::client::{Client, Problem};
use crate::exit::NOT_JUDGED;
use crate::login::ServerOptions;
use crate::options::time;
use crate::terminal;

/// Far less than the service takes, so that little runs on for nobody if this process is killed.
const BATCH: usize = 1000;
const BATCH_BYTES: usize = 16 << 20;
/// The next keeps the workers busy while the last attempts of one end.
const BATCHES_AT_ONCE: usize = 2;

#[derive(Args)]
#[command(after_help = "The exit status is 0 if every attempt is accepted or rejected, and 2 otherwise.")]
pub struct Arguments {
    /// Each line is a JSON object, with a `statement` or a `challenge`, and a `proof` or a `solution`
    #[arg(value_name = "FILE.jsonl")]
    file: PathBuf,
    /// Where the results go, a line each. Those that it has already are kept [default: FILE.results.jsonl]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// For each attempt, such as 20s [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = time)]
    timeout: Option<Duration>,
    /// The values of k, such as 1,10 [default: 1, and the fewest attempts that a problem has]
    #[arg(long, value_name = "K", value_delimiter = ',')]
    pass_at: Vec<usize>,
    #[command(flatten)]
    server: ServerOptions,
}

struct Run {
    client: Client,
    timeout: Option<Timeout>,
    ledger: RefCell<Ledger>,
    bar: ProgressBar,
    stop: CancellationToken,
}

pub async fn run(arguments: Arguments, stop: CancellationToken) -> Result<ExitCode> {
    let (client, timeout) = (arguments.server.client()?, arguments.timeout.map(Timeout));
    let entries = input::read(&arguments.file, timeout)?;
    let sizes = sizes(&entries, &arguments.pass_at)?;
    let out = arguments.out.unwrap_or_else(|| arguments.file.with_extension("results.jsonl"));
    let ledger = Ledger::open(&out, &entries)?;
    let left = Vec::from_iter(entries.iter().filter(|entry| !ledger.verdicts.contains_key(&entry.line)));

    let look = ProgressStyle::with_template("{bar:30.green/dim} {pos}/{len} attempts, about {eta} left")?;
    let bar = ProgressBar::new(left.len() as u64).with_style(look).with_finish(ProgressFinish::AndClear);
    let run = Run { client, timeout, ledger: ledger.into(), bar, stop: stop.child_token() };
    let scored = stream::iter(batches(&left)).map(|batch| run.score(batch)).buffer_unordered(BATCHES_AT_ONCE);
    // After a failure, the others still have their batches to cancel.
    let scored: Vec<_> = scored.inspect_err(|_| run.stop.cancel()).collect().await;
    run.bar.finish_and_clear();
    scored.into_iter().collect::<Result<()>>()?;
    if stop.is_cancelled() {
        bail!("interrupted; the same command goes on from here");
    }

    let summary = Summary::of(&entries, &run.ledger.borrow().verdicts, &sizes);
    eprintln!("The results are in {}", out.display());
    terminal::answer(arguments.server.json, &summary, &summary);
    Ok(if summary.not_judged == 0 { ExitCode::SUCCESS } else { NOT_JUDGED.into() })
}

fn batches<'a>(entries: &'a [&'a Entry]) -> impl Iterator<Item = &'a [&'a Entry]> {
    let (mut count, mut bytes) = (1, entries.first().map_or(0, |first| first.text.get().len()));
    entries.chunk_by(move |_, next| {
        let size = next.text.get().len();
        let fits = count < BATCH && bytes + size <= BATCH_BYTES;
        (count, bytes) = if fits { (count + 1, bytes + size) } else { (1, size) };
        fits
    })
}

impl Run {
    async fn score(&self, entries: &[&Entry]) -> Result<()> {
        let request =
            BatchRequest { timeout: self.timeout, attempts: entries.iter().map(|it| &it.text).collect() };
        let Some(sent) = self.stop.run_until_cancelled(SentBatch::send(&self.client, &request)).await else {
            return Ok(());
        };
        let is_too_large = |error: &anyhow::Error| {
            error
                .downcast_ref::<Problem>()
                .is_some_and(|problem| problem.status == StatusCode::PAYLOAD_TOO_LARGE)
        };
        let mut batch = match (sent, entries) {
            (Err(error), [only]) if is_too_large(&error) => {
                let outcome = AttemptOutcome::refused(&Refusal::too_large(error));
                return self.add(only, None, AttemptResult { label: only.label.clone(), index: 0, outcome });
            }
            (sent, _) => sent?,
        };
        let read = async {
            while let Some(result) = batch.next().await? {
                let Some(entry) = entries.get(result.index as usize) else {
                    bail!("the service has a result for no attempt")
                };
                self.add(entry, Some(batch.id), result)?;
            }
            Ok(())
        };
        let read = self.stop.run_until_cancelled(read).await;
        if !matches!(read, Some(Ok(()))) {
            batch.cancel().await;
        }
        read.unwrap_or(Ok(()))
    }

    fn add(&self, entry: &Entry, batch: Option<BatchId>, result: AttemptResult) -> Result<()> {
        self.bar.inc(1);
        self.ledger.borrow_mut().add(entry, batch, result)
    }
}
