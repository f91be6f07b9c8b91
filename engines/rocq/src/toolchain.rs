//! Making an image ready to check proofs: what it holds, the exporter and the warm compiler.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use proofhouse_core::step::{InputSet, OUTPUT_ROOT, StepSpec};
use proofhouse_core::{Command, Digest, ImageId, Rules};

/// Raise this when a proof that was accepted might no longer be, through a change here or in the exporter.
/// Every verdict is then judged again. The kernel has a number of its own, to the same effect.
const RULES_VERSION: u32 = 2;
/// Raise this when our kernel comes to accept more, or to say more. Its cached answers then go, and verdicts stay.
const REVISION: u32 = 3;

static EXPORTER_FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/exporter");
static WARM_FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/warm");
const LIST_LIBRARIES: &str = include_str!("../../../deploy/checker/list-libraries.sh");
const EXPORT_LIBRARIES: &str = include_str!("../../../deploy/checker/export-libraries.sh");

/// Where an image of ours has the exports of its libraries.
pub(crate) const EXPORTED_LIBRARIES: &str = "/opt/proofhouse/libraries";
/// Where [`BUILD_EXPORTER`] leaves it.
pub(crate) const BUILT_EXPORTER: &str = "/tmp/exporter";
/// The single output of the steps here.
pub(crate) const OUTPUT: &str = "result";

/// Shell functions that ask the image's compiler, and tell whether its exporter is this version's, and whether
/// its exports are of use.
const QUESTIONS: &str = "\
    is_coq_8() { ! command -v rocq >/dev/null && coqc -print-version 2>/dev/null | grep -q '^8[.]'; }\n\
    compiler() { if is_coq_8; then coqc \"$@\"; else rocq compile \"$@\"; fi; }\n\
    has_exporter() { diff -r exporter /opt/proofhouse/exporter >/dev/null 2>&1; }\n\
    has_libraries() { has_exporter && sh list-libraries.sh | cmp -s - /opt/proofhouse/libraries.txt; }";
pub(crate) const BUILD_EXPORTER: &str = "\
    if has_exporter; then ln -s /opt/proofhouse/bin/exporter /tmp/exporter\n\
    else sh exporter/build.sh /tmp/exporter; fi";

/// What an image of ours has in `/opt/proofhouse` before it is finished, by path from there.
pub fn image_files() -> BTreeMap<String, String> {
    exporter_files().into_iter().chain(sources_in("warm", &WARM_FOLDER)).collect()
}

/// The exporter's samples, in a folder of their own, are no part of it.
fn sources_in(name: &str, folder: &Dir) -> BTreeMap<String, String> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    folder.files().map(|file| (format!("{name}/{}", file.path().display()), text(file.contents()))).collect()
}

fn exporter_files() -> BTreeMap<String, String> {
    let scripts = [("list-libraries.sh", LIST_LIBRARIES), ("export-libraries.sh", EXPORT_LIBRARIES)];
    let scripts = scripts.map(|(name, script)| (name.into(), script.into()));
    sources_in("exporter", &EXPORTER_FOLDER).into_iter().chain(scripts).collect()
}

/// Tells one version of the exporter's sources from another. No verdict's basis depends on it.
pub fn exporter_digest() -> Digest {
    Digest::of_json(&exporter_files())
}

pub(crate) fn warm_digest() -> Digest {
    Digest::of_json(&sources_in("warm", &WARM_FOLDER))
}

/// The checking rules of this build.
pub fn rules() -> Rules {
    Rules(Digest::of_json(&(RULES_VERSION, proofhouse_kernel::RULES_VERSION)))
}

/// Grows whenever [`rules`] change.
pub const RULES_RANK: u32 = RULES_VERSION + proofhouse_kernel::RULES_VERSION;

/// Stands for this build's kernel in the key of a step that runs it.
pub fn program() -> Rules {
    Rules(Digest::of_json(&(rules(), REVISION)))
}

/// What [`contents_step`] finds in an image.
#[derive(Debug, PartialEq)]
pub struct Contents {
    /// With three numbers: Rocq 9.2.0 calls itself `9.2`.
    pub rocq_version: String,
    /// Whether it has the exports of all its libraries, from this version's exporter.
    pub has_libraries: bool,
}

impl Contents {
    pub fn parse(output: &str) -> Option<Self> {
        let version = output.split_whitespace().next()?;
        let is_short =
            version.split('.').count() == 2 && version.split('.').all(|part| part.parse::<u32>().is_ok());
        Some(Self {
            rocq_version: if is_short { format!("{version}.0") } else { version.into() },
            has_libraries: output.lines().any(|line| line == "exported"),
        })
    }
}

pub fn contents_step(image: ImageId) -> StepSpec {
    step(
        image,
        &format!(
            "exec >{OUTPUT_ROOT}/{OUTPUT}\ncompiler -print-version\nif has_libraries; then echo exported; fi"
        ),
    )
}

/// Writes the exporter's executable: the image's own if it was built from these very sources, else a new one.
pub fn exporter_step(image: ImageId) -> StepSpec {
    let script = format!(
        "{BUILD_EXPORTER}\n\
         {BUILT_EXPORTER} file \"$(compiler -where)/theories/Init/Notations.vo\" /tmp/trial\n\
         cat {BUILT_EXPORTER} >{OUTPUT_ROOT}/{OUTPUT}"
    );
    step(image, &script)
}

/// The same for the warm compiler.
pub(crate) fn warm_step(image: ImageId) -> StepSpec {
    let script = format!(
        "if diff -r warm /opt/proofhouse/warm >/dev/null 2>&1; then ln -s /opt/proofhouse/bin/warm /tmp/warm\n\
         else sh warm/build.sh /tmp/warm; fi\n\
         cat /tmp/warm >{OUTPUT_ROOT}/{OUTPUT}"
    );
    step(image, &script)
}

/// A step on the image alone. Its script may ask the [`QUESTIONS`].
pub(crate) fn step(image: ImageId, script: &str) -> StepSpec {
    let script = [Command::script(format!("{QUESTIONS}\n{script}"))];
    StepSpec { texts: image_files(), ..StepSpec::new(image, script, InputSet::default().id(), &[OUTPUT]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_get_three_numbers() {
        let parsed = |output| Contents::parse(output).map(|found| (found.rocq_version, found.has_libraries));
        assert_eq!(parsed("9.2 5.4.1\nexported\n"), Some(("9.2.0".into(), true)));
        assert_eq!(parsed("8.20.1 5.3.0\n"), Some(("8.20.1".into(), false)));
        assert_eq!(parsed("9.3+rc1 5.4.1\n"), Some(("9.3+rc1".into(), false)));
    }
}
