//! What this format calls things, and which files it reads.

use proofhouse_core::{FormatName, HarnessId, InvalidName, is_litter};

pub const NAME: FormatName = FormatName::new("project");
/// The project of the files at the catalog's root.
const TOP: &str = "top";

pub fn is_rocq(path: &str) -> bool {
    path.ends_with(".v")
}

/// Whether a file or folder of this name holds nothing that a person wrote.
pub fn is_passed_over(name: &str) -> bool {
    is_litter(name) || name.starts_with('.') || matches!(name, "_build" | "_opam")
}

/// `a/b/C.v` is the harness `a.b/C`. It follows from the path alone, so build files can change and ids stay.
pub fn harness_of(path: &str) -> Result<HarnessId, InvalidName> {
    let (folder, file) = path.rsplit_once('/').unwrap_or((TOP, path));
    let plain = |name: &str| {
        let name = name.replace('/', ".").replace(|c: char| !c.is_alphanumeric() && !"'.+-".contains(c), "_");
        if name.starts_with(['\'', '.', '+', '-']) { format!("_{name}") } else { name }
    };
    HarnessId::new(&plain(folder), &plain(file.strip_suffix(".v").unwrap_or(file)))
}

/// With a final slash, or empty for the root.
pub fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

pub fn file_of(path: &str) -> &str {
    &path[folder_of(path).len()..]
}
