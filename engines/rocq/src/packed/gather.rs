//! Collects the exports from a step's folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use proofhouse_kernel::{EXTENSION, Folders};
use walkdir::WalkDir;

use super::{Exports, Packed, Stated};
use crate::folders::export_file;
use crate::kernel::Wanted;

/// Our kernel takes the primitives from here, and never from what is submitted.
const ROCQS_OWN: &str = "Corelib";
/// The same for Coq 8.20, which does not set them apart from its standard library. These load the other pinned types.
const COQS_OWN: [&str; 6] = [
    "Coq.Array.PArray",
    "Coq.Floats.PrimFloat",
    "Coq.Init.Prelude",
    "Coq.Numbers.BinNums",
    "Coq.Numbers.Cyclic.Int63.PrimInt63",
    "Coq.Strings.PrimString",
];

pub(crate) fn gather(wanted: Wanted, folders: &Folders, allowed_axioms: BTreeSet<String>) -> Result<Packed> {
    let Wanted { statement, library, proof } = wanted;
    let trusted = Vec::from_iter(folders.libraries.iter().chain(&folders.catalog));
    // An axiom is allowed by its name, so its type must not be the prover's to choose.
    let prefixes =
        allowed_axioms.iter().flat_map(|name| name.match_indices('.').map(|(dot, _)| &name[..dot]));
    let with_axioms = prefixes.filter(|prefix| find(&trusted, prefix).is_some()).map(String::from);
    let images = Vec::from_iter(&folders.libraries);
    let coqs = COQS_OWN.into_iter().filter(|library| find(&images, library).is_some()).map(String::from);
    let own = images.iter().flat_map(|folder| libraries_under(folder, ROCQS_OWN)).chain(coqs);
    let stated = with_requirements(&trusted, with_axioms.chain(own).chain([library.clone()]))?;

    let all = Vec::from_iter(trusted.iter().copied().chain(&folders.submitted));
    let mut others = with_requirements(&all, proof.clone())?;
    others.0.retain(|library, _| !stated.0.contains_key(library));

    let (image, catalog) = stated.0.into_iter().partition(|(library, _)| find(&images, library).is_some());
    let (image, catalog) = (Exports(image), Exports(catalog));
    Ok(Packed { stated: Stated { statement, library, allowed_axioms, image, catalog }, proof, others })
}

/// In the first folder that has it, as our kernel finds it.
fn find(folders: &[&PathBuf], library: &str) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(export_file(library))).find(|path| path.is_file())
}

fn with_requirements(folders: &[&PathBuf], libraries: impl IntoIterator<Item = String>) -> Result<Exports> {
    let (mut found, mut to_read) = (Exports::default(), Vec::from_iter(libraries));
    while let Some(library) = to_read.pop() {
        if found.0.contains_key(&library) {
            continue;
        }
        let export =
            std::fs::read(find(folders, &library).with_context(|| format!("{library} has no export"))?)?;
        to_read.extend(proofhouse_kernel::requires(&export)?);
        found.0.insert(library, export);
    }
    Ok(found)
}

fn libraries_under(folder: &Path, prefix: &str) -> impl Iterator<Item = String> {
    WalkDir::new(folder.join(prefix)).into_iter().filter_map(move |file| {
        let file = file.ok()?.into_path();
        let path = file.strip_prefix(folder).ok()?.to_str()?;
        Some(path.strip_suffix(EXTENSION)?.strip_suffix('.')?.replace('/', "."))
    })
}
