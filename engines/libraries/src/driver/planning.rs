//! Runs the catalog's build descriptions, to learn what each proof is made of. No submitted file is in sight.

use anyhow::Result;
use proofhouse_core::step::{InputsId, StepKind, Steps};
use proofhouse_core::{Digest, Judgement, Stop};

use super::steps::{Asker, under};
use super::tree::Tree;
use crate::exchange::{KEPT, Plan, Plans, Task};
use crate::places::BUILD;
use crate::spec::{Layout, Spec};

const KITS_AT_ONCE: usize = 48;

#[derive(Default)]
pub struct Planned {
    plans: Plans,
    /// The headers that the build has made, by path from its folder.
    pub generated: Vec<(String, Digest)>,
    pub generated_set: Option<InputsId>,
}

impl Planned {
    pub async fn new(
        spec: &Spec,
        folders: &[String],
        base: &Tree,
        asker: &mut Asker<'_, impl Steps>,
    ) -> Result<Self, Stop> {
        let options = || spec.options.clone();
        let tasks = match spec.layout {
            Layout::Jobs => vec![Task::PlanJobs { options: options() }],
            Layout::StarterKit => folders
                .chunks(KITS_AT_ONCE)
                .map(|some| Task::PlanKit { folders: some.into(), options: options() })
                .collect(),
        };
        let ask = |task| asker.ask(StepKind::Statements, "the build descriptions", task, base.whole);
        let (steps, mut planned) = (Vec::from_iter(tasks.iter().map(ask)), Self::default());
        asker.rounds.wait().await?;
        for step in steps {
            asker.rounds.require_trusted(step, "reading the build descriptions").await?;
            let outcome = asker.rounds.outcome(step);
            planned.plans.extend(asker.answer::<Plans>(outcome).await?.unwrap_or_default());
            planned.generated.extend(outcome.tree(KEPT).map(|(path, blob)| (path.into(), blob)));
        }
        let generated = under(BUILD, planned.generated.iter().map(|(path, blob)| (path.as_str(), *blob)));
        planned.generated_set = (!generated.is_empty()).then(|| asker.define(generated, []));
        Ok(planned)
    }

    pub fn of(&self, folder: &str) -> Result<&Plan, Judgement> {
        match self.plans.get(folder) {
            Some(plan) => plan.as_ref().map_err(Judgement::error),
            None => Err(Judgement::error(format!(
                "CMake makes no model check of {folder}; if an option turns it on, put that under `variables` in proofhouse.toml"
            ))),
        }
    }
}
