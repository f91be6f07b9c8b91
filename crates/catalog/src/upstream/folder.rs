//! Reads a catalog's files, by path from its root.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{Digest, Files, decode_text, is_litter, parse_yaml};
use serde::de::DeserializeOwned;
use walkdir::{DirEntry, WalkDir};

pub type Result<T> = std::result::Result<T, CatalogError>;

const NO_LINKS: &str = "links and special files are not read";

/// Changes when files do, and costs no reading of them. It means nothing outside this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

impl Stamp {
    pub fn of(value: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(value))
    }
}

pub struct Folder(PathBuf);

impl Folder {
    pub fn new(root: &Path) -> Self {
        Self(root.canonicalize().unwrap_or_else(|_| root.into()))
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.join(path).exists()
    }

    pub fn holds_a_file(&self, folder: &str) -> bool {
        self.walk(folder, usize::MAX).any(|entry| entry.file_type().is_file())
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        fs::read(self.0.join(path)).map_err(|cause| CatalogError::new(path, cause))
    }

    /// With LF at the ends of its lines.
    pub fn text(&self, path: &str) -> Result<String> {
        Ok(decode_text(&self.read(path)?).replace("\r\n", "\n"))
    }

    pub fn yaml<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        parse_yaml(&self.read(path)?).map_err(|cause| CatalogError::new(path, cause))
    }

    pub fn digest(&self, path: &str) -> Result<Digest> {
        fs::File::open(self.0.join(path))
            .and_then(Digest::of_reader)
            .map_err(|cause| CatalogError::new(path, cause))
    }

    /// The names of a folder's folders, in order.
    pub fn folders(&self, folder: &str) -> Vec<String> {
        self.names(folder, fs::FileType::is_dir)
    }

    /// The names of a folder's regular files, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        self.names(folder, fs::FileType::is_file)
    }

    fn names(&self, folder: &str, wanted: fn(&fs::FileType) -> bool) -> Vec<String> {
        let entries = self.walk(folder, 1).filter(|entry| wanted(&entry.file_type()));
        let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().to_string_lossy().into_owned()));
        names.sort();
        names
    }

    pub fn stamp(&self, folder: &str, depth: usize) -> Stamp {
        let stamp = |entry: DirEntry| {
            let file = entry.metadata().ok()?;
            Some(
                Stamp::of((
                    entry.path().as_os_str(),
                    file.ino(),
                    file.len(),
                    file.ctime(),
                    file.ctime_nsec(),
                ))
                .0,
            )
        };
        let files = self.walk(folder, depth).filter(|entry| !entry.file_type().is_dir());
        Stamp(files.filter_map(stamp).fold(0, u64::wrapping_add))
    }

    fn walk(&self, folder: &str, depth: usize) -> impl Iterator<Item = DirEntry> {
        let entries = WalkDir::new(self.0.join(folder)).min_depth(1).max_depth(depth).into_iter();
        entries.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())).flatten()
    }

    /// The files under a folder, which may be absent, by path from that folder. Its entries that are
    /// named in `skip` are left out.
    pub fn hash(&self, folder: &str, skip: &[&str]) -> Result<Files> {
        let top = self.0.join(folder);
        let mut files = Files::new();
        let Ok(real) = top.canonicalize() else { return Ok(files) };
        // `theories` may be a link, to share it between catalogs. A contributor's folder must lead nowhere else.
        if folder != "theories" && real != top {
            return Err(CatalogError::new(folder, NO_LINKS));
        }
        let wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            !(is_litter(&name) || entry.depth() == 1 && skip.contains(&&*name))
        };
        for entry in WalkDir::new(&top).min_depth(1).into_iter().filter_entry(wanted) {
            let entry = entry.map_err(|cause| CatalogError::new(folder, cause))?;
            let path = entry.path().strip_prefix(&top).unwrap_or(entry.path()).to_string_lossy();
            if entry.file_type().is_file() {
                let digest = self.digest(&format!("{folder}/{path}"))?;
                files.insert(path.into_owned(), digest);
            } else if !entry.file_type().is_dir() {
                return Err(CatalogError::new(&format!("{folder}/{path}"), NO_LINKS));
            }
        }
        Ok(files)
    }

    /// As [`Folder::hash`], but by path from the root.
    pub fn hash_in_place(&self, folder: &str, skip: &[&str]) -> Result<Files> {
        Ok(self
            .hash(folder, skip)?
            .into_iter()
            .map(|(path, digest)| (format!("{folder}/{path}"), digest))
            .collect())
    }
}
