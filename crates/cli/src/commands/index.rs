use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use proofhouse_catalog::upstream::Catalog;
use proofhouse_catalog::upstream::index::{Index, Table};
use proofhouse_core::{decode_text, printable};

use crate::exit::REJECTED;

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if all is well, 1 if a table differs or a part of the catalog is broken, 2 on any other failure."
)]
pub struct Arguments {
    /// The folder of statements
    #[arg(long, value_name = "FOLDER")]
    catalog: PathBuf,
    /// The folder of the tables [default: the catalog's index/]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Compare with the tables that are there, and write nothing
    #[arg(long)]
    check: bool,
    /// Print the problems as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let catalog = Catalog::open(&arguments.catalog)
        .with_context(|| format!("{} is not a catalog", arguments.catalog.display()))?;
    let (index, problems) = Index::claimed_by(&catalog);
    let mut complaints = Vec::from_iter(problems.iter().map(ToString::to_string));
    let own = arguments.catalog.join("index");
    let out = arguments.out.as_ref().unwrap_or(&own);
    // The catalog's own table is the only record of a broken harness's fingerprints.
    let would_lose_rows = index.harnesses.len() < catalog.harnesses.len()
        && own.canonicalize().is_ok_and(|own| out.canonicalize().is_ok_and(|out| out == own));
    if would_lose_rows && !arguments.check {
        complaints.push("the tables stay as they are until every harness can be read".into());
    }
    for table in Table::all() {
        let (file, text) = (out.join(table.to_string()), index.render(table));
        if arguments.check {
            complaints.extend(difference(&file, &text).map(|how| format!("{}{how}", file.display())));
        } else if !would_lose_rows {
            let written = fs::create_dir_all(out).and_then(|()| fs::write(&file, text));
            written.with_context(|| format!("cannot write {}", file.display()))?;
        }
    }
    if arguments.json {
        crate::terminal::json(&serde_json::json!({ "problems": complaints }));
    } else {
        complaints.iter().for_each(|complaint| eprintln!("{}", printable(complaint)));
    }
    Ok(if complaints.is_empty() { ExitCode::SUCCESS } else { REJECTED.into() })
}

/// The first line at which a file differs from `wanted`, however its lines end.
fn difference(file: &Path, wanted: &str) -> Option<String> {
    let bytes = match fs::read(file) {
        Ok(bytes) => bytes,
        Err(cause) => return Some(format!(": {cause}")),
    };
    let found = decode_text(&bytes);
    let lines = |text: &str| {
        Vec::from_iter(text.trim_end().lines().chain(["(the end of the file)"]).map(str::to_owned))
    };
    let mut pairs = lines(&found).into_iter().zip(lines(wanted)).zip(1..);
    let ((found, wanted), line) = pairs.find(|((found, wanted), _)| found != wanted)?;
    Some(format!(":{line}: the table is out of date\n  found:  {found}\n  wanted: {wanted}"))
}
