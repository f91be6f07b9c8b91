//! The folders on the host that a container sees: one step's inputs and outputs at a time.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use proofhouse_core::Digest;
use proofhouse_core::step::{InputSet, StepSpec};
use tempfile::TempDir;
use tokio::task::spawn_blocking;

use crate::Storage;
use crate::folders::create_folders;
use crate::local_cache::LocalCache;

/// It is removed when this is dropped. After an error, or a call that was not awaited to its end, it is not to be used again.
pub(crate) struct Scratch {
    folder: TempDir,
    /// Links to the local cache. Those that the next step needs too stay in place.
    linked: HashMap<String, Digest>,
    /// The last step's texts and outputs.
    own: Vec<PathBuf>,
}

impl Scratch {
    pub fn under(root: &Path) -> io::Result<Self> {
        let scratch =
            Self { folder: TempDir::with_prefix_in("step-", root)?, linked: HashMap::new(), own: Vec::new() };
        create_folders(&scratch.inputs())?;
        create_folders(&scratch.outputs())?;
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn inputs(&self) -> PathBuf {
        self.root().join("in")
    }

    pub fn outputs(&self) -> PathBuf {
        self.root().join("out")
    }

    /// Leaves the files of `sets` in sight, and no others. Returns those that are still to be downloaded.
    pub async fn show(
        &mut self,
        sets: Vec<Arc<InputSet>>,
        cache: &Arc<LocalCache<impl Storage>>,
    ) -> Result<Vec<(PathBuf, Digest)>> {
        self.clear_own()?;
        let (mut linked, inputs, local) = (std::mem::take(&mut self.linked), self.inputs(), cache.clone());
        let missing;
        (self.linked, missing) = spawn_blocking(move || {
            let wanted = files_of(&sets)?;
            let stale = linked.extract_if(|name, digest| {
                wanted.get(name.as_str()) != Some(digest) || !local.is_unchanged(*digest, &inputs.join(name))
            });
            remove(stale.map(|(name, _)| inputs.join(name)), &inputs)?;
            let new = Vec::from_iter(wanted.into_iter().filter(|(name, _)| !linked.contains_key(*name)));
            let missing = local.link_local(&new, &inputs)?;
            linked.extend(new.into_iter().map(|(name, digest)| (name.into(), digest)));
            anyhow::Ok((linked, missing))
        })
        .await??;
        Ok(missing)
    }

    /// Adds a step's texts to the inputs, and an empty file for each of its outputs.
    ///
    /// The container's user can write to those files, but cannot add any. With the limit on a file's
    /// size, that bounds the disk that a step can take.
    pub fn add_own(&mut self, spec: &StepSpec) -> Result<()> {
        let (inputs, outputs) = (self.inputs(), self.outputs());
        let texts = spec.texts.iter().map(|(name, text)| (&inputs, name, text.as_str(), 0o444));
        for (folder, name, text, mode) in
            texts.chain(spec.outputs.keys().map(|name| (&outputs, name, "", 0o666)))
        {
            let path = folder.join(plain(name)?);
            create_folders(path.parent().unwrap_or(folder))?;
            // To write over a link would change the cache.
            let mut file = File::create_new(&path)?;
            file.write_all(text.as_bytes())?;
            file.set_permissions(Permissions::from_mode(mode))?;
            self.own.push(path);
        }
        Ok(())
    }

    pub fn clear_own(&mut self) -> io::Result<()> {
        let (inputs, outputs) = (self.inputs(), self.outputs());
        let (texts, written): (Vec<_>, Vec<_>) =
            self.own.drain(..).partition(|file| file.starts_with(&inputs));
        remove(texts, &inputs).and(remove(written, &outputs))
    }
}

fn plain(name: &str) -> Result<&str> {
    let is_plain = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_plain, "{name:?} is no name for a step's file");
    Ok(name)
}

fn files_of(sets: &[Arc<InputSet>]) -> Result<HashMap<&str, Digest>> {
    let mut files = HashMap::new();
    for (name, digest) in sets.iter().flat_map(|set| &set.files) {
        let other = files.insert(plain(name)?, *digest);
        ensure!(other.is_none_or(|other| other == *digest), "a step has two inputs named {name:?}");
    }
    Ok(files)
}

/// Folders that are left empty go too, since their names tell of the files.
fn remove(files: impl IntoIterator<Item = PathBuf>, root: &Path) -> io::Result<()> {
    let mut folders = BTreeSet::new();
    for file in files {
        fs::remove_file(&file)?;
        folders.extend(file.ancestors().skip(1).take_while(|folder| *folder != root).map(Path::to_owned));
    }
    folders.iter().rev().try_for_each(|folder| match fs::remove_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        removed => removed,
    })
}
