//! The rounds of a check: outline, solve, run the counterexamples, and compare with the catalog's code.

use std::collections::BTreeMap;

use anyhow::Result;
use proofhouse_core::step::Steps;
use proofhouse_core::{Details, Diagnostic, ImageId, Judgement, Reason, Report, Stop};

use crate::branches::{self, BRANCHES};
use crate::exchange::Found;
use crate::judge::Evidence;
use crate::side::{Results, Side};
use crate::spec::{Problem, Target};
use crate::steps::Asker;

const OBLIGATIONS: &str = "obligations.tsv";

struct Check<'a> {
    problem: &'a Problem,
    /// In the order of the claims.
    targets: &'a [&'a Target],
    /// The two are one if the code is the catalog's.
    before: &'a Side,
    after: &'a Side,
}

pub async fn check(
    problem: &Problem,
    image: ImageId,
    steps: &mut impl Steps,
    report: &mut Report,
) -> Result<(), Stop> {
    let (asker, unknown) = (&mut Asker::new(problem, image, steps).await?, Target::default());
    let names = problem.claims.iter().map(|claim| &claim.statement.name);
    let targets =
        Vec::from_iter(names.clone().map(|name| problem.spec.targets.get(name).unwrap_or(&unknown)));
    let mut versions =
        vec![problem.spec.scrutiny.applied(&problem.trusted, &problem.files), problem.trusted.clone()];
    versions.dedup();
    let sides = Side::outline(versions, &targets, asker).await?;
    let check = Check { problem, targets: &targets, after: &sides[0], before: &sides[sides.len() - 1] };
    for (name, (judgement, details)) in names.zip(check.verdicts(asker).await?) {
        report.judgements.push(judgement);
        report.details.insert(name.clone(), details);
    }
    Ok(())
}

