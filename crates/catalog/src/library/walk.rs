//! The files of a library's repository that a build may need.

use std::path::{Path, PathBuf};

use proofhouse_core::is_litter;
use walkdir::{DirEntry, WalkDir};

/// No build reads these.
pub fn is_a_document(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "rst", "pdf", "png", "jpg", "gif", "svg", "ipynb"].contains(&extension)
}

/// What `make` leaves in a proof's folder, and CMake in its own.
fn is_built(folder: &Path) -> bool {
    let is_a_kits = ["gotos", "logs", "report"].iter().any(|name| folder.ends_with(name));
    is_a_kits && folder.with_file_name("Makefile").is_file() || folder.join("CMakeCache.txt").is_file()
}

fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    is_litter(&name)
        || name.starts_with('.')
        || is_a_document(&name)
        || entry.file_type().is_dir() && is_built(entry.path())
}

/// Each by its path from `root`, in order. A link is followed if it stays within `root`.
pub fn files(root: &Path, depth: usize) -> impl Iterator<Item = (String, PathBuf)> {
    let real = root.canonicalize().unwrap_or_default();
    let stays = move |entry: &DirEntry| {
        !entry.path_is_symlink() || entry.path().canonicalize().is_ok_and(|to| to.starts_with(&real))
    };
    let entries =
        WalkDir::new(root).min_depth(1).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(move |entry| !is_passed_over(entry) && stays(entry)).flatten();
    entries.filter(|entry| entry.file_type().is_file()).filter_map(move |entry| {
        Some((entry.path().strip_prefix(root).ok()?.to_str()?.to_owned(), entry.into_path()))
    })
}
