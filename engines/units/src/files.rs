//! The files of one unit proof, under the names that its steps see: `catalog/…` and `code/…`.

use std::collections::BTreeMap;

use proofhouse_core::step::INPUT_ROOT;
use proofhouse_core::{Claim, Diagnostic, Digest, Files, Judgement, Reason, Stop, in_folder};

use crate::task::{Problem, Task, UnitProof};

/// Of the seeds from each side.
const MAX_SEEDS: usize = 5000;

/// Submitted files, each with its path among the problem's.
type Code<'a> = BTreeMap<String, (&'a String, Digest)>;

pub struct UnitFiles<'a> {
    problem: &'a Problem,
    /// These four are names of C files.
    pub harness: String,
    pub library: Vec<String>,
    pub stubs: Vec<String>,
    pub code: Vec<String>,
    /// The catalog's C files among those, and all its headers.
    pub trusted: Files,
    submitted: Code<'a>,
    pub seeds: Files,
}

fn is_header(path: &str) -> bool {
    [".h", ".inc", ".inl", ".def"].iter().any(|end| path.ends_with(end))
}

/// A submitted C file's name as its task has it.
pub fn as_listed(name: &str) -> &str {
    name.strip_prefix("code/").unwrap_or(name)
}

fn refused(problem: &Problem, path: &str, message: String) -> Stop {
    let fault = Diagnostic::new(message).at(problem.submitted_path(path), None);
    Stop::Judged(Judgement::rejected(Reason::BadSubmission, fault))
}

/// The files that may stand for a claim's code, by preference.
fn code_for<'a>(
    problem: &'a Problem,
    claim: &Claim,
) -> impl Iterator<Item = (&'a String, &'a Digest)> + use<'a> {
    claim.own_files(&problem.files).chain(in_folder(&problem.files, problem.spec.library))
}

/// The folder that holds one of a task's `code` files: the claim's own, the shared one, or else whatever it was wrapped in.
fn folder_of(problem: &Problem, claim: &Claim, file: &str) -> Result<String, Stop> {
    let homes = [claim.own_path(""), format!("{}/", problem.spec.library)];
    if let Some(home) = homes.into_iter().find(|home| problem.files.contains_key(&format!("{home}{file}"))) {
        return Ok(home);
    }
    let mut folders = code_for(problem, claim)
        .filter_map(|(path, _)| path.strip_suffix(file))
        .filter(|folder| folder.ends_with('/'));
    match (folders.next(), folders.next()) {
        (Some(folder), None) => Ok(folder.into()),
        (Some(first), Some(second)) => {
            Err(refused(problem, &format!("{second}{file}"), format!("there is {first}{file} too; send one")))
        }
        (None, _) => Err(refused(
            problem,
            &format!("{}/{file}", problem.spec.library),
            format!("this is missing, and {} needs it", claim.statement),
        )),
    }
}

/// A task's C files with the headers in their folders, and then those that all claims share.
fn find_code<'a>(problem: &'a Problem, claim: &Claim, task: &UnitProof) -> Result<Code<'a>, Stop> {
    let under = |folder: String| {
        let named = move |(path, blob): (&'a String, &Digest)| {
            Some((format!("code/{}", path.strip_prefix(&folder)?), (path, *blob)))
        };
        code_for(problem, claim).filter_map(named)
    };
    let mut code = Code::new();
    for file in &task.code {
        let is_needed = |name: &str| is_header(name) || as_listed(name) == file;
        for (name, (path, blob)) in
            under(folder_of(problem, claim, file)?).filter(|(name, _)| is_needed(name))
        {
            if let Some((other, _)) = code.insert(name, (path, blob)).filter(|(_, other)| *other != blob) {
                return Err(refused(
                    problem,
                    path,
                    format!("there is {other} too, and it differs; send one"),
                ));
            }
        }
    }
    for (name, header) in under(format!("{}/", problem.spec.library)).filter(|(name, _)| is_header(name)) {
        code.entry(name).or_insert(header);
    }
    Ok(code)
}

impl<'a> UnitFiles<'a> {
    pub fn find(
        problem: &'a Problem,
        claim: &Claim,
        Task { harness, proof: task, seeds }: &Task,
    ) -> Result<Self, Stop> {
        let folder = &problem.harness_folder;
        let catalog =
            || problem.trusted.iter().filter_map(|(path, blob)| Some((path.strip_prefix(folder)?, *blob)));
        let named =
            |side: &str, paths: &[String]| Vec::from_iter(paths.iter().map(|path| format!("{side}/{path}")));
        let (harness, library, stubs) =
            (format!("catalog/{harness}"), named("catalog", &task.library), named("catalog", &task.stubs));
        let wanted = Vec::from_iter([&harness].into_iter().chain(&library).chain(&stubs));
        let trusted = catalog().map(|(path, blob)| (format!("catalog/{path}"), blob));
        let trusted = Files::from_iter(trusted.filter(|(name, _)| is_header(name) || wanted.contains(&name)));
        if let Some(missing) = wanted.iter().find(|name| !trusted.contains_key(**name)) {
            return Err(Stop::Catalog(format!("{} is missing", missing.replacen("catalog/", folder, 1))));
        }

        let submitted = find_code(problem, claim, task)?;
        let seeds = seeds.iter().flat_map(|side| side.iter().take(MAX_SEEDS));
        let seeds = seeds.map(|blob| (format!("seeds/{blob}"), *blob)).collect();
        Ok(Self {
            problem,
            harness,
            library,
            stubs,
            code: named("code", &task.code),
            trusted,
            submitted,
            seeds,
        })
    }

    pub fn submitted(&self) -> impl Iterator<Item = (String, Digest)> {
        self.submitted.iter().map(|(name, (_, blob))| (name.clone(), *blob))
    }

    /// One submitted C file, and the headers of both sides.
    pub fn for_translating(&self, code: &str) -> Files {
        self.trusted
            .clone()
            .into_iter()
            .chain(self.submitted())
            .filter(|(name, _)| is_header(name) || name == code)
            .collect()
    }

    /// The submitted files, by their paths among the problem's.
    pub fn used(&self) -> Vec<String> {
        self.submitted.values().map(|(path, _)| (*path).clone()).collect()
    }

    /// The path from the repository's root of what a tool calls `name`, if it is one of these files.
    pub fn path_of(&self, name: &str) -> Option<String> {
        let name = name.strip_prefix(INPUT_ROOT).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
        let trusted = name.strip_prefix("catalog/").filter(|_| self.trusted.contains_key(name));
        let submitted = self.submitted.get(name).map(|(path, _)| self.problem.submitted_path(path));
        submitted.or(trusted.map(|path| format!("{}{path}", self.problem.harness_folder)))
    }

    /// At the first of `places` that is in one of these files.
    pub fn diagnostic<'p>(
        &self,
        message: impl AsRef<str>,
        places: impl IntoIterator<Item = (&'p str, u32)>,
    ) -> Diagnostic {
        let diagnostic = Diagnostic::new(format!("{:.4000}", message.as_ref()));
        match places.into_iter().find_map(|(name, line)| Some((self.path_of(name)?, line))) {
            Some((path, line)) => diagnostic.at_line(path, line),
            None => diagnostic,
        }
    }
}
