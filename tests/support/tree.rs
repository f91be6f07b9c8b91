use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Write};
use std::path::Path;

use proofhouse_core::Digest;
use tempfile::TempDir;

/// Files by relative path.
#[derive(Clone, Debug, Default)]
pub struct Tree(pub BTreeMap<String, Vec<u8>>);

impl Tree {
    pub fn read(folder: &Path) -> Self {
        let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
            (
                entry.path().strip_prefix(folder).unwrap().display().to_string(),
                std::fs::read(entry.path()).unwrap(),
            )
        });
        Self(files.collect())
    }

    /// The submission of a control.
    pub fn control(name: &str) -> Self {
        Self::read(&super::repository("tests/controls").join(name)).without("case.json")
    }

    pub fn with(mut self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.0.insert(path.into(), content.as_ref().into());
        self
    }

    pub fn without(mut self, path: &str) -> Self {
        self.0.remove(path).unwrap();
        self
    }

    pub fn appending(mut self, path: &str, text: &str) -> Self {
        self.0.get_mut(path).unwrap().extend(text.bytes());
        self
    }

    /// With the first `old` in a text file replaced.
    pub fn replacing(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.text(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.with(path, text.replacen(old, new, 1))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.0[path].clone()).unwrap()
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        Self(self.0.into_iter().map(|(path, content)| (rename(&path), content)).collect())
    }

    pub fn write_into(&self, folder: &Path) {
        for (path, content) in &self.0 {
            std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            std::fs::write(folder.join(path), content).unwrap();
        }
    }

    pub fn folder(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        self.write_into(folder.path());
        folder
    }

    pub fn tar(&self) -> Vec<u8> {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, content) in &self.0 {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, path, &content[..]).unwrap();
        }
        archive.into_inner().unwrap()
    }

    pub fn tar_gz(&self) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&self.tar()).unwrap();
        encoder.finish().unwrap()
    }

    pub fn zip(&self) -> Vec<u8> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, content) in &self.0 {
            archive.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(content).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }
}

/// The blobs in a store's folder. The store also keeps marks there, which come and go at any time.
pub fn blobs_in(folder: &Path) -> BTreeSet<Digest> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
