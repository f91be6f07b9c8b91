//! Finds the filled-in copies of a project's files, and what each of them loads.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use proofhouse_catalog::project::{Rebasing, is_passed_over, is_rocq, original_of};
use proofhouse_core::upload::{IntakeError, MAX_CLAIMS, MAX_FILE, Refusal, Request};
use proofhouse_core::{Statement, StatementId};
use proofhouse_rocq::{Outline, Require, scan};
use walkdir::WalkDir;

use super::parcel::{Found, Parcel};

/// The statements of each file that has some.
type Challenges<'a> = BTreeMap<&'a str, Vec<&'a Statement>>;

struct Solution {
    origin: PathBuf,
    /// In the order of their file.
    statements: Vec<StatementId>,
    /// By their paths in the catalog.
    files: BTreeMap<String, PathBuf>,
}

impl Parcel for Solution {
    fn origin(&self) -> &Path {
        &self.origin
    }

    fn request(&self) -> Request {
        Request { statements: self.statements.iter().cloned().collect(), ..Request::default() }
    }

    fn files(&self) -> Result<BTreeMap<String, PathBuf>, IntakeError> {
        Ok(self.files.clone())
    }

    fn locate(&self, _: &StatementId, path: &str) -> Option<PathBuf> {
        self.files.get(path).cloned()
    }

    fn rank(&self, statement: &StatementId) -> Option<usize> {
        self.statements.iter().position(|own| own == statement)
    }
}

struct FilledIn<'a> {
    copy: &'a str,
    original: &'a str,
    rebasing: Rebasing,
    /// A file that is named otherwise than its original is named after whoever wrote it.
    is_renamed: bool,
}

pub async fn find(
    paths: &[PathBuf],
    statements: &[Statement],
    loads: impl AsyncFn(&Statement) -> Result<Vec<String>>,
) -> Result<Found> {
    ensure!(
        !statements.is_empty(),
        "the catalog has no open statement: none of its theorems ends in `Admitted`"
    );
    let mut challenges = Challenges::new();
    statements.iter().for_each(|statement| challenges.entry(&statement.path).or_default().push(statement));
    let (candidates, mut found) = (rocq_files(paths)?, Found::default());
    let (mut filled, mut unmatched, mut strays) = (Vec::new(), Vec::new(), Vec::new());
    for (copy, is_given) in &candidates {
        match original_of(copy, challenges.keys().copied()) {
            Ok(Some(original)) => filled.push(FilledIn::new(copy, original, false)),
            Ok(None) => unmatched.push((copy, *is_given)),
            Err(refusal) => found.refusals.push(refusal),
        }
    }
    let wrappers = BTreeSet::from_iter(filled.iter().map(|it| it.rebasing.wrapper.clone()));
    for (copy, is_given) in unmatched {
        if !is_given && wrappers.iter().any(|wrapper| copy.starts_with(wrapper)) {
            continue;
        }
        match original_by_theorems(copy, &challenges, is_given)? {
            Some(original) => filled.push(FilledIn::new(copy, original, true)),
            None => strays.extend(is_given.then_some(copy)),
        }
    }
    // Those that have their originals' names come first, so a file that one of them loads is known for a helper.
    let mut sent = HashSet::new();
    for solution in filled {
        if solution.is_renamed && sent.contains(Path::new(solution.copy)) {
            continue;
        }
        let statements = &challenges[solution.original];
        let files = solution.files(loads(statements[0]).await?)?;
        sent.extend(files.values().cloned());
        for some in statements.chunks(MAX_CLAIMS) {
            let statements = some.iter().map(|statement| statement.id.clone()).collect();
            found.parcels.push(Box::new(Solution {
                origin: solution.origin(),
                statements,
                files: files.clone(),
            }));
        }
    }
    for stray in strays.into_iter().filter(|stray| !sent.contains(Path::new(stray))) {
        found.refusals.push(Refusal::new(format!(
            "{stray} fills in no file of the catalog; leave the original as it is, and give a copy with the same name"
        )));
    }
    ensure!(
        !(found.parcels.is_empty() && found.refusals.is_empty()),
        "there is no solution under {}: a solution is a copy of one of the catalog's files, with its holes filled in",
        paths[0].display()
    );
    Ok(found)
}

