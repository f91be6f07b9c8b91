//! Makes an image ready to check proofs. These trusted steps also show that the sandbox works.

use anyhow::{Context, Result, bail};
use proofhouse_core::{Checker, Digest, Exporter};
use proofhouse_rocq::toolchain::{self, Contents};
use proofhouse_store::{Blobs, Database};

use crate::sandbox::{Docker, Home, LocalImage};

/// Finds out what an image holds, and builds the exporter in it. Also returns the exporter, or why there is none.
pub async fn build_checker(
    docker: &Docker,
    home: &Home,
    image: &LocalImage,
) -> Result<(Checker, Result<Vec<u8>>)> {
    let Contents { rocq_version, has_libraries } = contents(docker, home, image).await?;
    let built = docker.run_briefly(home, image, &toolchain::exporter_step(image.identity)).await?;
    let exporter = built.as_ref().ok().map(|executable| Exporter {
        executable: Digest::of(executable),
        sources: toolchain::exporter_digest(),
        has_libraries,
    });
    let checker = Checker {
        image: image.identity,
        image_name: image.name.clone(),
        rocq_version,
        rules: toolchain::rules(),
        exporter,
        screen: None,
        confirmed_by: None,
    };
    Ok((checker, built))
}

/// Tells the service that `image` is ready. An exporter that the service already has from the same sources stands.
pub async fn register_checker(
    docker: &Docker,
    home: &Home,
    image: &LocalImage,
    database: &Database,
    blobs: &Blobs,
    may_lack_exporter: bool,
) -> Result<Checker> {
    if let Some(known) = database.checker(image.identity, toolchain::rules()).await?
        && let Some(exporter) =
            known.exporter.filter(|exporter| exporter.sources == toolchain::exporter_digest())
        && blobs.is_intact(exporter.executable).await.unwrap_or(false)
    {
        // Nothing is left to build, but a host that drops a limit must still fail now.
        contents(docker, home, image).await?;
        let known = Checker { image_name: image.name.clone(), ..known };
        database.register_checker(&known).await?;
        return Ok(known);
    }
    let (checker, exporter) = build_checker(docker, home, image).await?;
    match exporter {
        Ok(exporter) => drop(blobs.put(exporter).await?),
        Err(cause) if may_lack_exporter => {
            tracing::warn!(
                "{} can only compile proofs, since the exporter cannot be built in it: {cause:#}",
                image.name
            )
        }
        Err(cause) => bail!(
            "the exporter cannot be built in {}, so no Rocq proof could be accepted. Add Rocq's OCaml libraries to the \
             image (Debian: libcoq-core-ocaml-dev), or start without it with --allow-unscreened. The cause: {cause:#}",
            image.name
        ),
    }
    database.register_checker(&checker).await?;
    Ok(checker)
}

async fn contents(docker: &Docker, home: &Home, image: &LocalImage) -> Result<Contents> {
    let output = docker.run_briefly(home, image, &toolchain::contents_step(image.identity)).await.flatten();
    let hint = if docker.is_a_snap {
        ". Docker's snap cannot run containers that may gain no privileges; install the package docker.io instead"
    } else {
        ""
    };
    let output = output.with_context(|| format!("cannot run Rocq in the image {}{hint}", image.name))?;
    Contents::parse(&String::from_utf8_lossy(&output)).context("Rocq printed no version")
}
