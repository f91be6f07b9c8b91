//! A catalog's repository, and this server's checkout of it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use proofhouse_core::CommitId;
use tokio::io::{AsyncRead, AsyncReadExt};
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

/// Overrides any `.gitattributes`, so that a checkout and an archive have the same bytes.
const ATTRIBUTES: &str = "* -text -eol -ident -filter -working-tree-encoding -export-ignore -export-subst\n";

/// A few small objects can stand for a tree of any size, so each run of git is bounded.
const MAX_TIME: Duration = Duration::from_mins(30);
/// In KiB. Setting it fails only if the limit is lower already.
const WITH_BOUNDED_MEMORY: &str = r#"ulimit -d 8388608 2>/dev/null; exec "$0" "$@""#;
const MAX_OUTPUT: u64 = 32 << 20;

#[derive(Debug, thiserror::Error)]
#[error("it is too large: git has more than {} MiB to say of it", MAX_OUTPUT >> 20)]
pub struct TooLarge;

pub struct Remote {
    pub(super) url: String,
    /// `None` for the repository's default branch.
    pub(super) branch: Option<String>,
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
        let info = remote.checkout.join(".git/info");
        fs::create_dir_all(&info).and_then(|()| fs::write(info.join("attributes"), ATTRIBUTES))?;
        Ok(remote)
    }

    pub(super) fn checkout(&self) -> &Path {
        &self.checkout
    }

    /// Where GitHub keeps the files of the repository's releases, if that is where it is.
    pub(crate) fn releases(&self) -> Option<String> {
        let (_, repository) =
            self.url.split_once("github.com/").or_else(|| self.url.split_once("github.com:"))?;
        let repository = repository.trim_end_matches('/').trim_end_matches(".git");
        Some(format!("https://github.com/{repository}/releases/download/{{release}}"))
    }

    /// Returns the commit at the head of the branch.
    pub(crate) async fn fetch(&self) -> Result<CommitId> {
        let source = self.branch.as_ref().map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
        self.fetch_as(&source, FETCHED).await.context("cannot fetch the catalog")
    }

    pub(super) async fn fetch_as(&self, source: &str, local: &str) -> Result<CommitId> {
        let refspec = format!("+{source}:{local}");
        self.git(&["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", &self.url, &refspec])
            .await?;
        Ok(self.git(&["rev-parse", "--verify", local]).await?.trim().parse()?)
    }

    /// Writes only the files that differ.
    pub(crate) async fn check_out(&self, commit: &CommitId) -> Result<()> {
        self.git(&["checkout", "--quiet", "--force", "--detach", commit.as_str()]).await.map(drop)
    }

    pub(super) async fn git(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments, &[0]).await?).into())
    }

    /// What git prints, if it ends with one of the `expected` statuses.
    pub(super) async fn run(&self, arguments: &[&str], expected: &[i32]) -> Result<Vec<u8>> {
        let mut git = Command::new("sh");
        git.args(["-c", WITH_BOUNDED_MEMORY, "git"])
            .current_dir(&self.checkout)
            .env("GIT_DIR", ".git")
            .env("GIT_WORK_TREE", ".")
            .env_remove("GIT_INDEX_FILE");
        git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_LFS_SKIP_SMUDGE", "1").env("GIT_LITERAL_PATHSPECS", "1");
        git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        let mut git = git.spawn().context("cannot run git")?;
        let ended = async {
            let (output, message) = tokio::try_join!(bounded(git.stdout.take()), bounded(git.stderr.take()))?;
            anyhow::Ok((git.wait().await?, output, message))
        };
        let (status, output, message) =
            tokio::time::timeout(MAX_TIME, ended).await.context("git took too long")??;
        // The message is shown in public, and the URL may hold a password.
        let message = String::from_utf8_lossy(&message).replace(&self.url, "<the catalog's URL>");
        ensure!(
            status.code().is_some_and(|code| expected.contains(&code)),
            "{:.1000}",
            Vec::from_iter(message.split_whitespace()).join(" ")
        );
        Ok(output)
    }
}

async fn bounded(stream: Option<impl AsyncRead + Unpin>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.context("git has no pipe")?.take(MAX_OUTPUT + 1).read_to_end(&mut bytes).await?;
    ensure!(bytes.len() as u64 <= MAX_OUTPUT, TooLarge);
    Ok(bytes)
}
