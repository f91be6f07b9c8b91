//! What stands between formats and engines. A format makes it, and it is all that an engine sees.

use std::any::Any;
use std::collections::BTreeMap;

use crate::finding::{FindingReport, MAX_REPORTED_FILES};
use crate::{
    Claim, Details, Diagnostic, Digest, Files, HarnessId, Judgement, Policy, StatementName, Status,
    ToolchainName,
};

/// The claims of one submission, with the files of both sides. Every path in it is the format's choice.
pub struct Problem<Spec: ?Sized = dyn Any + Send + Sync> {
    pub harness: HarnessId,
    pub toolchain: ToolchainName,
    pub claims: Vec<Claim>,
    /// One for each claim.
    pub stakes: BTreeMap<StatementName, Stake>,
    /// The catalog's files, by path from its root. They are public.
    pub trusted: Files,
    /// How the paths start of those that are the harness's alone.
    pub harness_folder: String,
    /// The untrusted files, by path from `submitted_folder`.
    pub files: Files,
    /// Where they belong in the repository. Empty for its root.
    pub submitted_folder: String,
    /// Whether its verdicts are about the very code that is given. Only the catalog's own then gives a status.
    pub is_about_code: bool,
    pub policy: Policy,
    /// The rest, in a type of the engine's own.
    pub spec: Box<Spec>,
}

/// What follows from the verdict on one claim.
#[derive(Clone)]
pub struct Stake {
    /// The status that an acceptance shows.
    pub gives: Status,
    /// Those of the claim's own files that make it this proof and no other.
    pub identity: Files,
    /// What a project is told if the verdict is a finding. The engine adds what it has found.
    pub report: FindingReport,
}

impl Problem {
    /// `None` if it is for an engine with another kind of spec.
    pub fn with_spec<Spec: Any>(self) -> Option<Problem<Spec>> {
        let bare = self.with(Box::new(()));
        Some(bare.with(self.spec.downcast().ok()?))
    }
}

impl<Spec: ?Sized> Problem<Spec> {
    /// The same problem, with another spec.
    pub fn with<Other>(&self, spec: Box<Other>) -> Problem<Other> {
        Problem {
            harness: self.harness.clone(),
            toolchain: self.toolchain.clone(),
            claims: self.claims.clone(),
            stakes: self.stakes.clone(),
            trusted: self.trusted.clone(),
            harness_folder: self.harness_folder.clone(),
            files: self.files.clone(),
            submitted_folder: self.submitted_folder.clone(),
            is_about_code: self.is_about_code,
            policy: self.policy,
            spec,
        }
    }

    pub fn stake(&self, claim: &Claim) -> &Stake {
        &self.stakes[&claim.statement.name]
    }

    /// The path from the repository's root of one of [`Problem::files`].
    pub fn submitted_path(&self, file: &str) -> String {
        if self.submitted_folder.is_empty() {
            file.into()
        } else {
            format!("{}/{file}", self.submitted_folder)
        }
    }

    /// The submitted files that a verdict rests on. `library` is [what it has used](Judgement::library) beside its own.
    pub fn files_behind(&self, claim: &Claim, library: &[String]) -> Files {
        self.named(library).chain(self.stake(claim).identity.clone()).collect()
    }

    /// What a judgement shows of a claim's statement, if anything: the status, and a digest of the files that show it.
    pub fn shown(&self, claim: &Claim, judgement: &Judgement, details: &Details) -> Option<(Status, Digest)> {
        let content = || content_digest(claim, &self.files_behind(claim, judgement.library()));
        match judgement {
            Judgement::Accepted { .. } | Judgement::Reproduced { .. } => {
                Some((details.gives.unwrap_or(self.stake(claim).gives), content()))
            }
            // Under another harness the same code may pass, or fail in another way. Neither is this finding.
            Judgement::Falsified { diagnostics, .. } => {
                let failure = diagnostics.first().map(|first| (&first.message, &first.inputs));
                Some((Status::Falsified, Digest::of_json(&(content(), failure))))
            }
            Judgement::Rejected { .. } | Judgement::Error(_) => None,
        }
    }

    /// For code or definitions, the files `used`, that fail as `diagnostics` say.
    pub fn report_of_failure(
        &self,
        claim: &Claim,
        used: &[String],
        diagnostics: &[Diagnostic],
    ) -> FindingReport {
        let first = diagnostics.first();
        let fault = first.map(|first| first.clone().without_values().to_string()).unwrap_or_default();
        FindingReport {
            summary: format!(
                "The catalog's code for {} fails. It may differ from any release.\n{fault}",
                claim.statement
            ),
            inputs: first.and_then(|first| first.inputs.as_deref().map(Into::into)),
            files: self.named(used).take(MAX_REPORTED_FILES).collect(),
            ..self.stake(claim).report.clone()
        }
    }

    /// A failure to build is the same while the harness's own files are, and the same thing fails. The log that follows may vary.
    pub fn key_of_build_problem(&self, text: &str) -> Digest {
        let own =
            Vec::from_iter(self.trusted.iter().filter(|(path, _)| path.starts_with(&self.harness_folder)));
        Digest::of_json(&(&self.harness, own, text.lines().next()))
    }

    fn named(&self, paths: &[String]) -> impl Iterator<Item = (String, Digest)> {
        paths.iter().filter_map(|path| Some((path.clone(), *self.files.get(path)?)))
    }
}

/// Identifies a proof by [the files behind it](Problem::files_behind).
pub fn content_digest(claim: &Claim, files: &Files) -> Digest {
    Digest::of_json(&(claim, files))
}
