//! Where sent C files belong in the repository, however they were wrapped.

use proofhouse_core::Files;
use proofhouse_core::upload::Refusal;
use proofhouse_libraries::is_c;

use crate::project::{Rebasing, original_of};

/// The code of `sent`, by its paths in the repository. A file that is new there lies as it does among the others.
pub fn place(sent: &Files, catalog: &Files, is_code: impl Fn(&str) -> bool) -> Result<Files, Refusal> {
    let (mut placed, mut new, mut rebasing) = (Files::new(), Vec::new(), None);
    let sources = || sent.iter().filter(|(path, _)| is_c(path));
    for (copy, blob) in sources() {
        let within = |original: &&String| {
            copy.strip_suffix(*original).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        let whole = catalog.keys().filter(within).max_by_key(|original| original.len()).map(String::as_str);
        let Some(original) =
            whole.map_or_else(|| original_of(copy, catalog.keys().map(String::as_str)), |it| Ok(Some(it)))?
        else {
            new.push((copy, *blob));
            continue;
        };
        if is_code(original) {
            rebasing.get_or_insert_with(|| Rebasing::new(copy, original));
            if placed.insert(original.into(), *blob).is_some_and(|other| other != *blob) {
                return Err(Refusal::new(format!("two files could each be {original}; send one")));
            }
        } else if catalog[original] != *blob {
            return Err(Refusal::new(format!(
                "{original} belongs to the proofs, and only the catalog can change it"
            )));
        }
    }
    let rebasing = rebasing.ok_or_else(|| {
        Refusal::new("no file has the name of one of the library's; send changed copies of those")
    })?;
    let new = new.into_iter().filter_map(|(copy, blob)| Some((rebasing.to_the_catalog(copy)?, blob)));
    placed.extend(new.filter(|(path, _)| is_code(path)));
    Ok(placed)
}

#[cfg(test)]
mod tests {
    use proofhouse_core::Digest;

    use super::*;

    #[test]
    fn code_is_found_however_it_is_wrapped_and_a_harness_is_not_replaced() {
        let files = |paths: &[&str], text: &str| {
            Files::from_iter(paths.iter().map(|path| (path.to_string(), Digest::of(text))))
        };
        let catalog = files(&["src/ring.c", "src/log.c", "cbmc/stubs/log.c", "cbmc/proofs/a/a.c"], "old");
        let placed = |sent: &[&str]| {
            let placed = place(&files(sent, "new"), &catalog, |path| !path.starts_with("cbmc/"));
            placed
                .map(|files| Vec::from_iter(files.into_keys()).join(" "))
                .unwrap_or_else(|refusal| refusal.detail)
        };
        assert_eq!(placed(&["ring.c", "new.h", "notes.md"]), "src/new.h src/ring.c");
        assert_eq!(placed(&["mine/src/log.c", "mine/include/new.h"]), "include/new.h src/log.c");
        assert!(placed(&["log.c"]).contains("each of cbmc/stubs/log.c and src/log.c"));
        assert!(placed(&["ring.c", "a.c"]).contains("belongs to the proofs"));
        assert!(placed(&["other.c"]).contains("no file has the name"));
    }
}
