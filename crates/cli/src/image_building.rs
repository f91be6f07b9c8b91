//! Builds images from Debian's packages, with the scripts of `deploy/`.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use proofhouse_core::engine::About;
use proofhouse_rocq::toolchain::image_files;
use proofhouse_sandbox::Docker;
use tempfile::TempDir;
use tokio::process::Command;

macro_rules! embedded {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../../", $path)))),*] };
}

const SCRIPTS: [(&str, &str); 9] = embedded![
    "deploy/checker/build.sh",
    "deploy/checker/export-libraries.sh",
    "deploy/checker/finish.sh",
    "deploy/checker/list-libraries.sh",
    "deploy/checker/packages-8.txt",
    "deploy/checker/packages.txt",
    "deploy/checker/snapshot.txt",
    "deploy/images/debian-keys.asc",
    "deploy/images/root.sh"
];
const ENGINES_SUITE: &str = "trixie";
const ROOT: &str = "root.tar";

#[derive(Args, Default)]
pub struct BuildOptions {
    /// The build fails if Debian has another version [default: 8.20.1 for trixie, and otherwise 9.2]
    #[arg(long, value_name = "VERSION")]
    rocq_version: Option<String>,
    /// The Debian suite. trixie has Coq 8.20, with MathComp and Coquelicot among its packages
    #[arg(long, default_value = "forky")]
    suite: String,
    /// A Debian mirror or snapshot [default: Debian's own, and the snapshot if that has another Rocq]
    #[arg(long, value_name = "URL")]
    mirror: Option<String>,
    /// That snapshot [default: Debian's of a day when it had Rocq 9.2]
    #[arg(long, value_name = "URL")]
    snapshot: Option<String>,
    /// Also install this Debian package, such as libcoq-iris. It can be repeated
    #[arg(long, value_name = "DEB", value_parser = package, value_delimiter = ',')]
    package: Vec<String>,
    /// Run mmdebstrap, and nothing else, through sudo
    #[arg(long)]
    sudo: bool,
}

/// A name by Debian's rules, with a version if need be. mmdebstrap would take anything else for a pattern or a path.
fn package(text: &str) -> Result<String> {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:=~".contains(c));
    ensure!(is_plain, "it is not the name of a Debian package");
    Ok(text.into())
}

impl BuildOptions {
    fn rocq_version(&self) -> &str {
        self.rocq_version.as_deref().unwrap_or(if self.suite == "trixie" { "8.20.1" } else { "9.2" })
    }

    /// Each version has its own, so that one never replaces another.
    pub fn usual_name(&self) -> String {
        let series = Vec::from_iter(self.rocq_version().split('.').take(2));
        format!("proofhouse-checker:{}", series.join("."))
    }

    pub async fn build_checker(&self, docker: &Docker, name: &str) -> Result<()> {
        let scratch = unpack_scripts()?;
        let mut build = self.script(scratch.path(), "deploy/checker/build.sh");
        build.arg(ROOT).args(&self.package).stdout(std::io::stderr());
        build.env("ROCQ_VERSION", self.rocq_version()).env("SUITE", &self.suite);
        build.env("SNAPSHOT", self.snapshot.as_deref().unwrap_or_default());
        run(build).await?;
        docker.import_root(&scratch.path().join(ROOT), name).await
    }

    pub async fn build_engine(&self, docker: &Docker, engine: &About) -> Result<()> {
        let recipe = engine.recipe.with_context(|| format!("{} has no recipe", engine.image))?;
        let scratch = unpack_scripts()?;
        let mut build = self.script(scratch.path(), "deploy/images/root.sh");
        build.args([ENGINES_SUITE, recipe.packages]).args(recipe.options);
        build.arg(format!(r#"--customize-hook=chroot "$1" {}"#, recipe.probe));
        build.stdout(File::create(scratch.path().join(ROOT))?);
        run(build).await?;
        docker.import_root(&scratch.path().join(ROOT), engine.image).await
    }

    fn script(&self, folder: &Path, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.current_dir(folder).arg(script).env("MIRROR", self.mirror.as_deref().unwrap_or_default());
        command.env("AS_ROOT", if self.sudo { "sudo" } else { "" });
        command
    }
}

/// For `dev` and `check`, which have no flags for it and must not ask for a password.
pub fn build_on_first_use(docker: Docker, engine: About) -> futures::future::BoxFuture<'static, Result<()>> {
    Box::pin(async move { BuildOptions::default().build_engine(&docker, &engine).await })
}

fn unpack_scripts() -> Result<TempDir> {
    let scratch = TempDir::with_prefix("proofhouse-image-")?;
    let exporter = image_files().into_iter().map(|(path, text)| (format!("engines/rocq/{path}"), text));
    for (path, text) in exporter.chain(SCRIPTS.map(|(path, text)| (path.into(), text.into()))) {
        let file = scratch.path().join(path);
        fs::create_dir_all(file.parent().unwrap_or(scratch.path()))?;
        fs::write(file, text)?;
    }
    Ok(scratch)
}

async fn run(mut script: Command) -> Result<()> {
    let status = script.kill_on_drop(true).status().await.context("cannot run sh")?;
    ensure!(status.success(), "the image was not built; the cause is above");
    Ok(())
}
