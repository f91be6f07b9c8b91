//! Where sent files belong in the repository, however they were wrapped.

use proofhouse_core::Files;
use proofhouse_core::upload::Refusal;

use super::language::Language;
use crate::project::{Rebasing, original_of};

/// The code of `sent` and its copies of the proofs' files, by their paths in the repository.
/// A file that is new there lies as it does among the others.
pub fn place<L: Language>(
    sent: &Files,
    catalog: &Files,
    is_code: impl Fn(&str) -> bool,
) -> Result<Files, Refusal> {
    let is_built = |path: &str| path.split('/').any(|folder| folder == "CMakeFiles");
    let sources = Vec::from_iter(sent.iter().filter(|(path, _)| L::is_source(path) && !is_built(path)));
    let by_its_path = |copy: &str| {
        let ends = copy.match_indices('/').map(|(slash, _)| &copy[slash + 1..]);
        [copy].into_iter().chain(ends).find_map(|end| Some(catalog.get_key_value(end)?.0.as_str()))
    };
    // Beside files that have their folders, one that has only the name of another is new.
    let has_folders = sources.iter().filter_map(|(copy, _)| by_its_path(copy)).any(|it| it.contains('/'));
    let (mut placed, mut new, mut rebasing) = (Files::new(), Vec::new(), None);
    for (copy, blob) in sources {
        let original = match by_its_path(copy) {
            None if !has_folders => original_of(copy, catalog.keys().map(String::as_str))?,
            found => found,
        };
        let Some(original) = original else {
            new.push((copy, *blob));
            continue;
        };
        if is_code(original) {
            rebasing.get_or_insert_with(|| Rebasing::new(copy, original));
        }
        if placed.insert(original.into(), *blob).is_some_and(|other| other != *blob) {
            return Err(Refusal::new(format!("two files could each be {original}; send one")));
        }
    }
    let rebasing = rebasing.ok_or_else(|| {
        Refusal::new("no file has the name of one of the library's; send changed copies of those")
    })?;
    for (copy, blob) in new {
        let path = rebasing.to_the_catalog(copy).filter(|path| is_code(path));
        let path = path.ok_or_else(|| {
            Refusal::new(format!("{copy} is new, and does not lie among the library's code"))
        })?;
        placed.insert(path, blob);
    }
    Ok(placed)
}

#[cfg(test)]
mod tests {
    use proofhouse_core::Digest;

    use super::*;

    #[test]
    fn code_is_found_however_it_is_wrapped() {
        let files = |paths: &[&str], text: &str| {
            Files::from_iter(paths.iter().map(|path| (path.to_string(), Digest::of(text))))
        };
        let catalog = files(&["src/ring.c", "src/log.c", "cbmc/stubs/log.c", "cbmc/proofs/a/a.c"], "old");
        let placed = |sent: &[&str]| {
            let placed = place::<proofhouse_libraries::Spec>(&files(sent, "new"), &catalog, |path| {
                !path.starts_with("cbmc/")
            });
            placed
                .map(|files| Vec::from_iter(files.into_keys()).join(" "))
                .unwrap_or_else(|refusal| refusal.detail)
        };
        assert_eq!(placed(&["ring.c", "new.h", "notes.md"]), "src/new.h src/ring.c");
        assert_eq!(placed(&["mine/src/log.c", "mine/include/new.h"]), "include/new.h src/log.c");
        assert!(placed(&["log.c"]).contains("each of cbmc/stubs/log.c and src/log.c"));
        assert_eq!(placed(&["src/ring.c", "src/x/log.c", "build/CMakeFiles/id.c"]), "src/ring.c src/x/log.c");
        assert_eq!(placed(&["ring.c", "a.c"]), "cbmc/proofs/a/a.c src/ring.c");
        assert!(placed(&["src/ring.c", "cbmc/new.c"]).contains("does not lie among"));
        assert!(placed(&["other.c"]).contains("no file has the name"));
    }
}
