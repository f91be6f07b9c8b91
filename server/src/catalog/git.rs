//! A catalog's repository, and this server's checkout of it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;
use walkdir::WalkDir;

const FETCHED: &str = "refs/catalog/head";
/// The checkout gets the repository's bytes whatever the host's settings, and nothing in it is run
/// or followed. A transfer that stalls for a minute is given up.
const SETTINGS: [&str; 8] = [
    "core.autocrlf=false",
    "core.symlinks=false",
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.autoDetach=false",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
];

pub struct Remote {
    url: String,
    /// `None` for the repository's default branch.
    branch: Option<String>,
    checkout: PathBuf,
    _lock: File,
}

impl Remote {
    /// Keeps a checkout in `folder`, which no other process may be using.
    pub async fn open(url: &str, branch: Option<&str>, folder: &Path) -> Result<Self> {
        let checkout = std::path::absolute(folder.join("checkout"))?;
        fs::create_dir_all(&checkout).with_context(|| format!("cannot create {}", checkout.display()))?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().with_context(|| {
            format!("another proofhouse is using {}; give another --data", folder.display())
        })?;
        // Only a crash can have left these.
        let files = WalkDir::new(checkout.join(".git")).into_iter().flatten();
        files
            .filter(|file| file.path().extension().is_some_and(|end| end == "lock"))
            .try_for_each(|file| fs::remove_file(file.path()))?;

        // git runs in the checkout, from where a relative path would lead elsewhere.
        let url = fs::canonicalize(url).map_or(url.into(), |path| path.display().to_string());
        let remote = Self { url, branch: branch.map(Into::into), checkout, _lock: lock };
        remote.git(&["init", "--quiet"]).await?;
        Ok(remote)
    }

    pub(super) fn checkout(&self) -> &Path {
        &self.checkout
    }

    /// Where GitHub keeps the files of the repository's releases, if that is where it is.
    pub(super) fn releases(&self) -> Option<String> {
        let (_, repository) =
            self.url.split_once("github.com/").or_else(|| self.url.split_once("github.com:"))?;
        let repository = repository.trim_end_matches('/').trim_end_matches(".git");
        Some(format!("https://github.com/{repository}/releases/download/{{release}}"))
    }

    /// Returns the commit at the head of the branch.
    pub(super) async fn fetch(&self) -> Result<String> {
        let source = self.branch.as_ref().map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
        let refspec = format!("+{source}:{FETCHED}");
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", &self.url, &refspec];
        self.git(&fetch).await.context("cannot fetch the catalog")?;
        self.git(&["rev-parse", "--verify", FETCHED]).await
    }

    /// Writes only the files that differ.
    pub(super) async fn check_out(&self, commit: &str) -> Result<()> {
        self.git(&["checkout", "--quiet", "--force", "--detach", commit]).await.map(drop)
    }

    async fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        git.current_dir(&self.checkout)
            .env("GIT_DIR", ".git")
            .env("GIT_WORK_TREE", ".")
            .env_remove("GIT_INDEX_FILE");
        git.env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_LFS_SKIP_SMUDGE", "1")
            .stdin(Stdio::null())
            .kill_on_drop(true);
        let output =
            git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments).output().await;
        let output = output.context("cannot run git: install it")?;
        // The message is shown in public, and the URL may hold a password.
        let message = String::from_utf8_lossy(&output.stderr).replace(&self.url, "<the catalog's URL>");
        ensure!(output.status.success(), "{:.1000}", Vec::from_iter(message.split_whitespace()).join(" "));
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }
}
