//! What this engine keeps in a toolchain, and how it makes an image ready.

use anyhow::{Context, Result};
use proofhouse_core::engine::{About, Description, Prepared, Workshop};
use proofhouse_core::{Digest, Toolchain};
use serde::{Deserialize, Serialize};

use crate::toolchain::{Contents, contents_step, exporter_digest, exporter_step};

/// A toolchain's facts. Receipts hold them, so their JSON form is a format.
#[derive(Serialize, Deserialize)]
pub struct Checker {
    pub rocq_version: String,
    /// `None` if it cannot be built in this image. Our kernel then has nothing to read, and accepts nothing.
    pub exporter: Option<Exporter>,
}

/// The program that writes compiled files in our kernel's format, built for one image.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Exporter {
    pub executable: Digest,
    /// What it was built from.
    pub sources: Digest,
    /// Whether the image holds the exports of its own libraries. If not, steps make those that are needed.
    pub has_libraries: bool,
}

pub fn exporter_of(toolchain: &Toolchain) -> Option<Exporter> {
    toolchain.facts::<Checker>().ok()?.exporter
}

pub fn describe(toolchain: &Toolchain) -> Description {
    Description {
        tool: toolchain.facts().ok().map(|checker: Checker| format!("Rocq {}", checker.rocq_version)),
        shortcoming: exporter_of(toolchain)
            .is_none()
            .then_some("no exporter, so no Rocq proof can be accepted in it"),
    }
}

/// An exporter that is `known` to come from the same sources stands.
pub async fn prepare(about: About, workshop: &impl Workshop, known: Option<Toolchain>) -> Result<Prepared> {
    let (image, name) = workshop.image();
    // This runs even if nothing is left to build, since a host that drops a limit must fail now.
    let contents = workshop.run(&contents_step(image)).await.flatten();
    let contents = contents.with_context(|| format!("cannot run Rocq in the image {name}"))?;
    let Contents { rocq_version, has_libraries } =
        Contents::parse(&String::from_utf8_lossy(&contents)).context("Rocq printed no version")?;

    let sources = exporter_digest();
    let exporter = match known.as_ref().and_then(exporter_of) {
        Some(known) if known.sources == sources && workshop.has(known.executable).await => Ok(known),
        _ => match workshop.run(&exporter_step(image)).await? {
            Ok(built) => Ok(Exporter { executable: workshop.store(built).await?, sources, has_libraries }),
            Err(cause) => Err(format!(
                "{cause:#}. Add Rocq's OCaml libraries to the image (Debian: libcoq-core-ocaml-dev)"
            )),
        },
    };
    let digest = Digest::of_json(&(image, about.rules, exporter.is_ok()));
    let facts = serde_json::to_value(Checker { rocq_version, exporter: exporter.as_ref().ok().copied() })?;
    let toolchain = Toolchain { facts: serde_json::from_value(facts)?, ..about.toolchain_in(workshop) };
    Ok(Prepared { toolchain, digest, trouble: exporter.err() })
}
