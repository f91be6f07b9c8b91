//! The rounds of a check: plan, compile, prove and fuzz, reproduce.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use proofhouse_core::step::{Ending, Outcome, Step, StepKey, StepKind, StepSpec, Steps};
use proofhouse_core::{Claim, Details, Digest, Files, ImageId, Judgement, Report, Rounds, Stop};

use super::faults::Judge;
use super::footprint::Footprint;
use super::guard::Guard;
use super::judge::Evidence;
use super::planning::Planned;
use super::reproducer::{self, Replay};
use super::side::Side;
use super::steps::Asker;
use super::tree::Tree;
use crate::exchange::{Answer, Crash, Fuzzed, Plan, Proved, Task, program};
use crate::places::file_name;
use crate::spec::{Layout, Problem};

pub async fn check(problem: &Problem, image: ImageId, steps: &mut impl Steps) -> Result<Report> {
    let (asker, spec) = (&mut Asker { rounds: Rounds::new(steps), image }, &*problem.spec);
    let mut files = problem.trusted.clone();
    files.retain(|path, _| !spec.scrutiny.removed.contains(path));
    files.extend(problem.files.clone());
    let base = Tree::new(problem.trusted.clone(), asker).await?;
    let changed = if files == base.files { None } else { Some(Tree::new(files, asker).await?) };

    let folder_of = |claim: &Claim| spec.folders.get(&claim.statement.name).cloned().unwrap_or_default();
    let (folders, mut report) = (Vec::from_iter(problem.claims.iter().map(folder_of)), Report::default());
    let planned = match Planned::new(spec, &folders, &base, asker).await {
        Ok(planned) => planned,
        Err(stop) => {
            let judgement = report.settle(Err(stop))?;
            return Ok(Report { judgements: vec![judgement; folders.len()], ..report });
        }
    };
    let plans = Vec::from_iter(folders.iter().filter_map(|folder| planned.of(folder).ok()));
    let trees = changed.iter().chain([&base]);
    let mut sides = Vec::from_iter(trees.map(|tree| Side::begin(tree, spec, &plans, &planned, asker)));
    asker.rounds.wait().await?;
    for side in &mut sides {
        side.build_fuzzers(spec, &folders, asker).await?;
    }
    asker.rounds.wait().await?;
    let mut outlines = HashMap::new();
    for side in &mut sides {
        side.read(&mut outlines, asker).await?;
    }

    let check = Check { problem, planned: &planned, after: &sides[0], before: &sides[sides.len() - 1] };
    let mut proofs = Vec::from_iter(
        problem.claims.iter().zip(&folders).map(|(claim, folder)| check.proof(claim, folder, asker)),
    );
    let keys = Vec::from_iter(proofs.iter().filter_map(|proof| proof.now.key));
    let recalled = asker.rounds.steps.recall(&keys).await?;
    for proof in proofs.iter_mut().filter(|proof| !proof.is_unaffected) {
        check.start(proof, &recalled, asker);
    }
    asker.rounds.wait().await?;
    for proof in proofs.iter_mut().filter(|proof| !proof.is_unaffected) {
        check.follow_up(proof, asker).await?;
    }
    asker.rounds.wait().await?;
    for proof in proofs {
        let (name, mut details) = (proof.claim.statement.name.clone(), Details::default());
        let judgement = check.conclude(proof, &mut details, asker).await;
        let judgement = report.settle(judgement)?;
        report.judgements.push(judgement);
        report.details.insert(name, details);
    }
    Ok(report)
}

struct Check<'a> {
    problem: &'a Problem,
    planned: &'a Planned,
    /// The two are one if the code is the catalog's.
    before: &'a Side<'a>,
    after: &'a Side<'a>,
}

/// A proof, as one side's code makes it.
struct Version<'a> {
    footprint: Option<Footprint<'a>>,
    /// An error says why there is no model check.
    model_check: Result<StepSpec, Judgement>,
    /// The same for any code that gives that step the same answer, but for the lines of a failure.
    key: Option<StepKey>,
}

struct Proof<'a> {
    claim: &'a Claim,
    folder: &'a str,
    now: Version<'a>,
    /// Set if the code has changed.
    then: Option<Version<'a>>,
    is_unaffected: bool,
    proving: Option<Proving>,
    fuzzing: Option<StepKey>,
    proved: Option<Proved>,
    reproducing: Option<StepKey>,
}

enum Proving {
    Recalled(Outcome),
    Asked(StepKey),
}

impl<'a> Check<'a> {
    fn is_trusted(&self, path: &str) -> bool {
        self.problem.trusted.contains_key(path) && !self.problem.spec.code.contains(path)
    }

