//! Turns a job into a problem, with the spec of the engine that judges it.

use std::any::Any;

use proofhouse_core::finding::{FindingReport, MAX_REPORTED_FILES};
use proofhouse_core::{Claim, ClaimKind, Digest, Files, Job, Kind, Problem, Stake, in_folder};
use proofhouse_rocq::{OwnedFile, Theorem};
use proofhouse_runs::Names;
use proofhouse_units::CORPUS;

use super::names::{
    CONTROL, EXPECTATION, INPUT, LIBRARY, PROOF_FILE, STATEMENTS, identity, is_patch, main_file, owner_of,
    rocq_source_owner, theorem,
};
use super::record::{Record, kind_of};
use super::sources::Task;
use super::upload::{read_expectation, vet};

pub fn problem(job: &Job, record: &Record) -> Problem {
    let (kind, code) = (kind_of(job), record.sources.kind_of_code());
    let poser = Poser { job, record, submitted_folder: record.layout.folder(kind, &job.harness) };
    let spec: Box<dyn Any + Send + Sync> = match (kind, &code) {
        (ClaimKind::Counterexample, _) => Box::new(poser.runs()),
        (_, None) => Box::new(proofhouse_rocq::Spec::Proofs(poser.rocq().into())),
        (_, Some(Kind::Smt)) => Box::new(poser.smt()),
        (_, Some(_)) => Box::new(poser.units()),
    };
    Problem {
        harness: job.harness.clone(),
        toolchain: record.toolchain(kind),
        claims: job.claims.clone(),
        stakes: job.claims.iter().map(|claim| (claim.statement.name.clone(), poser.stake(claim))).collect(),
        trusted: record.sources.trusted().into_iter().chain(job.binaries.clone()).collect(),
        harness_folder: poser.trusted_path(""),
        files: job.files.clone(),
        submitted_folder: poser.submitted_folder,
        is_about_code: code.is_some() && kind != ClaimKind::Counterexample,
        policy: job.policy,
        spec,
    }
}

struct Poser<'a> {
    job: &'a Job,
    record: &'a Record,
    submitted_folder: String,
}

impl Poser<'_> {
    fn trusted_path(&self, file: &str) -> String {
        format!("projects/{}/{file}", self.job.harness)
    }

    fn rocq(&self) -> proofhouse_rocq::Proofs {
        let (job, sources) = (self.job, &self.record.sources);
        let owned = |path: &String| {
            Some(OwnedFile {
                path: path.clone(),
                owner: owner_of(path)?,
                is_compiled: rocq_source_owner(path).is_some(),
            })
        };
        let theorem = |claim: &Claim| {
            (claim.statement.name.clone(), Theorem { file: main_file(claim), name: theorem(claim) })
        };
        proofhouse_rocq::Proofs {
            namespace: sources.namespace.clone(),
            theories: sources.theories(&job.harness),
            sources: sources.files.clone().into_iter().chain(job.binaries.clone()).collect(),
            dune_project: sources.dune_project.clone(),
            allowed_axioms: sources.allowed_axioms,
            files: job.files.keys().filter_map(owned).collect(),
            theorems: job.claims.iter().map(theorem).collect(),
            vet,
        }
    }

    fn runs(&self) -> proofhouse_runs::Spec {
        proofhouse_runs::Spec {
            targets: self.record.targets.clone(),
            names: Names { expectation: EXPECTATION, input: INPUT, control: CONTROL },
            read: |path, yaml| read_expectation(path, yaml).map(|(_, expected)| expected),
        }
    }

    fn smt(&self) -> proofhouse_smt::Spec {
        let task = |claim: &Claim| {
            let (name, files) = (&claim.statement.name, &self.job.files);
            let Task::Smt(lemma) = self.record.sources.tasks.get(name)? else { return None };
            let files = claim
                .own_files(files)
                .chain(in_folder(files, LIBRARY))
                .map(|(path, _)| path.clone())
                .collect();
            Some((
                name.clone(),
                proofhouse_smt::Task {
                    lemma: self.trusted_path(&format!("{name}.smt2")),
                    files,
                    seconds: lemma.seconds.get(),
                },
            ))
        };
        proofhouse_smt::Spec {
            signatures: self.trusted_path("signatures.smt2"),
            tasks: self.job.claims.iter().filter_map(task).collect(),
        }
    }

    fn units(&self) -> proofhouse_units::Spec {
        let blobs =
            |files: &Files, folder: String| in_folder(files, &folder).map(|(_, blob)| *blob).collect();
        let task = |claim: &Claim| {
            let (name, sources) = (&claim.statement.name, &self.record.sources);
            let Task::UnitProof(proof) = sources.tasks.get(name)? else { return None };
            let seeds = [
                blobs(&sources.files, self.trusted_path(&format!("corpus/{name}"))),
                blobs(&self.job.files, claim.own_path(CORPUS)),
            ];
            Some((
                name.clone(),
                proofhouse_units::Task { harness: format!("{name}.c"), proof: proof.clone(), seeds },
            ))
        };
        proofhouse_units::Spec { library: LIBRARY, tasks: self.job.claims.iter().filter_map(task).collect() }
    }

    fn stake(&self, claim: &Claim) -> Stake {
        let report = self.report(claim).unwrap_or_default();
        Stake { gives: self.record.gives(claim), identity: identity(claim, &self.job.files), report }
    }

    /// `None` for a claim that cannot come to a finding.
    fn report(&self, claim: &Claim) -> Option<FindingReport> {
        let folder = format!("{}/{}", self.submitted_folder, claim.statement.name);
        let (attached, steps): (&[&str], _) = match claim.kind {
            ClaimKind::Counterexample => (&[INPUT, CONTROL, EXPECTATION], Vec::new()),
            ClaimKind::Refutes => (
                &[PROOF_FILE, "Refutation.v"],
                vec![
                    format!(
                        "In a checkout of the catalog, save the files in {folder}/, and unpack any archive beside that folder."
                    ),
                    format!("Run `proofhouse check --catalog . {folder}`. The refutation is accepted."),
                    format!(
                        "Read the theorem {} in Refutation.v, and the statement in {}.v.",
                        theorem(claim),
                        self.trusted_path(STATEMENTS)
                    ),
                ],
            ),
            ClaimKind::Proves if self.record.sources.tasks.is_empty() => return None,
            ClaimKind::Proves => (
                &[],
                vec![format!(
                    "In a checkout of the catalog, run `proofhouse check --catalog . {folder}`. It prints the failing values."
                )],
            ),
        };
        let (files, start) = (&self.job.files, claim.own_path("").len());
        let own = || claim.own_files(files).map(|(path, blob)| (&path[start..], *blob));
        let beside =
            files.iter().filter(|(path, _)| !path.contains('/')).map(|(path, blob)| (path.as_str(), *blob));
        let owned = |(name, blob): (&str, Digest)| (name.to_owned(), blob);
        Some(FindingReport {
            builds: self.record.builds.get(&claim.statement.name).cloned().unwrap_or_default(),
            files: own().filter(|(name, _)| attached.contains(name)).map(owned).collect(),
            patches: own()
                .chain(beside)
                .filter(|(name, _)| is_patch(name))
                .take(MAX_REPORTED_FILES)
                .map(owned)
                .collect(),
            steps,
            ..FindingReport::default()
        })
    }
}
