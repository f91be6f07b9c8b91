use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use console::style;
use futures::future::join_all;
use proofhouse::postgres::Installation;
use proofhouse_core::engine::{Engine, Prepared};
use proofhouse_core::printable;
use proofhouse_rocq::{Checker, Rocq};
use proofhouse_sandbox::Docker;
use proofhouse_store::Identity;
use proofhouse_worker::engines;
use serde::Serialize;
use serde_json::json;

use crate::exit::REJECTED;
use crate::inspection::inspect;
use crate::login::ServerOptions;
use crate::terminal;

#[derive(Args)]
#[command(after_help = "Exit status: 0 if proofs can be submitted or be checked here, and 1 if neither.")]
pub struct Arguments {
    /// The checker image
    #[arg(long, default_value = Rocq::IMAGE)]
    image: String,
    #[command(flatten)]
    server: ServerOptions,
}

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    ok: bool,
    /// What was found, or what to do.
    detail: String,
}

fn finding(name: &'static str, found: Result<String>) -> Finding {
    Finding { name, ok: found.is_ok(), detail: found.unwrap_or_else(|error| format!("{error:#}")) }
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let groups = [
        ("submit", "To submit", for_submitting(&arguments.server).await?),
        ("check", "To check here", for_checking(&arguments.image).await),
        ("serve", "To serve a repository", vec![finding("git", git().await)]),
        ("engines", "To check more than Rocq here", engine_images().await),
    ];
    if arguments.server.json {
        terminal::json(&serde_json::Map::from_iter(
            groups.iter().map(|(key, _, findings)| (key.to_string(), json!(findings))),
        ));
    } else {
        for (_, heading, findings) in &groups {
            terminal::line(style(heading).bold());
            for Finding { name, ok, detail } in findings {
                let mark = if *ok { style("ok  ").green() } else { style("FAIL").red() };
                terminal::line(format_args!("  {mark} {name}: {}", printable(detail)));
            }
        }
    }
    let is_usable = groups[..2].iter().any(|(.., findings)| findings.iter().all(|finding| finding.ok));
    Ok(if is_usable { 0 } else { REJECTED }.into())
}

async fn for_submitting(options: &ServerOptions) -> Result<Vec<Finding>> {
    let client = options.client()?;
    let ready = client.get("/readyz").await.context("give --server, or run `proofhouse login --server URL`");
    let mut findings = vec![finding("service", ready.map(|_| client.url.clone()))];
    if findings[0].ok {
        let identity = client.json("/api/v1/me").await;
        findings.push(finding(
            "token",
            identity.map(|Identity { account, role }| format!("{account}, a {role}")),
        ));
    }
    Ok(findings)
}

async fn for_checking(image: &str) -> Vec<Finding> {
    let postgres = Installation::find(None, None).map(|found| found.bin.display().to_string());
    let mut findings = vec![finding("Postgres", postgres)];
    match Docker::connect().await {
        Ok(docker) => findings.extend([
            finding(
                "Docker",
                Ok(format!("{} cores and {}, with every limit enforced", docker.cores, docker.memory)),
            ),
            finding("image", sandbox(&docker, image).await),
        ]),
        Err(error) => findings.push(finding("Docker", Err(error))),
    }
    findings
}

async fn engine_images() -> Vec<Finding> {
    let found = async |name: &str| Docker::connect().await?.image(name).await.map(|_| "Docker has it".into());
    let others = engines::all().into_iter().filter(|engine| engine.recipe.is_some());
    join_all(others.map(async |engine| finding(engine.image, found(engine.image).await))).await
}

async fn sandbox(docker: &Docker, name: &str) -> Result<String> {
    let Prepared { toolchain, trouble, .. } = inspect(docker, &Rocq::NAME, name).await?;
    ensure!(trouble.is_none(), "the exporter cannot be built in it: {}", trouble.unwrap_or_default());
    Ok(format!(
        "{name} runs Rocq {} and the exporter in the sandbox",
        toolchain.facts::<Checker>()?.rocq_version
    ))
}

async fn git() -> Result<String> {
    let output =
        tokio::process::Command::new("git").arg("--version").output().await.context("install git")?;
    let text = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    let version = Vec::from_iter(text.split([' ', '.']).filter_map(|number| number.parse::<u32>().ok()));
    ensure!(version[..] >= [2, 38][..], "pull requests need git 2.38 or later, and this is {text}");
    Ok(text)
}
