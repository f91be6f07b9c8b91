//! Making an image ready to check proofs: its Rocq version, and the screen.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use proofhouse_model::step::{InputSet, OUTPUT_ROOT, OutputKind, StepSpec};
use proofhouse_model::{Digest, ImageId, Rules};

/// Raise this when a proof that was accepted might no longer be. Every verdict is then judged again.
const RULES_VERSION: u32 = 1;

static SCREEN_FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../screen");

/// The single output of the steps here.
pub const OUTPUT: &str = "result";

/// The files that the screen is built from.
pub fn screen_sources() -> BTreeMap<String, String> {
    let sources =
        SCREEN_FOLDER.files().filter(|file| file.path().extension().is_some_and(|end| end != "yaml"));
    sources
        .map(|file| (file.path().display().to_string(), String::from_utf8_lossy(file.contents()).into()))
        .collect()
}

/// The checking rules of this build. They change with any change to the screen.
pub fn rules() -> Rules {
    static RULES: LazyLock<Rules> = LazyLock::new(|| rules_with(&screen_sources()));
    *RULES
}

fn rules_with(screen: &BTreeMap<String, String>) -> Rules {
    Rules(Digest::of_json(&(RULES_VERSION, screen)))
}

/// Writes the image's Rocq version, as Rocq prints it.
pub fn version_step(image: ImageId) -> StepSpec {
    step(image, format!("rocq -print-version >{OUTPUT_ROOT}/{OUTPUT}"))
}

/// The version in the output of [`version_step`], with three numbers: Rocq 9.2.0 calls itself `9.2`.
pub fn parse_version(output: &str) -> Option<String> {
    let version = output.split_whitespace().next()?;
    let is_short =
        version.split('.').count() == 2 && version.split('.').all(|part| part.parse::<u32>().is_ok());
    Some(if is_short { format!("{version}.0") } else { version.into() })
}

/// Writes the screen's executable: the image's own if it was built from these very sources, else a new one.
pub fn screen_step(image: ImageId) -> StepSpec {
    let script = format!(
        "if diff -r screen /opt/proofhouse/screen >/dev/null 2>&1; then built=/opt/proofhouse/bin/screen\n\
         else built=/tmp/screen; sh screen/build.sh $built; fi\n\
         $built \"$(rocq compile -where)/theories/Init/Logic.vo\"\n\
         cat $built >{OUTPUT_ROOT}/{OUTPUT}"
    );
    let texts = screen_sources().into_iter().map(|(name, text)| (format!("screen/{name}"), text)).collect();
    StepSpec { texts, ..step(image, script) }
}

fn step(image: ImageId, script: String) -> StepSpec {
    StepSpec {
        image,
        script,
        arguments: Vec::new(),
        environment: BTreeMap::new(),
        inputs: InputSet::default().id(),
        texts: BTreeMap::new(),
        outputs: [(OUTPUT.into(), OutputKind::File)].into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_the_screen_changes_the_rules() {
        for name in screen_sources().keys() {
            let mut changed = screen_sources();
            changed.entry(name.clone()).and_modify(|text| text.push(' '));
            assert_ne!(rules_with(&changed), rules());
        }
        assert!(screen_sources().keys().any(|name| name.ends_with(".ml")));
    }

    #[test]
    fn versions_get_three_numbers() {
        assert_eq!(parse_version("9.2 5.4.1\n").as_deref(), Some("9.2.0"));
        assert_eq!(parse_version("9.3+rc1 5.4.1\n").as_deref(), Some("9.3+rc1"));
    }
}
