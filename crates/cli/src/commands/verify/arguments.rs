use std::path::PathBuf;

use clap::Args;
use proofhouse_core::Digest;

use crate::local::LocalOptions;
use crate::options::PolicyOptions;

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if the verdict is reproduced, 1 if it is not, 2 if that could not be found out."
)]
pub struct Arguments {
    /// The receipt's file, or its URL
    pub(super) receipt: String,
    /// A checkout that you trust. The statement must be this catalog's
    #[arg(long, value_name = "FOLDER", conflicts_with = "statement_digest")]
    pub(super) catalog: Option<PathBuf>,
    /// What `proofhouse digest` gives for the statement. A receipt with exports then needs no catalog and no Docker
    #[arg(long, value_name = "SHA256")]
    pub(super) statement_digest: Option<Digest>,
    /// Write the receipt here, with the exports that its theorem needs
    #[arg(long, value_name = "FILE", conflicts_with = "statement_digest")]
    pub(super) pack: Option<PathBuf>,
    /// Look for the files in this folder before asking the service. It can be repeated
    #[arg(long, value_name = "FOLDER")]
    pub(super) from: Vec<PathBuf>,
    /// The service that has the files [default: the one that the receipt names]
    #[arg(long, alias = "url", value_name = "URL")]
    pub(super) server: Option<String>,
    /// For a proof that is not public. It is sent only to --server, or to the receipt's own URL
    #[arg(long)]
    pub(super) token: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(super) policy: PolicyOptions,
    #[command(flatten)]
    pub(super) local: LocalOptions,
}
