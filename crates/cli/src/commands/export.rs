use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use futures::{StreamExt, TryStreamExt, stream};
use proofhouse_catalog::upstream::upload::{ProofFile, is_left_by_a_build};
use proofhouse_catalog::upstream::{Layout, PROOF_FILE, is_patch, owner_of, statement_name};
use proofhouse_core::{ClaimKind, Export, ExportedClaim, Files, Owner, SubmissionId, clean_path, is_litter};
use walkdir::WalkDir;

use crate::client::CONCURRENT_DOWNLOADS;
use crate::login::ServerOptions;
use crate::terminal;

#[derive(Args)]
#[command(after_help = terminal::PUBLICITY)]
pub struct Arguments {
    /// The submission's id
    id: SubmissionId,
    /// The root of the repository's checkout
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    out: PathBuf,
    /// Write refutations, counterexamples and the reproducers of failures too. They may reveal a vulnerability
    #[arg(long)]
    refutations: bool,
    /// Write proofs that are held back too. They may point to a vulnerability
    #[arg(long)]
    held: bool,
    /// Replace files that differ, and remove other files from the proofs' own folders
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    server: ServerOptions,
}

type Contents = BTreeMap<PathBuf, Vec<u8>>;

pub async fn run(arguments: Arguments) -> Result<()> {
    let client = arguments.server.client()?;
    let Export { folder, claims, mut files, .. } =
        client.json(&format!("/api/v1/submissions/{}/sources", arguments.id)).await?;
    if folder.is_empty() && claims.iter().any(|exported| !exported.made.is_empty()) {
        return write_what_was_made(&claims, files, &arguments).await;
    }
    let claims = exportable(claims, arguments.refutations)?;
    if let Some(held) = claims.iter().find(|exported| exported.held && !arguments.held) {
        bail!(
            "{} is accepted but held back, and should not be made public until it counts; nothing was written. \
             Ask the maintainers, or insist with --held",
            held.claim.statement
        );
    }
    ensure!(!folder.is_empty(), "a filled-in file needs no export: commit it in place of the catalog's own");
    for exported in &claims {
        statement_name(exported.claim.statement.name.as_str())?;
    }
    ensure!(
        Layout::ALL
            .iter()
            .any(|layout| layout.folder(claims[0].claim.kind, &claims[0].claim.statement.harness) == folder),
        "{folder:?} is not a folder for proofs"
    );
    files.retain(|path, _| match owner_of(path) {
        Some(Owner::Statement(name)) => claims.iter().any(|exported| exported.claim.statement.name == name),
        Some(Owner::Library) => claims.iter().any(|exported| exported.library.contains(path)),
        // It would be the fix for a refutation that is left out.
        None => arguments.refutations || !is_patch(path),
    });

    let root = arguments.out.join(&folder);
    let mut contents = download(files, &root, &arguments).await?;
    let folders =
        Vec::from_iter(claims.iter().map(|exported| root.join(exported.claim.statement.name.as_str())));
    for (exported, folder) in
        claims.iter().zip(&folders).filter(|(exported, _)| exported.claim.kind != ClaimKind::Counterexample)
    {
        bring_up_to_date(contents.entry(folder.join(PROOF_FILE)).or_default(), exported);
    }
    write_all(&contents, &folders, &arguments)
}

/// A library's code is in its repository already, so only coverage and reproducers are news.
async fn write_what_was_made(
    claims: &[ExportedClaim],
    mut files: Files,
    arguments: &Arguments,
) -> Result<()> {
    let is_wanted = |it: &&ExportedClaim| !it.made.is_empty() && (it.accepted || arguments.refutations);
    let claims = Vec::from_iter(claims.iter().filter(is_wanted));
    ensure!(!claims.is_empty(), "the submission has only failures, which are written with --refutations");
    files.retain(|path, _| claims.iter().any(|exported| exported.made.contains(path)));
    // A proof may have the name of one of the library's own folders.
    let root = arguments.out.join(format!("proofhouse-{}", arguments.id));
    write_all(&download(files, &root, arguments).await?, &[root], arguments)
}

async fn download(files: Files, root: &Path, arguments: &Arguments) -> Result<Contents> {
    let client = arguments.server.client()?;
    let download = async |(path, blob): (String, _)| {
        let path = clean_path(&path)?.with_context(|| format!("{path:?} is no file of a proof"))?;
        anyhow::Ok((root.join(path), client.file(arguments.id, blob).await?))
    };
    stream::iter(files).map(download).buffer_unordered(CONCURRENT_DOWNLOADS).try_collect().await
}

fn write_all(contents: &Contents, folders: &[PathBuf], arguments: &Arguments) -> Result<()> {
    for file in in_the_way(contents, folders) {
        ensure!(
            arguments.force,
            "{} is in the way, so nothing was written; --force replaces or removes it",
            file.display()
        );
        fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
    }
    contents.iter().try_for_each(|(file, bytes)| write(file, bytes))?;
    let folders = Vec::from_iter(folders.iter().map(|folder| folder.display().to_string()));
    terminal::answer(arguments.server.json, &serde_json::json!({ "folders": folders }), folders.join("\n"));
    Ok(())
}

fn exportable(mut claims: Vec<ExportedClaim>, with_refutations: bool) -> Result<Vec<ExportedClaim>> {
    claims.retain(|exported| exported.accepted);
    ensure!(!claims.is_empty(), "the submission has no accepted proof");
    claims.retain(|exported| with_refutations || exported.claim.kind == ClaimKind::Proves);
    ensure!(
        !claims.is_empty(),
        "the submission has only refutations or counterexamples, which are written with --refutations"
    );
    for outdated in claims.extract_if(.., |exported| !exported.stands) {
        eprintln!("{} is left out: it is not accepted under the current basis", outdated.claim.statement);
    }
    ensure!(!claims.is_empty(), "none of the submission's proofs stands");
    Ok(claims)
}

/// The submitter's own `proof.yaml` stays if it says all that it has to.
fn bring_up_to_date(yaml: &mut Vec<u8>, ExportedClaim { claim, fingerprint, .. }: &ExportedClaim) {
    let is_current = ProofFile::parse(PROOF_FILE, yaml).is_ok_and(|file| {
        file.claim == *claim && file.fingerprint == fingerprint.map(|digest| digest.to_string())
    });
    if !is_current {
        *yaml = ProofFile::write(claim, *fingerprint).into();
    }
}

/// Files that would be overwritten, or be taken for part of a proof.
fn in_the_way(contents: &Contents, folders: &[PathBuf]) -> Vec<PathBuf> {
    let differing =
        contents.iter().filter(|(file, bytes)| fs::read(file).is_ok_and(|found| found != **bytes));
    let strangers = folders.iter().flat_map(WalkDir::new).flatten().filter(|entry| {
        let name = entry.file_name().to_string_lossy();
        !(entry.file_type().is_dir()
            || is_left_by_a_build(&name, false)
            || is_litter(&name)
            || contents.contains_key(entry.path()))
    });
    differing.map(|(file, _)| file.clone()).chain(strangers.map(|entry| entry.into_path())).collect()
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    let written = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, bytes));
    written.with_context(|| format!("cannot write {}", file.display()))
}
