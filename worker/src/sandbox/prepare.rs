//! Makes an image ready to check proofs. These trusted steps also show that the sandbox works.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bytesize::ByteSize;
use proofhouse_model::step::{Limits, StepSpec};
use proofhouse_model::{Checker, Digest};
use proofhouse_rocq::toolchain::{self, OUTPUT};
use proofhouse_store::{Blobs, Database};
use tokio_util::sync::CancellationToken;

use super::container::{Container, Stop};
use super::{Docker, Home, LocalImage};
use crate::Printer;

const LIMITS: Limits = Limits { time: Duration::from_mins(10), memory: ByteSize::gib(2) };

/// Finds an image's Rocq version and builds the screen in it. Also returns the screen, or why there is none.
pub async fn build_checker(
    docker: &Docker,
    home: &Home,
    image: &LocalImage,
) -> Result<(Checker, Result<Vec<u8>>)> {
    let version = rocq_version(docker, home, image).await?;
    let screen = run(docker, home, image, &toolchain::screen_step(image.identity)).await?;
    let checker = Checker {
        image: image.identity,
        image_name: image.name.clone(),
        rocq_version: version,
        rules: toolchain::rules(),
        screen: screen.as_ref().ok().map(Digest::of),
        confirmed_by: None,
    };
    Ok((checker, screen))
}

/// Tells the service that `image` is ready. A screen that the service already has for it stands.
pub async fn register_checker(
    docker: &Docker,
    home: &Home,
    image: &LocalImage,
    database: &Database,
    blobs: &Blobs,
    allow_unscreened: bool,
) -> Result<Checker> {
    if let Some(known) = database.checker(image.identity, toolchain::rules()).await?
        && let Some(screen) = known.screen
        && blobs.download(screen, &mut tokio::io::sink()).await.is_ok()
    {
        // Nothing is left to build, but a host that drops a limit must still fail now.
        rocq_version(docker, home, image).await?;
        let known = Checker { image_name: image.name.clone(), ..known };
        database.register_checker(&known).await?;
        return Ok(known);
    }
    let (checker, screen) = build_checker(docker, home, image).await?;
    match screen {
        Ok(screen) => drop(blobs.put(screen).await?),
        Err(cause) if allow_unscreened => {
            tracing::warn!("{} will not screen proofs for the kernel's known bugs: {cause:#}", image.name)
        }
        Err(cause) => bail!(
            "the screen for known kernel bugs cannot be built in {}. Add Rocq's OCaml libraries to the image \
             (Debian: libcoq-core-ocaml-dev), or take the risk with --allow-unscreened. The cause: {cause:#}",
            image.name
        ),
    }
    database.register_checker(&checker).await?;
    Ok(checker)
}

async fn rocq_version(docker: &Docker, home: &Home, image: &LocalImage) -> Result<String> {
    let output = run(docker, home, image, &toolchain::version_step(image.identity)).await.flatten();
    let output = output.with_context(|| format!("cannot run Rocq in the image {}", image.name))?;
    toolchain::parse_version(&String::from_utf8_lossy(&output)).context("Rocq printed no version")
}

/// The outer error is the sandbox's, and the inner one the step's.
async fn run(docker: &Docker, home: &Home, image: &LocalImage, spec: &StepSpec) -> Result<Result<Vec<u8>>> {
    let scratch = home.scratch(spec)?;
    let exit = docker
        .run(
            &Container { home, image, spec, scratch: &scratch, limits: LIMITS },
            Printer::default(),
            &CancellationToken::new(),
        )
        .await?;
    Ok(match exit.stop {
        Stop::Exited(0) => Ok(std::fs::read(scratch.outputs().join(OUTPUT))?),
        Stop::Exited(_) => Err(anyhow!(
            "{:.2000}",
            Vec::from_iter(String::from_utf8_lossy(&exit.log).split_whitespace()).join(" ")
        )),
        _ => Err(anyhow!("it reached a limit")),
    })
}
