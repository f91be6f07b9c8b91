use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{IMAGE, Tree, output_of};

/// An image of one test's own, removed when it is dropped.
pub struct Image(pub String);

impl Image {
    pub fn named(purpose: &str) -> Self {
        Self(format!("proofhouse-test-{purpose}:{}", std::process::id()))
    }

    /// The checker image, as it is after `script`.
    pub fn derived(purpose: &str, script: &str) -> Self {
        Self::derived_from(IMAGE, purpose, script)
    }

    /// The same, for a script that finds `files` in `/in`.
    pub fn derived_with(files: &Tree, purpose: &str, script: &str) -> Self {
        Self::derived_from_with(IMAGE, files, purpose, script)
    }

    pub fn derived_from_with(base: &str, files: &Tree, purpose: &str, script: &str) -> Self {
        let folder = files.folder();
        Self::left_by(&[&format!("--volume={}:/in:ro", folder.path().display()), base], purpose, script)
    }

    pub fn derived_from(base: &str, purpose: &str, script: &str) -> Self {
        Self::left_by(&[base], purpose, script)
    }

    /// `container` is the options of `docker create`, and the image.
    fn left_by(container: &[&str], purpose: &str, script: &str) -> Self {
        let image = Self::named(purpose);
        let container =
            output_of("docker", &[&["create", "--network=none"], container, &["sh", "-ec", script]].concat());
        output_of("docker", &["start", "--attach", container.trim()]);
        output_of("docker", &["commit", container.trim(), &image.0]);
        output_of("docker", &["rm", container.trim()]);
        image
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        let _ = Command::new("docker").args(["rmi", &self.0]).stdout(Stdio::null()).status();
    }
}

/// Runs a script in the checker's image, in `folder` and as its owner. Returns what it prints.
pub fn in_the_image(folder: &Path, script: &str) -> String {
    in_an_image(IMAGE, folder, script)
}

pub fn in_an_image(image: &str, folder: &Path, script: &str) -> String {
    let owner = folder.metadata().unwrap();
    let (mount, user) =
        (format!("--volume={}:/work", folder.display()), format!("--user={}:{}", owner.uid(), owner.gid()));
    let options = ["run", "--rm", "--network=none", "--workdir=/work", "--env=HOME=/tmp", &mount, &user];
    output_of("docker", &[&options[..], &[image, "sh", "-ec", script]].concat())
}
