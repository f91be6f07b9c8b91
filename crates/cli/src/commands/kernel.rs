use std::io;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::{Args, Subcommand};
use proofhouse_core::step::Limits;
use proofhouse_rocq::survey::{self, Survey};
use proofhouse_rocq::{Rocq, is_logical_path};
use proofhouse_sandbox::{Docker, Home};
use tokio_util::sync::CancellationToken;

use crate::data::Data;
use crate::exit::{NOT_JUDGED, REJECTED};
use crate::terminal;

const TIME_LIMIT: Duration = Duration::from_hours(24);

#[derive(Subcommand)]
pub enum Command {
    /// Check every declaration of the image's libraries with our kernel
    Check(Check),
    /// What a step runs: answers the question on standard input
    #[command(hide = true)]
    Answer,
}

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if all pass, 1 if some are refused, 2 if that could not be found out."
)]
pub struct Check {
    /// Logical prefixes, such as Stdlib or iris.algebra
    #[arg(value_name = "PREFIX", required = true, value_parser = prefix)]
    prefixes: Vec<String>,
    /// The checker image
    #[arg(long, default_value = Rocq::IMAGE)]
    image: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn prefix(text: &str) -> Result<String> {
    ensure!(is_logical_path(text), "it is not a logical path, such as Stdlib.Lists");
    Ok(text.into())
}

pub fn answer() -> Result<ExitCode> {
    proofhouse_rocq::answer(io::stdin().lock(), io::stdout().lock()).map(|()| ExitCode::SUCCESS)
}

pub async fn check(arguments: Check, stop: CancellationToken) -> Result<ExitCode> {
    let docker = Docker::connect().await?;
    let (image, data) = (docker.image(&arguments.image).await?, Data::temporary(&docker).await?);
    let home = Home::open(&data.folder, &docker).await?;
    let limits = Limits { time: TIME_LIMIT, memory: ByteSize(docker.memory.as_u64() / 10 * 9) };
    let step = survey::step(image.identity, &arguments.prefixes);
    let output = docker.run_alone(&home, &image, &step, limits, &stop).await?;
    let survey: Survey = serde_json::from_slice(&output.context("the libraries were not checked")?)?;

    let refusals = survey.refused.iter().map(|refused| format!("{}: {}\n", refused.name, refused.why));
    let summary = format!(
        "{} files, {} declarations, {} refused; exporting took {:.1} CPU-s, and checking {:.1}",
        survey.files,
        survey.declarations,
        survey.refused.len(),
        survey.export_cpu_s,
        survey.check_cpu_s
    );
    terminal::answer(arguments.json, &survey, String::from_iter(refusals) + &summary);
    Ok(match &survey.refused[..] {
        [] => ExitCode::SUCCESS,
        refused if refused.iter().all(|refused| refused.undecided) => NOT_JUDGED.into(),
        _ => REJECTED.into(),
    })
}