/// Each with whether it was given by name.
fn rocq_files(paths: &[PathBuf]) -> Result<BTreeMap<String, bool>> {
    let mut files = BTreeMap::new();
    for path in paths {
        let top = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        for entry in WalkDir::new(top)
            .into_iter()
            .filter_entry(|it| it.depth() == 0 || !is_passed_over(&it.file_name().to_string_lossy()))
        {
            let entry = entry?;
            let (path, is_given) = (entry.path().to_string_lossy(), entry.depth() == 0);
            if entry.file_type().is_file() && (is_given || is_rocq(&path)) {
                *files.entry(path.into_owned()).or_default() |= is_given;
            }
        }
    }
    Ok(files)
}

/// A file that is too large is refused when it is sent.
fn read(file: &Path) -> Result<Vec<u8>> {
    let read = || if file.metadata()?.len() > MAX_FILE.as_u64() { Ok(Vec::new()) } else { fs::read(file) };
    read().with_context(|| format!("cannot read {}", file.display()))
}

/// The one file of whose statements `copy` finishes the most.
fn original_by_theorems<'a>(
    copy: &str,
    challenges: &Challenges<'a>,
    is_given: bool,
) -> Result<Option<&'a str>> {
    let solved = Outline::of(&read(copy.as_ref())?).solved();
    let count = |statements: &[&Statement]| statements.iter().filter(|it| solved.contains(&it.name)).count();
    let most =
        challenges.values().map(|statements| count(statements)).max().filter(|most| is_given || *most > 0);
    let mut best =
        challenges.iter().filter(|(_, statements)| Some(count(statements)) == most).map(|(path, _)| *path);
    Ok(best.next().filter(|_| best.next().is_none()))
}

impl<'a> FilledIn<'a> {
    fn new(copy: &'a str, original: &'a str, is_renamed: bool) -> Self {
        Self { copy, original, rebasing: Rebasing::new(copy, original), is_renamed }
    }

    fn origin(&self) -> PathBuf {
        if self.is_renamed {
            Path::new(self.copy).with_extension("")
        } else {
            self.rebasing.wrapper.trim_end_matches('/').into()
        }
    }

    /// Only what is loaded is looked for, as the folder may hold anything else. `loads` is what the original loads.
    fn files(&self, loads: Vec<String>) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = BTreeMap::new();
        let mut to_visit =
            Vec::from_iter(loads.iter().filter_map(|path| self.rebasing.from_the_catalog(path)));
        to_visit.push(self.copy.into());
        while let Some(file) = to_visit.pop() {
            let path = if file == self.copy {
                Some(self.original.into())
            } else {
                self.rebasing.to_the_catalog(&file)
            };
            // A link in someone's solution could lead to any file of whoever checks it.
            let is_plain =
                Path::new(&file).canonicalize().is_ok_and(|real| real == Path::new(&file) && real.is_file());
            let Some(path) = path.filter(|path| is_plain && !files.contains_key(path)) else { continue };
            for require in scan(&read(file.as_ref())?, false).requires {
                to_visit.extend(self.places(&file, &require));
            }
            files.insert(path, file.into());
        }
        Ok(files)
    }

    /// Where the file may be that `user` requires, under any binding of the folders around it.
    fn places(&self, user: &str, Require { from, name, .. }: &Require) -> Vec<String> {
        let parts = Vec::from_iter(from.iter().flat_map(|from| from.split('.')).chain(name.split('.')));
        let folders = Path::new(user)
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(&self.rebasing.wrapper));
        let endings = |folder: &Path| {
            Vec::from_iter(
                (0..parts.len())
                    .map(|start| format!("{}.v", folder.join(parts[start..].join("/")).display())),
            )
        };
        folders.flat_map(endings).collect()
    }
}
