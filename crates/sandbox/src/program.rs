//! The worker's own executable, made ready to run in any image.
//!
//! It comes with the loader and the shared libraries that it runs with here, so it needs none of the image's.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::folders::create_folders;

/// Where a container has it, read-only, and the command that runs it there.
pub(crate) const PROGRAM_ROOT: &str = "/proofhouse";
pub(crate) const PROGRAM: &str = "/proofhouse/run";
/// Leads to the running executable, even once an upgrade has put another in its place.
pub(crate) const RUNNING: &str = "/proc/self/exe";
const EXECUTABLE: &str = "proofhouse";
const LOADER: &str = "loader";
const FOR_EVERYONE: u32 = 0o555;

/// Fills `folder` anew with all that [`PROGRAM`] needs.
pub(crate) fn gather(executable: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::remove_dir_all(folder)?;
    create_folders(folder)?;
    let shared = shared_objects(executable)?;
    for (name, path) in shared.iter().chain([&(EXECUTABLE.into(), executable.into())]) {
        link_or_copy(path, &folder.join(name))?;
    }
    let (inside, launcher) = PROGRAM.rsplit_once('/').expect("it is a path");
    let loading =
        if shared.is_empty() { String::new() } else { format!("{inside}/{LOADER} --library-path {inside} ") };
    fs::write(folder.join(launcher), format!("#!/bin/sh\nexec {loading}{inside}/{EXECUTABLE} \"$@\"\n"))?;
    fs::set_permissions(folder.join(launcher), Permissions::from_mode(FOR_EVERYONE))
}

/// Asks the loader, as `ldd` does. A static executable has none, and only prints its version.
fn shared_objects(executable: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let listing = Command::new(executable).arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1").output()?;
    Ok(String::from_utf8_lossy(&listing.stdout).lines().filter_map(shared_object).collect())
}

/// The name to give to the object on one line of the loader's list, and where it is.
fn shared_object(line: &str) -> Option<(String, PathBuf)> {
    let (object, _address) = line.trim().rsplit_once(" (")?;
    let (name, path) = object.split_once(" => ").unwrap_or((object, object));
    let is_loader = name.rsplit('/').next()?.starts_with("ld");
    let name = if is_loader { LOADER } else { name };
    (path.starts_with('/') && !name.contains('/')).then(|| (name.into(), path.into()))
}

fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    let wanted = fs::metadata(from)?;
    let is_open = wanted.mode() & FOR_EVERYONE == FOR_EVERYONE;
    if is_open && from.canonicalize().and_then(|real| fs::hard_link(real, to)).is_ok() {
        if fs::metadata(to)?.ino() == wanted.ino() {
            return Ok(());
        }
        fs::remove_file(to)?;
    }
    fs::copy(from, to)?;
    fs::set_permissions(to, Permissions::from_mode(FOR_EVERYONE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_keep_the_names_that_the_loader_looks_for() {
        let listing = "\tlinux-vdso.so.1 (0x7f)\n\tlibc.so.6 => /my libs/libc-2.31.so (0x7f)\n\
                       \t/lib64/ld-linux-x86-64.so.2 (0x7f)\n\t/opt/preloaded.so (0x7f)\nproofhouse 0.1.0\n";
        assert_eq!(
            Vec::from_iter(listing.lines().filter_map(shared_object)),
            [
                ("libc.so.6".into(), "/my libs/libc-2.31.so".into()),
                (LOADER.into(), "/lib64/ld-linux-x86-64.so.2".into())
            ]
        );
    }
}
