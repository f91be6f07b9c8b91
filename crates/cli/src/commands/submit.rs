use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use flate2::Compression;
use flate2::write::GzEncoder;
use proofhouse_core::upload::{IntakeError, MAX_FILE, Refusal};
use proofhouse_core::{Digest, Files, Fraction, Submission, clean_path};
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;

use crate::checked::{Checked, EXIT_STATUS};
use crate::client::{Client, Problem, within_limits};
use crate::discovery::{self, Catalog, Parcel};
use crate::login::ServerOptions;
use crate::options::time;
use crate::terminal;

#[derive(Args)]
#[command(after_help = format!("{EXIT_STATUS}\n{}", terminal::PUBLICITY))]
pub struct Arguments {
    /// Filled-in files of the catalog, or folders of them. For a catalog of harnesses: a proofs/ tree, or any folder of one
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// For a bound whose proof.yaml gives none, such as 1/1000
    #[arg(long, value_name = "FRACTION")]
    bound: Option<Fraction>,
    /// A shorter time limit for each step than the service's, such as 30s
    #[arg(long, value_name = "TIME", value_parser = time)]
    timeout: Option<Duration>,
    #[command(flatten)]
    server: ServerOptions,
}

#[derive(Deserialize)]
struct Missing {
    missing: Vec<String>,
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let client = arguments.server.client()?;
    let mut found = discovery::find(&arguments.paths, &[], Catalog::Behind(&client)).await?;
    ensure!(
        arguments.bound.is_none() || found.parcels.len() == 1,
        "--bound is for the proofs of one harness; give its folder"
    );
    let (mut checked, mut queued) = (Checked::of(&mut found, arguments.server.json), Vec::new());
    for parcel in found.parcels {
        match arguments.send(&client, &*parcel).await {
            Ok(submission) => queued.push((submission, parcel)),
            Err(IntakeError::Refused(refusal)) => checked.refuse(refusal, &*parcel),
            Err(IntakeError::Failed(error)) => match error.downcast::<Problem>()? {
                Problem { reason: Some(reason), detail, .. } => {
                    checked.refuse(Refusal { reason, ..Refusal::new(detail) }, &*parcel)
                }
                problem => return Err(problem.into()),
            },
        }
    }
    for (submission, parcel) in queued {
        checked.add(client.finished(submission).await?, parcel);
    }
    Ok(checked.report())
}

impl Arguments {
    /// Sends only the files that the service does not have from this account.
    async fn send(&self, client: &Client, parcel: &dyn Parcel) -> Result<Submission, IntakeError> {
        let mut files = parcel.files()?;
        let manifest = manifest(&files)?;
        let ask = || client.call(client.request(Method::POST, "/api/v1/uploads/missing").json(&manifest));
        let Missing { missing } = within_limits(ask).await?;
        let files = Vec::from_iter(missing.iter().filter_map(|path| files.remove_entry(path)));

        let send = || async {
            let mut form = Form::new().text("manifest", serde_json::json!(manifest).to_string());
            form = parcel
                .request()
                .statements
                .iter()
                .fold(form, |form, id| form.text("statement", id.to_string()));
            form = self.bound.iter().fold(form, |form, bound| form.text("bound", bound.to_string()));
            form = self
                .timeout
                .iter()
                .fold(form, |form, time| form.text("timeout", format!("{}s", time.as_secs())));
            if !files.is_empty() {
                form = form.part("archive", Part::bytes(archive(&files)?).file_name("changed.tar.gz"));
            }
            client.call(client.request(Method::POST, "/api/v1/submissions").multipart(form)).await
        };
        let submission: Submission = within_limits(send).await?;
        if !self.server.json {
            eprintln!(
                "Sent {} of {} files: {}/submissions/{}",
                files.len(),
                manifest.len(),
                client.url,
                submission.id
            );
        }
        Ok(submission)
    }
}

fn manifest(files: &BTreeMap<String, PathBuf>) -> Result<Files, IntakeError> {
    let entry = |(path, file): (&String, &PathBuf)| {
        clean_path(path)?;
        let unreadable = || format!("cannot read {path}");
        if file.metadata().with_context(unreadable)?.len() > MAX_FILE.as_u64() {
            return Err(Refusal::too_large(format!("{path} is larger than {MAX_FILE}")).into());
        }
        Ok((path.clone(), File::open(file).and_then(Digest::of_reader).with_context(unreadable)?))
    };
    files.iter().map(entry).collect()
}

fn archive(files: &[(String, PathBuf)]) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    archive.sparse(false);
    for (path, file) in files {
        archive.append_path_with_name(file, path).with_context(|| format!("cannot read {path}"))?;
    }
    Ok(archive.into_inner()?.finish()?)
}
