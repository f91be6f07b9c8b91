//! Which files are compiled, on each of the two sides.
//!
//! The catalog's side is its files as they stand. The solution's side is the submitted files, and each file of the
//! catalog that loads one of those, compiled again.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures::TryStreamExt;
use proofhouse_core::step::Steps;
use proofhouse_core::{Diagnostic, Digest, Files, Judgement, Reason, Stop, reached};

use crate::check::build::Unit;
use crate::check::sources::read_all;
use crate::load_path::{LoadPath, Resolver};
use crate::source::{
    Assumptions, MAX_REQUIRES, Mender, Opening, Origin, Outline, Scan, scan, why_unreadable,
};
use crate::spec::Solution;
use crate::specs::{Compilation, WRITE_ELSEWHERE};
use crate::terms::Terms;

pub type Problem = proofhouse_core::Problem<Solution>;

/// Each index is that of a unit.
pub struct Plan {
    pub challenge: usize,
    pub solution: usize,
    /// The originals and copies that have to mean the same, if the solution is to be merged.
    pub kept: Vec<(usize, usize)>,
    /// Of the catalog's files and their copies. A helper gets one if it fails.
    pub menders: HashMap<usize, Mender>,
    /// One for each claim.
    pub statements: Vec<Opening>,
    pub terms: Terms,
    pub has_a_check_off: bool,
}

/// A file, and those that it requires, by their paths.
struct Scanned<'a> {
    source: Digest,
    scan: Scan,
    unreadable: Option<&'static str>,
    needs: Vec<&'a str>,
    /// What each require of its header means, unless that is left to the image.
    first_needs: Vec<Option<&'a str>>,
}

type Side<'a> = BTreeMap<&'a str, Scanned<'a>>;

impl Plan {
    pub async fn new(problem: &Problem, steps: &impl Steps) -> Result<(Self, Vec<Unit>), Stop> {
        let (spec, challenge) = (&problem.spec, problem.spec.challenge.as_str());
        let catalog = side(problem, &problem.trusted, &problem.trusted, steps).await?;
        let submitted = side(problem, &problem.files, &problem.trusted, steps).await?;
        let seen = |path: &str| submitted.get(path).unwrap_or_else(|| &catalog[path]);

        let kept = || spec.kept.iter().flatten().map(String::as_str);
        let loaded = reached(kept().chain([challenge]), |path| seen(path).needs.clone());
        let mut users: HashMap<_, Vec<_>> = HashMap::new();
        loaded.iter().for_each(|path| {
            seen(path).needs.iter().for_each(|need| users.entry(*need).or_default().push(*path))
        });
        let sent = loaded.iter().copied().filter(|path| submitted.contains_key(path));
        sent.clone().try_for_each(|path| vet(path, &submitted[path]))?;
        let copies = reached(sent.clone(), |path| users.get(path).cloned().unwrap_or_default());
        let originals = reached(loaded.iter().copied().filter(|path| catalog.contains_key(path)), |path| {
            catalog[path].needs.clone()
        });

        let original = HashMap::<_, _>::from_iter(originals.iter().copied().zip(0..));
        let copy = HashMap::<_, _>::from_iter(copies.iter().copied().zip(originals.len()..));
        let mut units = Vec::from_iter(
            originals
                .iter()
                .map(|path| unit(problem, path, &catalog[path], true, |need| original[need], |_| false)),
        );
        let place = |need: &str| copy.get(need).copied().unwrap_or_else(|| original[need]);
        units.extend(
            copies
                .iter()
                .map(|path| unit(problem, path, seen(path), false, place, |need| !copy.contains_key(need))),
        );

        let mut plan = Self {
            challenge: original[challenge],
            solution: copy[challenge],
            kept: kept().filter_map(|path| Some((original[path], *copy.get(path)?))).collect(),
            menders: HashMap::new(),
            statements: Vec::new(),
            terms: Terms { axioms: spec.axioms.clone(), assumptions: Assumptions::default() },
            has_a_check_off: sent.clone().any(|path| submitted[path].scan.switches_a_check_off),
        };
        plan.outline(problem, &mut units, &original, steps).await?;
        Ok((plan, units))
    }