    fn proof(&self, claim: &'a Claim, folder: &'a str, asker: &mut Asker<'_, impl Steps>) -> Proof<'a> {
        let now = self.version(self.after, folder, asker);
        let then = (!std::ptr::eq(self.before, self.after)).then(|| self.version(self.before, folder, asker));
        let program =
            |side: &Side| side.fuzzer(folder).map(|built| built.as_ref().ok().map(|(_, program)| *program));
        let is_the_same = |then: &Version| then.key == now.key && program(self.before) == program(self.after);
        let is_unaffected =
            self.problem.spec.scrutiny.only_what_it_reaches && then.as_ref().is_none_or(is_the_same);
        let (proving, fuzzing, proved, reproducing) = Default::default();
        Proof { claim, folder, now, then, is_unaffected, proving, fuzzing, proved, reproducing }
    }

    fn version(&self, side: &'a Side, folder: &str, asker: &mut Asker<'_, impl Steps>) -> Version<'a> {
        let plan = match self.planned.of(folder) {
            Ok(plan) => plan,
            Err(judgement) => return Version { footprint: None, model_check: Err(judgement), key: None },
        };
        let (compiled, options) = (side.compiled(plan), self.problem.spec.options.clone());
        let footprint = compiled.as_ref().ok().map(|units| Footprint::new(plan, units));
        let model_check = match (self.problem.spec.layout, &compiled, &footprint) {
            (Layout::StarterKit, ..) => {
                let inputs = side.tree.with_sources(|path| plan.words.contains(file_name(path)), None, asker);
                Ok(asker.spec(&Task::ProveKit { folder: folder.into(), options }, inputs, None))
            }
            (Layout::Jobs, Ok(units), Some(footprint)) => {
                let objects = units
                    .iter()
                    .enumerate()
                    .filter_map(|(at, unit)| Some((format!("objects/{at}.gb"), unit.object?)));
                let (inputs, unspecified) =
                    (asker.define(objects.collect(), []), self.unspecified(footprint));
                Ok(asker.spec(&Task::ProveJob { plan: plan.clone(), unspecified, options }, inputs, None))
            }
            (Layout::Jobs, ..) => Err(self.judge().of_a_build(compiled.err().unwrap_or_default())),
        };
        let key = match (&footprint, &model_check) {
            (Some(footprint), Ok(spec)) => Some(self.key(plan, footprint, spec)),
            (None, Ok(spec)) => Some(spec.key()),
            (_, Err(judgement)) => Some(StepKey(Digest::of_json(&judgement.diagnostics()))),
        };
        Version { footprint, model_check, key }
    }

    /// All of the step but its inputs, for which the footprint stands. The catalog's own files count whole, so their lines stay right.
    fn key(&self, plan: &Plan, footprint: &Footprint, step: &StepSpec) -> StepKey {
        let trusted = footprint.files().into_iter().filter(|path| self.is_trusted(path));
        let trusted = Vec::from_iter(trusted.map(|path| (path, self.problem.trusted[path])));
        StepKey(Digest::of_json(&(program(), step.image, &step.texts, plan, trusted, footprint.digest())))
    }

    /// To SeaHorn, a function with no body returns any value. Its own and the models' are no such functions.
    fn unspecified(&self, footprint: &Footprint) -> BTreeSet<String> {
        let bodiless = footprint.bodiless(|path| !path.starts_with(['/', '<']));
        let is_seahorns =
            |name: &&str| name.starts_with("sea_") || name.starts_with("__") || *name == "memhavoc";
        bodiless
            .filter(|name| !is_seahorns(name) && !proofhouse_units::is_modelled(name))
            .map(Into::into)
            .collect()
    }

    fn start(
        &self,
        proof: &mut Proof,
        recalled: &HashMap<StepKey, Outcome>,
        asker: &mut Asker<'_, impl Steps>,
    ) {
        let (spec, subject) = (&self.problem.spec, proof.claim.statement.name.as_str());
        // A job's is stopped after a while, so two runs may differ.
        let kind = if spec.layout == Layout::Jobs { StepKind::Search } else { StepKind::Solve };
        let remembered =
            proof.now.key.filter(|_| proof.now.footprint.is_some()).and_then(|key| recalled.get(&key));
        proof.proving = proof.now.model_check.as_ref().ok().map(|step| match remembered {
            Some(outcome) => Proving::Recalled(outcome.clone()),
            None => Proving::Asked(asker.rounds.ask(Step::new(kind, subject, step.clone()))),
        });
        if let Some(Ok((fuzzer, program))) = self.after.fuzzer(proof.folder) {
            let task = Task::Fuzz {
                fuzzer: fuzzer.clone(),
                folder: proof.folder.into(),
                seconds: spec.options.fuzz_seconds,
            };
            let inputs = asker.define(Files::from([("fuzzer".into(), *program)]), []);
            let step = asker.spec(&task, inputs, Some(reproducer::of_a_fuzzer(fuzzer, spec)));
            proof.fuzzing = Some(asker.rounds.ask(Step::new(StepKind::Search, subject, step)));
        }
    }

