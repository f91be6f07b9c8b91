use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use futures::future::OptionFuture;
use proofhouse_core::engine;
use proofhouse_rocq::toolchain::rules;
use proofhouse_worker::checkers::build_checker;
use proofhouse_worker::engines::RECIPES;
use proofhouse_worker::sandbox::{Docker, Home};
use serde_json::json;

use crate::data::Data;
use crate::image_building::BuildOptions;
use crate::options::{AT_THE_DATABASE, DEFAULT_IMAGE, DatabaseOptions, engine_image};
use crate::terminal;

#[derive(Args)]
pub struct Name {
    /// The image's name in Docker
    #[arg(long, default_value = DEFAULT_IMAGE)]
    image: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build the checker image from Debian's packages, and each other engine's image if it is missing. It needs mmdebstrap, and no registry
    Build {
        #[command(flatten)]
        name: Name,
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
        /// Activate it even if it has no exporter, so that no Rocq proof can be accepted in it
        #[arg(long)]
        allow_unscreened: bool,
        #[command(flatten)]
        database: DatabaseOptions,
    },
    /// Do the same for another engine than Rocq
    ActivateEngine {
        #[arg(value_name = "ENGINE=IMAGE", value_parser = engine_image)]
        engine_image: (&'static engine::Recipe, String),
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
        Command::Build { name: Name { image, json }, options, if_missing } => {
            if docker.find_image(&image).await?.is_none() || !if_missing {
                options.build_checker(&docker, &image).await?;
            }
            for engine in &RECIPES {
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
        Command::Inspect { name } => inspect(&docker, &name.image, name.json).await?,
        Command::Activate { name, confirm_image, allow_unscreened, database } => {
            let database = database.open().await?;
            let ready = async |name: &str| {
                let image = docker.image(name).await?.identity;
                let is_ready = database.checker(image, rules()).await?.is_some();
                ensure!(is_ready, "no worker has {name} yet; start one with `--extra-image {name}` first");
                Ok(image)
            };
            let (image, confirming) =
                (ready(&name.image).await?, OptionFuture::from(confirm_image.as_deref().map(ready)).await);
            ensure!(
                allow_unscreened
                    || database
                        .checker(image, rules())
                        .await?
                        .is_some_and(|checker| checker.exporter.is_some()),
                "{} has no exporter, so no Rocq proof can be accepted in it; insist with --allow-unscreened",
                name.image
            );
            database.confirm_with(confirming.transpose()?).await?;
            database.activate_image(image).await?;
            database.audit(AT_THE_DATABASE, &format!("activated the image {image}")).await?;
            terminal::answer(
                name.json,
                &json!({ "identity": image }),
                format!("the active image is {image}"),
            );
        }
        Command::ActivateEngine { engine_image: (recipe, name), json, database } => {
            let (database, image) = (database.open().await?, docker.image(&name).await?.identity);
            database.activate_engine(recipe, image).await?;
            let deed = format!("activated the image {image} for {}", recipe.engine);
            database.audit(AT_THE_DATABASE, &deed).await?;
            terminal::answer(json, &json!({ "identity": image }), deed);
        }
    }
    Ok(())
}

async fn inspect(docker: &Docker, name: &str, as_json: bool) -> Result<()> {
    let image = docker.image(name).await?;
    let data = Data::temporary(docker).await?;
    let (checker, exporter) = build_checker(docker, &Home::open(&data.folder, docker).await?, &image).await?;
    let has_libraries = checker.exporter.is_some_and(|exporter| exporter.has_libraries);
    if as_json {
        let report = json!({
            "image": name, "identity": checker.image, "rocq_version": checker.rocq_version, "rules": checker.rules,
            "screened": exporter.is_ok(), "libraries_exported": has_libraries, "open_bugs": [],
        });
        println!("{report:#}");
        return Ok(());
    }
    println!(
        "image:     {name}\nidentity:  {}\nRocq:      {}\nrules:     {}\nexporter:  {}\nlibraries: {}",
        checker.image,
        checker.rocq_version,
        checker.rules.0,
        exporter.map_or_else(|cause| format!("cannot be built: {cause:#}"), |_| "available".into()),
        if has_libraries { "exported" } else { "not exported yet" },
    );
    Ok(())
}
