//! Where sent files belong in the catalog, however they were wrapped.

use std::collections::{BTreeSet, HashMap};

use proofhouse_core::upload::{Intake, Refusal, Sent};
use proofhouse_core::{Files, in_words};
use proofhouse_rocq::{logical_path, words};

use super::listing::Listing;
use super::names::{file_of, is_passed_over, is_rocq};

/// Takes paths from around a copy to the same place around its original.
pub struct Rebasing {
    /// What the copy's path has before the end that the two share, and what the original's has.
    pub wrapper: String,
    base: String,
}

impl Rebasing {
    pub fn new(copy: &str, original: &str) -> Self {
        let start = |path: &str| {
            let parts = Vec::from_iter(path.split_inclusive('/'));
            parts[..parts.len() - shared_ending(copy, original).max(1)].concat()
        };
        Self { wrapper: start(copy), base: start(original) }
    }

    pub fn to_the_catalog(&self, path: &str) -> Option<String> {
        Some(format!("{}{}", self.base, path.strip_prefix(&self.wrapper)?))
    }

    pub fn from_the_catalog(&self, path: &str) -> Option<String> {
        Some(format!("{}{}", self.wrapper, path.strip_prefix(&self.base)?))
    }
}

fn shared_ending(one: &str, other: &str) -> usize {
    one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other).count()
}

/// Those of `paths` that have the name of `path`, and rank highest. `rank` gets the length of the end that they share.
fn most_like<'a>(
    path: &str,
    paths: impl IntoIterator<Item = &'a str>,
    rank: impl Fn(usize, &str) -> (usize, usize),
) -> Vec<&'a str> {
    let alike = paths.into_iter().filter(|other| file_of(other) == file_of(path));
    let ranked = Vec::from_iter(alike.map(|other| (rank(shared_ending(path, other), other), other)));
    let best = ranked.iter().map(|(rank, _)| *rank).max();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, other)| other).collect()
}

fn depth(path: &str) -> usize {
    path.split('/').count()
}

fn listed(paths: &[&str]) -> String {
    in_words(&Vec::from_iter(paths.iter().take(5).map(ToString::to_string)))
}

/// The file of the catalog that `copy` fills in: the one of its name and, if there are several, of its folder.
pub fn original_of<'a>(
    copy: &str,
    originals: impl IntoIterator<Item = &'a str>,
) -> Result<Option<&'a str>, Refusal> {
    match most_like(copy, originals, |shared, original| (shared, (shared == depth(original)).into()))[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref several => Err(Refusal::new(format!(
            "{copy} could fill in each of {}; put it in a folder named as in the catalog",
            listed(several)
        ))),
    }
}

pub fn rocq_files(sent: &Files) -> impl Iterator<Item = &str> {
    sent.keys().map(String::as_str).filter(|path| is_rocq(path) && !path.split('/').any(is_passed_over))
}

/// The Rocq files of `sent`, by their paths in the catalog. One of them is the copy of `challenge`.
pub fn place(sent: &Files, challenge: &str) -> Result<Files, Refusal> {
    let all = Vec::from_iter(rocq_files(sent));
    let copy = match (
        &most_like(challenge, all.iter().copied(), |shared, copy| (shared, usize::MAX - depth(copy)))[..],
        &all[..],
    ) {
        ([only], _) | ([], [only]) => *only,
        ([], _) => {
            return Err(Refusal::new(format!(
                "there is no {}; send the catalog's file of that name, filled in",
                file_of(challenge)
            )));
        }
        (several, _) => {
            return Err(Refusal::new(format!(
                "each of {} could be {challenge}; send one solution at a time",
                listed(several)
            )));
        }
    };
    let rebasing = Rebasing::new(copy, challenge);
    let others = all
        .into_iter()
        .filter(|path| *path != copy)
        .filter_map(|path| Some((rebasing.to_the_catalog(path)?, sent[path])));
    Ok(others.chain([(challenge.into(), sent[copy])]).collect())
}

/// What a solution may load, of its own files and of the catalog's.
pub struct Loaded {
    pub files: Files,
    /// Those of the catalog that its files name.
    pub imported: BTreeSet<String>,
}

/// A file counts if its name occurs as a word. That is quick and misses none, and the engine finds which are meant.
pub async fn loaded(
    Sent { files, contents }: Sent<'_>,
    challenge: &str,
    listing: &Listing,
) -> Intake<Loaded> {
    let is_changed = |path: &String| {
        path == challenge || listing.files.get(path).is_none_or(|it| it.source != files[path])
    };
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for path in files.keys().chain(listing.files.keys()) {
        by_name.entry(logical_path(file_of(path).trim_end_matches(".v"))).or_default().push(path.as_str());
    }
    let mut loaded = Loaded { files: Files::new(), imported: BTreeSet::new() };
    let (mut seen, mut to_visit) = (BTreeSet::new(), vec![challenge]);
    while let Some(path) = to_visit.pop() {
        if !seen.insert(path) {
            continue;
        }
        to_visit.extend(listing.files.get(path).iter().flat_map(|file| &file.needs).map(String::as_str));
        let Some((path, blob)) = files.get_key_value(path).filter(|(path, _)| is_changed(path)) else {
            continue;
        };
        loaded.files.insert(path.clone(), *blob);
        for word in words(&String::from_utf8_lossy(&contents.read(*blob).await?)) {
            let named = by_name.remove(word).unwrap_or_default();
            loaded.imported.extend(
                named.iter().filter(|path| listing.files.contains_key(**path)).map(ToString::to_string),
            );
            to_visit.extend(named);
        }
    }
    loaded.imported.extend(loaded.files.keys().filter(|path| listing.files.contains_key(*path)).cloned());
    Ok(loaded)
}

#[cfg(test)]
mod tests {
    use proofhouse_core::Digest;

    use super::*;

    #[test]
    fn a_solution_is_found_however_it_is_wrapped() {
        let placed = |sent: &[&str]| {
            let sent = sent.iter().map(|path| (path.to_string(), Digest::of(path))).collect();
            place(&sent, "src/lf/A.v")
                .map(|files| Vec::from_iter(files.into_keys()).join(" "))
                .map_err(|it| it.detail)
        };
        assert_eq!(placed(&["A.v", "H.v", "A.vo", "notes.md"]).unwrap(), "src/lf/A.v src/lf/H.v");
        assert_eq!(
            placed(&["me/lf/A.v", "me/old/A.v", "me/lf/_build/B.v"]).unwrap(),
            "src/lf/A.v src/old/A.v"
        );
        assert_eq!(placed(&["answer.v"]).unwrap(), "src/lf/A.v");
        assert!(placed(&["ann/A.v", "bob/A.v"]).unwrap_err().contains("one solution at a time"));
        assert!(placed(&["B.v", "C.v"]).unwrap_err().contains("there is no A.v"));
    }

    #[test]
    fn a_copy_fills_in_the_file_whose_path_it_ends_in() {
        let original =
            |copy| original_of(copy, ["test/p.v", "valid/p.v", "q.v", "old/q.v"]).map_err(|it| it.detail);
        assert_eq!(
            [original("m/valid/p.v"), original("m/q.v"), original("r.v")],
            [Ok(Some("valid/p.v")), Ok(Some("q.v")), Ok(None)]
        );
        assert!(original("m/p.v").unwrap_err().contains("test/p.v and valid/p.v"));
    }
}
