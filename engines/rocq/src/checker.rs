//! What this engine keeps in a toolchain, and how it makes an image ready.

use anyhow::{Context, Result};
use proofhouse_core::engine::{About, Description, Prepared, Workshop};
use proofhouse_core::{Command, Digest, Toolchain};
use serde::{Deserialize, Serialize};

use crate::toolchain::{Contents, contents_step, exporter_digest, exporter_step, warm_digest, warm_step};

/// The warm compiler reaches into Rocq's state, so it is used only where it has been compared with the plain one.
const WARM_VERSIONS: [&str; 2] = ["9.2.", "8.20."];

/// A toolchain's facts. Receipts hold them, so their JSON form is a format.
#[derive(Serialize, Deserialize)]
pub struct Checker {
    pub rocq_version: String,
    /// `None` if it cannot be built in this image. Our kernel then has nothing to read, and accepts nothing.
    pub exporter: Option<Exporter>,
    /// With none, each compile loads its imports anew. No verdict depends on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warm: Option<WarmCompiler>,
}

impl Checker {
    pub fn is_coq_8(&self) -> bool {
        self.rocq_version.starts_with("8.")
    }

    /// Both take the same options.
    pub fn compiler(&self) -> Command {
        if self.is_coq_8() { Command::named("coqc") } else { Command::named("rocq").with(["compile"]) }
    }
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

/// A compiler that loads a file's leading imports once, and forks for each file.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct WarmCompiler {
    pub executable: Digest,
    pub sources: Digest,
}

pub fn warm_compiler_of(toolchain: &Toolchain) -> Option<WarmCompiler> {
    toolchain.facts::<Checker>().ok()?.warm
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

/// What is `known` of the image from the same sources stands.
pub async fn prepare(about: About, workshop: &impl Workshop, known: Option<Toolchain>) -> Result<Prepared> {
    let (image, name) = workshop.image();
    let sources = exporter_digest();
    let Contents { rocq_version, has_libraries } = match known.as_ref().and_then(|known| known.facts().ok()) {
        Some(Checker { rocq_version, exporter: Some(known), .. }) if known.sources == sources => {
            Contents { rocq_version, has_libraries: known.has_libraries }
        }
        _ => {
            let contents = workshop.run(&contents_step(image)).await.flatten();
            let contents = contents.with_context(|| format!("cannot run Rocq in the image {name}"))?;
            Contents::parse(&String::from_utf8_lossy(&contents)).context("Rocq printed no version")?
        }
    };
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
    let mut warm = None;
    if exporter.is_ok() && WARM_VERSIONS.iter().any(|version| rocq_version.starts_with(version)) {
        warm = prepare_warm_compiler(workshop, known.as_ref().and_then(warm_compiler_of)).await?;
    }
    let facts =
        serde_json::to_value(Checker { rocq_version, exporter: exporter.as_ref().ok().copied(), warm })?;
    let toolchain = Toolchain { facts: serde_json::from_value(facts)?, ..about.toolchain_in(workshop) };
    Ok(Prepared { toolchain, digest, trouble: exporter.err() })
}

async fn prepare_warm_compiler(
    workshop: &impl Workshop,
    known: Option<WarmCompiler>,
) -> Result<Option<WarmCompiler>> {
    let ((image, name), sources) = (workshop.image(), warm_digest());
    Ok(match known {
        Some(known) if known.sources == sources && workshop.has(known.executable).await => Some(known),
        _ => match workshop.run(&warm_step(image)).await? {
            Ok(built) => Some(WarmCompiler { executable: workshop.store(built).await?, sources }),
            Err(cause) => {
                tracing::warn!("each compile in {name} will load its imports anew: {cause:#}");
                None
            }
        },
    })
}
