//! What a commit would do to the catalog's branch. Nothing of it is ever checked out.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use proofhouse_core::pull_request::{MERGE_QUEUES, Subject};
use proofhouse_core::upload::{IntakeError, MAX_UNPACKED, Refusal};
use proofhouse_core::{CommitId, Digest};

use super::Remote;
use crate::services::upload::Upload;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Becomes {
    File,
    /// A link or a submodule.
    Special,
    Nothing,
}

#[derive(Debug)]
pub struct Change {
    pub path: String,
    pub becomes: Becomes,
}

/// The changes from one commit or tree to another.
pub struct Difference {
    pub from: String,
    pub to: String,
    pub changes: Vec<Change>,
}

pub struct Merge {
    /// From the merge base to the head, as GitHub shows it.
    pub proposed: Difference,
    /// From the base to the merged tree. It has other paths where the base has renamed a file.
    pub effect: Difference,
    pub conflicts: BTreeSet<String>,
}

fn local_name(subject: &Subject) -> String {
    format!("refs/checks/{}", Digest::of(subject.to_string()))
}

impl Remote {
    pub(crate) async fn branch(&self) -> Result<String> {
        if let Some(branch) = &self.branch {
            return Ok(branch.clone());
        }
        let listed = self.git(&["ls-remote", "--symref", "--", &self.url, "HEAD"]).await?;
        let branch = listed.strip_prefix("ref: refs/heads/").and_then(|rest| rest.split_once('\t'));
        Ok(branch.context("the catalog's repository has no default branch")?.0.into())
    }

    /// The groups in the merge queue of `branch`, with their heads.
    pub(crate) async fn merge_queue(&self, branch: &str) -> Result<Vec<(Subject, CommitId)>> {
        let listed = self
            .git(&["ls-remote", "--heads", "--", &self.url, &format!("{MERGE_QUEUES}/{branch}/*")])
            .await?;
        let group = |line: &str| {
            let (head, name) = line.split_once('\t')?;
            let subject = name.parse().ok()?;
            matches!(&subject, Subject::MergeGroup { branch: own, .. } if own == branch)
                .then_some((subject, head.parse().ok()?))
        };
        Ok(listed.lines().filter_map(group).collect())
    }

    pub(crate) async fn fetch_head(&self, subject: &Subject) -> Result<CommitId> {
        self.fetch_as(&subject.to_string(), &local_name(subject))
            .await
            .with_context(|| format!("cannot fetch {subject}"))
    }

    pub(crate) async fn forget(&self, subject: &Subject) -> Result<()> {
        self.git(&["update-ref", "-d", &local_name(subject)]).await.map(drop)
    }

    pub(crate) async fn tidy(&self) -> Result<()> {
        self.git(&["gc", "--auto", "--quiet"]).await.map(drop)
    }

    /// `None` if the two have no history in common.
    pub(crate) async fn merge(&self, base: &CommitId, head: &CommitId) -> Result<Option<Merge>> {
        let (base, head) = (base.as_str(), head.as_str());
        let ancestor = String::from_utf8(self.run(&["merge-base", base, head], &[0, 1]).await?)?;
        if ancestor.is_empty() {
            return Ok(None);
        }
        let proposed = self.difference(ancestor.trim(), head).await?;
        let merged = self
            .run(&["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head], &[0, 1])
            .await;
        let merged = merged.context("cannot merge, which needs git 2.38 or later")?;
        let merged = String::from_utf8_lossy(&merged);
        let mut fields = merged.split_terminator('\0');
        let effect = self.difference(base, fields.next().context("git made no merged tree")?).await?;
        Ok(Some(Merge { proposed, effect, conflicts: fields.map(Into::into).collect() }))
    }

    async fn difference(&self, from: &str, to: &str) -> Result<Difference> {
        let listed = self
            .git(&["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to])
            .await?;
        let fields = Vec::from_iter(listed.split_terminator('\0'));
        let change = |pair: &[&str]| Change {
            path: pair[1].into(),
            becomes: match pair[0].split(' ').nth(1) {
                Some("100644" | "100755") => Becomes::File,
                Some("000000") => Becomes::Nothing,
                _ => Becomes::Special,
            },
        };
        Ok(Difference {
            from: from.into(),
            to: to.into(),
            changes: fields.chunks_exact(2).map(change).collect(),
        })
    }

    /// git's name for the file or folder at `path`, if there is one.
    pub(crate) async fn object(&self, tree: &str, path: &str) -> Result<Option<String>> {
        let listed = self.git(&["ls-tree", "--object-only", tree, "--", path]).await?;
        Ok(listed.lines().next().map(Into::into))
    }

    /// Empty if there is no such file.
    pub(crate) async fn read(&self, tree: &str, path: &str) -> Result<Vec<u8>> {
        let listed = self.git(&["ls-tree", "--format=%(objecttype) %(objectname)", tree, "--", path]).await?;
        match listed.trim().strip_prefix("blob ") {
            Some(object) => self.run(&["cat-file", "blob", object], &[0]).await,
            None => Ok(Vec::new()),
        }
    }

    /// Single files, under the limits of any upload.
    pub(crate) async fn upload_of_files(&self, tree: &str, paths: &[String]) -> Result<Upload, IntakeError> {
        let mut upload = Upload::new()?;
        for path in paths {
            upload.add_file(path, &self.read(tree, path).await?[..])?;
        }
        Ok(upload)
    }

    /// The files under `folder`, by path from the root, under the limits of any upload.
    pub(crate) async fn upload_of(&self, tree: &str, folder: &str) -> Result<Upload, IntakeError> {
        let mut upload = Upload::new()?;
        let sizes =
            self.git(&["ls-tree", "-r", "--format=%(objectsize)", tree, "--", &format!("{folder}/")]).await?;
        if sizes.is_empty() {
            return Ok(upload);
        }
        if sizes.lines().filter_map(|size| size.parse::<u64>().ok()).sum::<u64>() > MAX_UNPACKED.as_u64() {
            return Err(Refusal::too_large(format!("{folder}/ holds more than {MAX_UNPACKED}")).into());
        }
        let archive = tempfile::NamedTempFile::new().context("cannot create a temporary file")?;
        let (output, prefix) =
            (format!("--output={}", archive.path().display()), format!("--prefix={folder}/"));
        self.git(&["archive", "--format=tar", &output, &prefix, &format!("{tree}:{folder}")]).await?;
        let unpack = move || upload.add_archive(archive.into_file()).map(|()| upload);
        tokio::task::spawn_blocking(unpack).await.context("cannot unpack")?
    }
}
