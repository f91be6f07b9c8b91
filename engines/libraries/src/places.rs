//! Where things are in a step, and how the paths that tools print lead back to the repository.

use std::path::Path;

use path_clean::PathClean;
use proofhouse_core::step::INPUT_ROOT;
use serde::{Deserialize, Serialize};

/// Folders among a step's inputs. Each is under `/tmp` too, where a build description finds it.
pub const REPOSITORY: &str = "repository";
pub const BUILD: &str = "build";
/// Where the libraries are installed that fuzzers link.
pub const PREFIX: &str = "prefix";
pub const OURS: &str = "proofhouse";

pub fn working(folder: &str) -> String {
    format!("/tmp/{folder}")
}

pub fn input(path: &str) -> String {
    format!("{INPUT_ROOT}/{path}")
}

/// The path from the repository's root of `file`, as seen from `folder`. It stays absolute if it is elsewhere.
pub fn in_repository(folder: &str, file: &str) -> String {
    if file.is_empty() || file.starts_with('<') {
        return file.into();
    }
    let path = Path::new(&working(REPOSITORY)).join(folder).join(file).clean();
    let within =
        [working(REPOSITORY), input(REPOSITORY)].iter().find_map(|root| path.strip_prefix(root).ok());
    within.unwrap_or(&path).to_string_lossy().into()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spot {
    pub path: String,
    /// 0 if it is unknown.
    pub line: u32,
}

/// Something that is said of a line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Remark {
    pub spot: Spot,
    pub text: String,
}

/// Each line of the repository that a tool's log names, in order.
pub fn spots_in(log: &str) -> impl Iterator<Item = Spot> {
    let spot = |word: &str| {
        let mut parts = word.split(':');
        let (file, line) = (parts.next()?, parts.next()?.parse().ok()?);
        Some(Spot { path: in_repository("", file), line }).filter(|spot| !spot.path.starts_with('/'))
    };
    log.split_whitespace().filter_map(spot)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_file_leads_to_one_path() {
        let spellings = [
            ("proofs/a", "../../src/a.c"),
            ("/in/repository/src", "a.c"),
            ("x", "/tmp/repository/p/../src//a.c"),
        ];
        assert_eq!(spellings.map(|(folder, file)| in_repository(folder, file)), ["src/a.c"; 3]);
        assert_eq!(in_repository("a", "/usr/include/assert.h"), "/usr/include/assert.h");
        let log = "#0 0x1 in memcpy /usr/lib/a.c:3\n#1 0x2 in f /tmp/repository/src/a.c:12:5";
        assert_eq!(Vec::from_iter(spots_in(log)), [Spot { path: "src/a.c".into(), line: 12 }]);
    }
}
