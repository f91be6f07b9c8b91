use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use futures::future::OptionFuture;
use proofhouse_core::engine::{Engine, Prepared};
use proofhouse_core::{EngineName, Toolchain, ToolchainName};
use proofhouse_rocq::{Checker, Rocq};
use proofhouse_sandbox::Docker;
use proofhouse_worker::engines;
use serde_json::json;

use crate::image_building::BuildOptions;
use crate::inspection::inspect;
use crate::options::{AT_THE_DATABASE, DatabaseOptions, engine_image};
use crate::terminal;

#[derive(Args)]
pub struct Name {
    /// The image's name in Docker
    #[arg(long, default_value = Rocq::IMAGE)]
    image: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build the checker image from Debian's packages, and each other engine's image if it is missing. It needs mmdebstrap, and no registry
    Build {
        /// The image's name in Docker [default: proofhouse-checker:9.2, or proofhouse-checker:8.20 for trixie]
        #[arg(long)]
        image: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        options: BuildOptions,
        /// Do nothing if Docker has an image of that name
        #[arg(long)]
        if_missing: bool,
    },
    /// Write the image to a file, to carry it to other hosts
    Export {
        file: PathBuf,
        #[command(flatten)]
        name: Name,
    },
    /// Load a file that `image export` wrote
    Import {
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show an image's identity, its Rocq version, and whether our kernel can read what it compiles
    Inspect {
        #[command(flatten)]
        name: Name,
    },
    /// Make an image the one that a service judges with. Verdicts from any other stop counting
    Activate {
        #[command(flatten)]
        name: Name,
        /// The second image in which a proof must pass [default: none]
        #[arg(long, value_name = "IMAGE")]
        confirm_image: Option<String>,
        /// Activate it for the harnesses that ask for it by name, and leave the others alone
        #[arg(long, conflicts_with = "confirm_image")]
        by_name: bool,
        /// Activate it even if it has no exporter, so that no Rocq proof can be accepted in it
        #[arg(long)]
        allow_unscreened: bool,
        #[command(flatten)]
        database: DatabaseOptions,
    },
    /// Do the same for another engine than Rocq
    ActivateEngine {
        #[arg(value_name = "ENGINE=IMAGE", value_parser = engine_image)]
        engine_image: (EngineName, String),
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        database: DatabaseOptions,
    },
}

pub async fn run(command: Command) -> Result<()> {
    let docker = Docker::connect().await?;
    match command {
        Command::Build { image, json, options, if_missing } => {
            let image = image.unwrap_or_else(|| options.usual_name());
            if docker.find_image(&image).await?.is_none() || !if_missing {
                options.build_checker(&docker, &image).await?;
            }
            for engine in engines::all().iter().filter(|engine| engine.recipe.is_some()) {
                if docker.find_image(engine.image).await?.is_none() {
                    options.build_engine(&docker, engine).await?;
                }
            }
            let identity = docker.image(&image).await?.identity;
            terminal::answer(
                json,
                &json!({ "identity": identity }),
                format!("{image} has the identity {identity}"),
            );
        }
        Command::Export { file, name } => {
            let image = docker.image(&name.image).await?;
            docker.save_image(&image, &file).await?;
            terminal::answer(
                name.json,
                &json!({ "identity": image.identity }),
                format!("wrote {}", file.display()),
            );
        }
        Command::Import { file, json } => {
            let loaded = docker
                .load_image(&file)
                .await
                .with_context(|| format!("cannot import {}", file.display()))?;
            terminal::answer(json, &json!({ "loaded": loaded.trim() }), loaded.trim());
        }
        Command::Inspect { name } => describe(&docker, &name.image, name.json).await?,
        Command::Activate { name, confirm_image, by_name, allow_unscreened, database } => {
            let database = database.open().await?;
            let ready = async |name: &str| {
                let known = database
                    .toolchain(&Rocq::NAME, docker.image(name).await?.identity, Rocq::about().rules)
                    .await?;
                known.with_context(|| {
                    format!("no worker has {name} yet; start one with `--extra-image {name}` first")
                })
            };
            let (toolchain, confirming) =
                (ready(&name.image).await?, OptionFuture::from(confirm_image.as_deref().map(ready)).await);
            if let Some(shortcoming) = (Rocq::about().describe)(&toolchain).shortcoming {
                ensure!(allow_unscreened, "{} has {shortcoming}; insist with --allow-unscreened", name.image);
            }
            if !by_name {
                database
                    .confirm_with(&Rocq::NAME, confirming.transpose()?.map(|second| second.image))
                    .await?;
            }
            let image = toolchain.image;
            database
                .activate_image(
                    &ToolchainName { engine: Rocq::NAME, image: by_name.then(|| name.image.clone()) },
                    Some(image),
                )
                .await?;
            database.audit(AT_THE_DATABASE, &format!("activated the image {image}")).await?;
            terminal::answer(
                name.json,
                &json!({ "identity": image }),
                format!("the active image is {image}"),
            );
        }
        Command::ActivateEngine { engine_image: (engine, name), json, database } => {
            let (database, Prepared { toolchain, digest, .. }) =
                (database.open().await?, inspect(&docker, &engine, &name).await?);
            let (rank, image) =
                (engines::named(&engine).context("there is no such engine")?.rank, toolchain.image);
            database.activate_rules(&engine, toolchain.rules, rank).await?;
            database.register_toolchain(&toolchain, digest, rank).await?;
            database.activate_image(&ToolchainName::usual(&engine), Some(image)).await?;
            let deed = format!("activated the image {image} for {engine}");
            database.audit(AT_THE_DATABASE, &deed).await?;
            terminal::answer(json, &json!({ "identity": image }), deed);
        }
    }
    Ok(())
}

async fn describe(docker: &Docker, name: &str, as_json: bool) -> Result<()> {
    let Prepared { toolchain, trouble, .. } = inspect(docker, &Rocq::NAME, name).await?;
    let (Checker { rocq_version, exporter, .. }, Toolchain { image, rules, .. }) =
        (toolchain.facts()?, toolchain);
    let has_libraries = exporter.is_some_and(|exporter| exporter.has_libraries);
    let report = json!({
        "image": name, "identity": image, "rocq_version": rocq_version, "rules": rules,
        "screened": exporter.is_some(), "libraries_exported": has_libraries, "open_bugs": [],
    });
    let text = format!(
        "image:     {name}\nidentity:  {image}\nRocq:      {rocq_version}\nrules:     {}\nexporter:  {}\nlibraries: {}",
        rules.0,
        trouble.map_or("available".into(), |cause| format!("cannot be built: {cause}")),
        if has_libraries { "exported" } else { "not exported yet" },
    );
    terminal::answer(as_json, &report, text);
    Ok(())
}
