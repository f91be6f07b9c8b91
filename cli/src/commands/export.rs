use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use futures::{StreamExt, TryStreamExt, stream};
use proofhouse_model::catalog::Layout;
use proofhouse_model::upload::{Owner, PROOF_FILE, ProofFile, clean_path};
use proofhouse_model::{Export, SubmissionId};

use crate::client::{CONCURRENT_DOWNLOADS, Client};

#[derive(Args)]
#[command(after_help = crate::PUBLICITY)]
pub struct Arguments {
    /// The submission's id
    id: SubmissionId,
    /// The root of the repository's checkout
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    out: PathBuf,
    /// The service
    #[arg(long, default_value = "http://127.0.0.1:8080")]
    url: String,
    /// Needed for what is not public
    #[arg(long)]
    token: Option<String>,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let client = Client::new(&arguments.url, arguments.token.as_deref())?;
    let Export { folder, mut claims, mut files, .. } =
        client.json(&format!("/api/v1/submissions/{}/sources", arguments.id)).await?;
    claims.retain(|claim| claim.accepted);
    let harness = &claims.first().context("the submission has no accepted proof")?.claim.statement.harness;
    ensure!(
        Layout::ALL.iter().any(|layout| layout.proofs(harness) == folder),
        "{folder:?} is not a folder for proofs"
    );
    files.retain(|path, _| match Owner::of(path) {
        Some(Owner::Statement(name)) => claims.iter().any(|exported| exported.claim.statement.name == name),
        _ => true,
    });

    let root = arguments.out.join(&folder);
    let write = |path: &str, bytes: &[u8]| {
        let Some(path) = clean_path(path)? else { return Ok(()) };
        let file = root.join(path);
        let written =
            fs::create_dir_all(file.parent().unwrap_or(&root)).and_then(|()| fs::write(&file, bytes));
        written.with_context(|| format!("cannot write {}", file.display()))
    };
    let download = async |(path, blob): (String, _)| write(&path, &client.file(arguments.id, blob).await?);
    stream::iter(files).map(download).buffer_unordered(CONCURRENT_DOWNLOADS).try_collect::<()>().await?;
    for exported in &claims {
        let name = &exported.claim.statement.name;
        write(
            &format!("{name}/{PROOF_FILE}"),
            ProofFile::write(&exported.claim, exported.fingerprint).as_bytes(),
        )?;
        println!("{}", root.join(name.as_str()).display());
    }
    Ok(())
}
