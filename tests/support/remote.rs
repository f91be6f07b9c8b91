use std::path::PathBuf;

use tempfile::TempDir;

use super::{Tree, output_of, text};

/// A git repository, for a service to follow.
pub struct Remote(TempDir);

impl Remote {
    pub const BRANCH: &str = "statements";

    pub fn new(tree: &Tree) -> Self {
        let remote = Self(TempDir::new().unwrap());
        remote.git(&["init", "--quiet", "--initial-branch", Self::BRANCH]);
        remote.commit(tree);
        remote
    }

    /// What `--catalog` takes.
    pub fn url(&self) -> PathBuf {
        format!("file://{}", self.0.path().display()).into()
    }

    /// Makes `tree` the branch's whole content, and returns the commit.
    pub fn commit(&self, tree: &Tree) -> String {
        self.git(&["rm", "-r", "--quiet", "--ignore-unmatch", "."]);
        self.amend(tree)
    }

    /// Commits `files` over what is there.
    pub fn amend(&self, files: &Tree) -> String {
        files.write_into(self.0.path());
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Change the catalog"]);
        self.git(&["rev-parse", "HEAD"]).trim().into()
    }

    /// Commits `files` over `parent` in a fork, less the `removed` paths. Only `reference` brings the
    /// commit into this repository.
    pub fn propose(&self, reference: &str, parent: &str, files: &Tree, removed: &[&str]) -> String {
        let (fork, url) = (Self(TempDir::new().unwrap()), self.url());
        fork.git(&["init", "--quiet"]);
        fork.git(&["fetch", "--quiet", text(&url), parent]);
        fork.git(&["checkout", "--quiet", "FETCH_HEAD"]);
        removed.iter().for_each(|path| drop(fork.git(&["rm", "-r", "--quiet", path])));
        let head = fork.amend(files);
        fork.git(&["push", "--quiet", "--force", text(&url), &format!("HEAD:{reference}")]);
        head
    }

    pub fn merge(&self, commit: &str) -> String {
        self.git(&["merge", "--quiet", "--no-ff", "--message", "Merge", commit]);
        self.git(&["rev-parse", "HEAD"]).trim().into()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let settings = ["user.name=test", "user.email=test@example.org", "commit.gpgSign=false", "gc.auto=0"];
        let settings = settings.map(|setting| ["-c", setting]).concat();
        output_of("git", &[&["-C", text(self.0.path())], &settings[..], arguments].concat())
    }
}