    /// Remembers an answer that has no line of the code in it, and has a failure reproduced.
    async fn follow_up(&self, proof: &mut Proof<'a>, asker: &mut Asker<'_, impl Steps>) -> Result<()> {
        let outcome = match &proof.proving {
            Some(Proving::Recalled(outcome)) => outcome,
            Some(Proving::Asked(step)) => asker.rounds.outcome(*step),
            None => return Ok(()),
        };
        proof.proved = asker.answer(outcome).await?;
        let (Some(proved), Some(footprint), Some(key), Ok(plan), Ending::Succeeded { outputs }) = (
            &proof.proved,
            &proof.now.footprint,
            proof.now.key,
            self.planned.of(proof.folder),
            &outcome.ending,
        ) else {
            return Ok(());
        };
        match &proved.answer {
            Answer::Holds | Answer::Vacuous(_) | Answer::OutOfTime
                if matches!(proof.proving, Some(Proving::Asked(_))) =>
            {
                asker.rounds.steps.remember(&[key], outputs).await?
            }
            Answer::Fails(failure) if !failure.trace.is_empty() => {
                let mut generated = Vec::new();
                for (path, blob) in &self.planned.generated {
                    generated.push((path.as_str(), asker.rounds.steps.read_text(Some(*blob)).await?));
                }
                let replay = Replay {
                    spec: &self.problem.spec,
                    plan,
                    footprint,
                    failure,
                    entry: &proved.entry,
                    generated,
                };
                let inputs = self.after.tree.with_sources(
                    |path| plan.units.iter().any(|it| it.source == path),
                    None,
                    asker,
                );
                let step = asker.spec(&Task::Reproduce, inputs, Some(replay.script()));
                proof.reproducing = Some(asker.rounds.ask(Step::new(
                    StepKind::Search,
                    proof.claim.statement.name.as_str(),
                    step,
                )));
            }
            _ => {}
        }
        Ok(())
    }

    fn judge(&self) -> Judge<'a> {
        Judge { problem: self.problem, files: &self.after.tree.files }
    }

    async fn conclude(
        &self,
        proof: Proof<'a>,
        details: &mut Details,
        asker: &Asker<'_, impl Steps>,
    ) -> Result<Judgement, Stop> {
        if proof.is_unaffected {
            details.is_withdrawn = true;
            return Ok(Judgement::error("the change does not reach this proof"));
        }
        let (judge, rounds) = (self.judge(), &asker.rounds);
        let proved = match (proof.proved, &proof.proving, &proof.now.model_check) {
            (Some(proved), ..) => Ok(proved),
            (_, Some(Proving::Asked(step)), _) => {
                Err(judge.of_a_step("CBMC", rounds.outcome(*step), &rounds.log(*step).await?))
            }
            (.., made) => {
                Err(made.clone().err().unwrap_or_else(|| Judgement::error("CBMC has given no answer")))
            }
        };
        let fuzzed = match (proof.fuzzing, self.after.fuzzer(proof.folder)) {
            (Some(step), _) => Some(match asker.answer::<Fuzzed>(rounds.outcome(step)).await? {
                Some(fuzzed) => Ok((fuzzed, rounds.outcome(step))),
                None => Err(judge.of_a_step("libFuzzer", rounds.outcome(step), &rounds.log(step).await?)),
            }),
            (None, built) => {
                built.and_then(|built| built.as_ref().err()).map(|log| Err(judge.of_a_build(log)))
            }
        };
        let reproduced = match proof.reproducing.map(|step| rounds.outcome(step)) {
            Some(outcome) => asker.answer::<Vec<Crash>>(outcome).await?.map(|crashes| (crashes, outcome)),
            None => None,
        };
        let mut used = proof.now.footprint.as_ref().map(Footprint::files).unwrap_or_default();
        used.extend(
            self.planned
                .of(proof.folder)
                .iter()
                .flat_map(|plan| &plan.units)
                .map(|unit| unit.source.as_str()),
        );
        details.terms.bounds.extend(self.planned.of(proof.folder).map(numbers_defined).unwrap_or_default());
        let evidence = Evidence { claim: proof.claim, proved, fuzzed, reproduced, used };
        let judgement = judge.judge(evidence, details);
        let Some(then) = proof.then.as_ref().filter(|_| !self.problem.spec.scrutiny.is_approved) else {
            return Ok(judgement);
        };
        let objections = match (&then.footprint, &proof.now.footprint) {
            (Some(before), Some(after)) => {
                Some(Guard { before, after, is_trusted: &|path| self.is_trusted(path) }.objections())
            }
            _ => (then.key == proof.now.key && proof.fuzzing.is_none()).then(Vec::new),
        };
        let has_lost_its_fuzzer =
            matches!(self.before.fuzzer(proof.folder), Some(Ok(_))) && proof.fuzzing.is_none();
        Ok(judge.guarded(judgement, proof.claim, objections, has_lost_its_fuzzer, details))
    }
}

/// A harness takes the sizes of its inputs from such macros.
fn numbers_defined(plan: &Plan) -> BTreeSet<String> {
    let defined = plan.units.iter().flat_map(|unit| &unit.flags).filter_map(|flag| flag.strip_prefix("-D"));
    let is_a_number = |it: &&str| {
        it.split_once('=')
            .is_some_and(|(name, value)| !name.starts_with("CBMC") && value.starts_with(char::is_numeric))
    };
    defined.filter(is_a_number).map(Into::into).collect()
}
