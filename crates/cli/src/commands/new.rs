use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use proofhouse_catalog::upstream::upload::{ProofFile, claims};
use proofhouse_catalog::upstream::{Catalog, Layout, PROOF_FILE, Served, main_file, theorem};
use proofhouse_core::format::{Explanation, Harness};
use proofhouse_core::{Citation, Claim, ClaimKind, Digest, Fraction, Kind, Statement, printable};
use proofhouse_rocq::is_logical_path;
use serde::Deserialize;
use serde_json::json;

use crate::login::ServerOptions;
use crate::terminal;

#[derive(Args)]
pub struct Arguments {
    /// project/harness/name
    statement: Citation,
    /// Write a refutation, and not a proof
    #[arg(long)]
    refute: bool,
    /// The fraction to prove of a bound [default: 1/1000]
    #[arg(long, value_name = "FRACTION")]
    bound: Option<Fraction>,
    /// The root of the repository's checkout
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    out: PathBuf,
    /// Take the statement from this folder, and not from the service
    #[arg(long, value_name = "FOLDER")]
    catalog: Option<PathBuf>,
    #[command(flatten)]
    server: ServerOptions,
}

#[derive(Deserialize)]
struct Target {
    #[serde(flatten)]
    statement: Statement,
    /// The Rocq module that defines it.
    module: Option<String>,
    /// `None` if a solution is a copy of the statement's own file.
    folder: Option<String>,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let id = &arguments.statement.id;
    let Target { statement, module, folder } = match &arguments.catalog {
        Some(catalog) => in_catalog(catalog, &arguments.statement)?,
        None => arguments.server.client()?.json(&format!("/api/v1/statements/{id}")).await?,
    };
    let Some(folder) = folder else {
        bail!("{id} needs no skeleton: copy {}, and fill it in", printable(&statement.path))
    };
    let is_a_proof_folder =
        Layout::ALL.iter().any(|layout| folder == format!("{}/{}", layout.proofs(&id.harness), id.name));
    ensure!(
        is_a_proof_folder && module.as_deref().is_none_or(is_logical_path),
        "the service names no folder or module for {id}"
    );
    statement.check_revision(arguments.statement.revision).map_err(anyhow::Error::msg)?;

    let kind = if arguments.refute { ClaimKind::Refutes } else { ClaimKind::Proves };
    let bound = arguments.bound.or_else(|| "1/1000".parse().ok().filter(|_| statement.kind == Kind::Bound));
    let claim = Claim { statement: id.clone(), kind, bound };
    // What an upload would be refused for is better said now.
    claims(
        &[&statement],
        claim.bound.as_ref(),
        &[(main_file(&claim), Digest::of(""))].into(),
        &HashMap::new(),
    )?;

    let folder = arguments.out.join(folder);
    let skeleton = module.map(|module| {
        (
            folder.with_file_name(main_file(&claim)),
            proofhouse_rocq::skeleton(&module, &claim, &theorem(&claim)),
        )
    });
    let claim_file = (folder.join(PROOF_FILE), ProofFile::write(&claim, statement.fingerprint));
    let files = Vec::from_iter(skeleton.into_iter().chain([claim_file]));
    for (file, _) in &files {
        ensure!(!file.exists(), "{} is there already, so nothing was written", file.display());
    }
    for (file, text) in &files {
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(file, text))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let paths = Vec::from_iter(files.iter().map(|(file, _)| file.display().to_string()));
    terminal::answer(arguments.server.json, &json!({ "files": paths }), paths.join("\n"));
    Ok(())
}

fn in_catalog(root: &Path, Citation { id, .. }: &Citation) -> Result<Target> {
    let catalog = Catalog::open(root).with_context(|| format!("{} is not a catalog", root.display()))?;
    let harness = Served::in_catalog(&catalog, &id.harness)?;
    let statement = harness.statements().iter().find(|statement| statement.id == *id);
    let statement = statement.with_context(|| format!("there is no statement {id}"))?.clone();
    let Explanation { module, folder, .. } = harness.explain(&statement);
    Ok(Target { statement, module, folder })
}
