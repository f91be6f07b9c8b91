//! Makes an image ready to check proofs. These trusted steps also show that the sandbox works.

use anyhow::{Context, Result, bail};
use proofhouse_model::{Checker, Digest};
use proofhouse_rocq::toolchain;
use proofhouse_store::{Blobs, Database};

use crate::sandbox::{Docker, Home, LocalImage};

/// Finds an image's Rocq version and builds the screen in it. Also returns the screen, or why there is none.
pub async fn build_checker(
    docker: &Docker,
    home: &Home,
    image: &LocalImage,
) -> Result<(Checker, Result<Vec<u8>>)> {
    let version = rocq_version(docker, home, image).await?;
    let screen = docker.run_alone(home, image, &toolchain::screen_step(image.identity)).await?;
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
    let output = docker.run_alone(home, image, &toolchain::version_step(image.identity)).await.flatten();
    let output = output.with_context(|| format!("cannot run Rocq in the image {}", image.name))?;
    toolchain::parse_version(&String::from_utf8_lossy(&output)).context("Rocq printed no version")
}