    async fn outline(
        &mut self,
        problem: &Problem,
        units: &mut [Unit],
        original: &HashMap<&str, usize>,
        steps: &impl Steps,
    ) -> Result<(), Stop> {
        let known = units.iter().enumerate().filter(|(_, unit)| original.contains_key(&*unit.path));
        let known = Vec::from_iter(known.map(|(index, unit)| (unit.source, index)));
        let outlines: Vec<_> =
            read_all(steps, known, |bytes, index| (index, Outline::of(&bytes))).try_collect().await?;
        for (index, outline) in outlines {
            let unit = &mut units[index];
            let mender = if unit.is_trusted {
                self.terms.assumptions.add(
                    &unit.compilation.module,
                    &outline,
                    problem.spec.files[&unit.path].grants,
                );
                Mender::of_a_challenge(outline)
            } else {
                let challenge = &self.menders[&original[&*unit.path]].outline;
                // What is not solved may stop in its last proof, as it does in the catalog.
                match unit.source == problem.trusted[&unit.path] && index != self.solution {
                    true => Mender::of_a_challenge(outline),
                    false => Mender::of_a_solution(outline, challenge),
                }
            };
            unit.compilation.edits = mender.edits();
            self.menders.insert(index, mender);
        }

        let mut open = HashMap::<_, _>::from_iter(
            self.menders[&self.challenge].outline.openings().into_iter().map(|it| (it.id(), it)),
        );
        for claim in &problem.claims {
            let missing = || {
                Stop::Judged(Judgement::error(format!(
                    "the catalog has no open statement {}",
                    claim.statement
                )))
            };
            self.statements.push(open.remove(&claim.statement.name).ok_or_else(missing)?);
        }
        Ok(())
    }
}

fn load_path_of<'a>(Problem { spec, .. }: &'a Problem, path: &str) -> &'a LoadPath {
    &spec.load_paths[spec.files.get(path).unwrap_or_else(|| &spec.files[&spec.challenge]).load_path]
}

/// Scans `files`, which may require each other and `others`.
async fn side<'a>(
    problem: &'a Problem,
    files: &'a Files,
    others: &'a Files,
    steps: &impl Steps,
) -> Result<Side<'a>, Stop> {
    let paths = Vec::from_iter(BTreeSet::from_iter(files.keys().chain(others.keys()).map(String::as_str)));
    let modules = Vec::from_iter(paths.iter().map(|path| load_path_of(problem, path).module_of(path)));
    let resolver = Resolver::new(paths.iter().copied().zip(modules.iter().map(String::as_str)));
    let blobs = files.values().map(|blob| (*blob, ())).collect();
    let mut scans =
        std::pin::pin!(read_all(steps, blobs, |bytes, ()| (scan(&bytes, false), why_unreadable(&bytes))));
    let (mut side, mut requires) = (Side::new(), 0);
    for (path, source) in files {
        let Some((mut scan, unreadable)) = scans.try_next().await? else { break };
        requires += scan.requires.len();
        if requires > MAX_REQUIRES {
            let message = format!("a submission can require modules at most {MAX_REQUIRES} times");
            return Err(Stop::Judged(Judgement::rejected(Reason::BadSubmission, Diagnostic::new(message))));
        }
        let all = std::mem::take(&mut scan.requires);
        let needs = |requires| {
            resolver.needs(path, load_path_of(problem, path), requires).into_iter().map(|need| paths[need])
        };
        let first_needs =
            all[..scan.header.requires()].chunks(1).map(|require| needs(require).next()).collect();
        side.insert(
            path,
            Scanned { source: *source, scan, unreadable, needs: needs(&all).collect(), first_needs },
        );
    }
    Ok(side)
}

fn vet(path: &str, Scanned { scan, unreadable, .. }: &Scanned) -> Result<(), Stop> {
    if let Some(cause) = unreadable {
        return Err(Stop::Judged(Judgement::rejected(
            Reason::BadSubmission,
            Diagnostic::new(cause).at(path, None),
        )));
    }
    let diagnostics = Vec::from_iter(
        scan.violations.iter().map(|it| Diagnostic::new(&it.message).at(path, Some(it.position))),
    );
    if diagnostics.is_empty() {
        Ok(())
    } else {
        Err(Stop::Judged(Judgement::Rejected { reason: Reason::ForbiddenCommand, diagnostics }))
    }
}

fn unit(
    problem: &Problem,
    path: &str,
    file: &Scanned,
    is_trusted: bool,
    place: impl Fn(&str) -> usize,
    is_shared: impl Fn(&str) -> bool,
) -> Unit {
    let load_path = load_path_of(problem, path);
    let short = load_path.bindings.iter().filter(|it| it.short_names).map(|it| it.name.as_str());
    let compilation = Compilation::new(&load_path.module_of(path), "", short)
        .with(&load_path.flags)
        .with(WRITE_ELSEWHERE.into_iter().chain(["-w", "-cannot-open-path"]));
    let needs = file.needs.iter().map(|need| place(need)).collect();
    let header = file.scan.header.shared(|require| match file.first_needs[require] {
        None => Origin::Image,
        Some(need) if is_shared(need) => Origin::Catalog(place(need)),
        Some(_) => Origin::Submission,
    });
    Unit {
        path: path.into(),
        source: file.source,
        compilation,
        data: Files::new(),
        needs,
        header,
        is_trusted,
    }
}