impl Check<'_> {
    async fn verdicts(&self, asker: &mut Asker<'_, impl Steps>) -> Result<Vec<(Judgement, Details)>> {
        let wanted = Vec::from_iter((0..self.targets.len()).filter(|number| self.is_wanted(*number)));
        let results = self.after.solve(self.targets, &wanted, asker).await?;
        let mut evidence = BTreeMap::new();
        for (number, found) in
            results.iter().filter_map(|(number, found)| Some((*number, found.as_ref().ok()?)))
        {
            let replay = (!found.failures.is_empty())
                .then(|| asker.replay(self.after.module, self.targets[number], found));
            let (claim, outline) = (&self.problem.claims[number], &self.after.outline);
            let outlined = self.after.target(number).expect("it has a result");
            evidence.insert(number, Evidence { claim, outline, outlined, found, replay });
        }
        let is_limited = |number: &usize| {
            let Found { limits, endless, failures, .. } = evidence[number].found;
            failures.is_empty() && !(limits.is_empty() && endless.is_empty())
        };
        let limited =
            Vec::from_iter(evidence.keys().copied().filter(|it| self.is_watched() && is_limited(it)));
        let earlier = self.before.solve(self.targets, &limited, asker).await?;
        asker.rounds.wait().await?;

        let mut verdicts = Vec::new();
        for number in 0..self.targets.len() {
            let (mut judgement, details) = match (evidence.get(&number), results.get(&number)) {
                (Some(evidence), _) => evidence.judge(asker).await?,
                (_, Some(Err(judgement))) => (judgement.clone(), Details::default()),
                _ if !wanted.contains(&number) => Details::withdrawal(),
                _ => (self.without_a_result(number), Details::default()),
            };
            if let (Judgement::Accepted { .. }, true) = (&judgement, self.is_watched())
                && let Some(objection) = self.objection(number, evidence[&number].found, &earlier)
            {
                judgement = Judgement::rejected(Reason::NeedsApproval, objection);
            }
            verdicts.push((judgement, details));
        }
        self.keep_reports(&evidence, &mut verdicts, asker).await?;
        Ok(verdicts)
    }

    fn is_watched(&self) -> bool {
        !std::ptr::eq(self.before, self.after) && !self.problem.spec.scrutiny.is_approved
    }

    /// A changed file that some builds take and others do not. We see only one build.
    fn conditional_change(&self) -> Option<&String> {
        let sides = [self.before, self.after];
        let is_conditional = |path: &&String| {
            sides.iter().any(|it| it.files.contains_key(*path) && !it.outline.plain.contains(*path))
        };
        let paths = sides.into_iter().flat_map(|side| side.files.keys());
        paths.filter(|path| self.before.files.get(*path) != self.after.files.get(*path)).find(is_conditional)
    }

    fn is_wanted(&self, number: usize) -> bool {
        let key = |side: &'_ Side| side.target(number).map(|it| (it.key.clone(), it.fault.is_some()));
        let is_gone_for_good = key(self.after).is_none() && self.problem.spec.scrutiny.is_approved;
        let is_reached =
            key(self.before) != key(self.after) || self.is_watched() && self.conditional_change().is_some();
        !self.problem.spec.scrutiny.only_what_it_reaches || is_reached && !is_gone_for_good
    }

    fn without_a_result(&self, number: usize) -> Judgement {
        let Target { path, lines, is_lemma, .. } = self.targets[number];
        let say = |message| Diagnostic::new(message).at_line(path, lines.map_or(0, |(first, _)| first));
        match (self.after.target(number).and_then(|it| it.fault.as_ref()), self.before.target(number)) {
            (Some(fault), _) => fault.judgement(),
            (None, Some(_)) => Judgement::rejected(Reason::NeedsApproval, say("the change removes this")),
            _ if *is_lemma => Judgement::Error(say(
                "this lemma cannot be read: it must have a name, and stand in `//` comments of a file of the module that is no test",
            )),
            _ => Judgement::Error(say("the build has no such function")),
        }
    }

    /// Changed code passes only if it leaves the claim as it was.
    fn objection(&self, number: usize, found: &Found, earlier: &Results) -> Option<Diagnostic> {
        if let Some(path) = self.conditional_change() {
            return Some(
                Diagnostic::new("only some builds take this file, and a check sees one").at_line(path, 0),
            );
        }
        let (before, after) = (self.before.target(number), self.after.target(number)?);
        let unlimited = Found::default();
        let earlier = earlier.get(&number).and_then(|it| it.as_ref().ok()).unwrap_or(&unlimited);
        let new = |of: fn(&Found) -> &[String]| {
            of(found).iter().find(|it| !of(earlier).contains(it) && earlier.failures.is_empty())
        };
        let message = match (new(|it| &it.limits), new(|it| &it.endless)) {
            _ if before.is_none_or(|it| it.claim != after.claim) => {
                "the change alters what is claimed, or a premise".into()
            }
            (Some(limit), _) => format!("with the change, this is shown only for {limit}"),
            (_, Some(function)) => format!("with the change, a loop in {function} is not shown to end"),
            (None, None) => return None,
        };
        Some(Diagnostic::new(message).at_line(&self.targets[number].path, 0))
    }

    async fn keep_reports(
        &self,
        evidence: &BTreeMap<usize, Evidence<'_>>,
        verdicts: &mut [(Judgement, Details)],
        asker: &mut Asker<'_, impl Steps>,
    ) -> Result<()> {
        // Each claim that gets a report: its number, the report's name, and the name that this is stored under.
        let (mut reports, mut texts, mut holding) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (&number, evidence) in evidence {
            if !self.targets[number].is_lemma {
                texts.insert(number.to_string(), evidence.obligations());
                reports.push((number, OBLIGATIONS, number.to_string()));
            } else if matches!(verdicts[number].0, Judgement::Accepted { .. }) {
                holding.push(evidence.found);
                reports.push((number, BRANCHES, BRANCHES.into()));
            }
        }
        if !holding.is_empty() {
            texts.insert(BRANCHES.into(), branches::report(self.after, &holding, asker.rounds.steps).await?);
        }
        if texts.is_empty() {
            return Ok(());
        }
        let step = asker.store(texts);
        asker.rounds.wait().await?;
        for (number, name, stored) in reports {
            let (path, (_, details)) = (self.problem.claims[number].own_path(name), &mut verdicts[number]);
            details.kept.extend(asker.kept(step, &stored).map(|blob| (path, blob)));
        }
        Ok(())
    }
}
