//! The steps of a check. Each calls a function of `steps.sh`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use proofhouse_core::step::{InputSet, InputsId, OutputKind, Step, StepKey, StepKind, StepSpec, Steps};
use proofhouse_core::{Command, Digest, Files, ImageId, Rounds, Stop};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::exchange::Found;
use crate::spec::{Problem, Target};

static TRANSLATOR: Dir = include_dir!("$CARGO_MANIFEST_DIR/translator");
const SCRIPT: &str = include_str!("../sh/steps.sh");
const KEPT: &str = "kept";
pub const TEST: &str = "counterexample_test.go";

pub struct Asker<'a, S> {
    pub rounds: Rounds<'a, S>,
    pub problem: &'a Problem,
    image: ImageId,
    translator: Files,
}

fn sources(folder: &Dir) -> BTreeMap<String, String> {
    let source = |file: &include_dir::File| {
        (format!("src/proofhouse/{}", file.path().display()), String::from_utf8_lossy(file.contents()).into())
    };
    folder.files().map(source).chain(folder.dirs().flat_map(sources)).collect()
}

fn as_asked(Target { folder, name, is_lemma, bound, path, .. }: &Target) -> Value {
    json!({ "folder": folder, "name": name, "path": path, "is_lemma": is_lemma, "bound": bound })
}

impl<'a, S: Steps> Asker<'a, S> {
    /// Builds the translator.
    pub async fn new(problem: &'a Problem, image: ImageId, steps: &'a mut S) -> Result<Self, Stop> {
        let mut asker = Self { rounds: Rounds::new(steps), problem, image, translator: Files::new() };
        let inputs = asker.define(Files::new());
        let step = asker.ask(StepKind::Statements, "the translator", ["build"], inputs, sources(&TRANSLATOR));
        asker.rounds.wait().await?;
        asker.rounds.require_trusted(step, "building the translator").await?;
        asker.translator.extend(asker.kept(step, "translator").map(|blob| ("translator".into(), blob)));
        Ok(asker)
    }

    fn define(&mut self, files: Files) -> InputsId {
        self.rounds.steps.define(InputSet { files, includes: Default::default() })
    }

    pub fn define_module(&mut self, files: &Files) -> InputsId {
        let module = files.iter().map(|(path, blob)| (format!("module/{path}"), *blob));
        self.define(module.chain(self.translator.clone()).collect())
    }

    fn ask<'b>(
        &mut self,
        kind: StepKind,
        subject: &str,
        call: impl IntoIterator<Item = &'b str>,
        inputs: InputsId,
        texts: BTreeMap<String, String>,
    ) -> StepKey {
        let mut spec = StepSpec {
            texts,
            ..StepSpec::new(self.image, [Command::script(SCRIPT).with(call)], inputs, &[])
        };
        spec.outputs.insert(KEPT.into(), OutputKind::Tree);
        self.rounds.ask(Step::new(kind, subject, spec))
    }

    fn task(&self, targets: &[&Target]) -> BTreeMap<String, String> {
        let (targets, patience) =
            (Vec::from_iter(targets.iter().copied().map(as_asked)), self.problem.policy.limits.time * 3 / 4);
        let task =
            json!({ "tags": self.problem.spec.tags, "targets": targets, "patience": patience.as_secs() });
        [("task.json".into(), task.to_string())].into()
    }

    /// Keeps `outline.json`.
    pub fn outline(&mut self, module: InputsId, targets: &[&Target]) -> StepKey {
        self.ask(StepKind::Compile, "the module", ["translate", "outline"], module, self.task(targets))
    }

    /// Keeps `N.json` for each target.
    pub fn solve(&mut self, module: InputsId, targets: &[&Target]) -> StepKey {
        let names = Vec::from_iter(targets.iter().map(|target| target.name.as_str())).join(", ");
        self.ask(StepKind::Solve, &names, ["translate", "check"], module, self.task(targets))
    }

    /// All that such a step's result for one target depends on. `reached` is the digest of the code that it can reach.
    pub fn key(&self, target: &Target, reached: &str) -> StepKey {
        let (tags, module) = (&self.problem.spec.tags, self.problem.trusted.get("go.mod"));
        StepKey(Digest::of_json(&(self.image, &self.translator, tags, module, as_asked(target), reached)))
    }

    /// Keeps the test, and what each failure's function of it prints.
    pub fn replay(&mut self, module: InputsId, target: &Target, found: &Found) -> StepKey {
        let (tags, texts) = (self.problem.spec.tags.join(","), [(TEST.into(), found.test.clone())].into());
        let call =
            ["replay", &target.folder, &tags].into_iter().chain(found.failures.iter().map(|it| &*it.test));
        self.ask(StepKind::Run, &target.name, call, module, texts)
    }

    /// Keeps each text under its name.
    pub fn store(&mut self, texts: BTreeMap<String, String>) -> StepKey {
        let (texts, inputs) = (
            texts.into_iter().map(|(name, text)| (format!("texts/{name}"), text)),
            self.define(Files::new()),
        );
        self.ask(StepKind::Judge, "the reports", ["store"], inputs, texts.collect())
    }

    pub fn kept(&self, step: StepKey, name: &str) -> Option<Digest> {
        self.rounds.outcome(step).output(&format!("{KEPT}/{name}"))
    }

    pub async fn read<T: DeserializeOwned>(&self, blob: Digest) -> Result<T> {
        serde_json::from_slice(&self.rounds.steps.read(blob).await?)
            .context("the translator's answer cannot be read")
    }
}
