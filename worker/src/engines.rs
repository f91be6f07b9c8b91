//! The one place that knows every engine.

use anyhow::Result;
use proofhouse_core::engine::{Engine, EngineName, Recipe, Report};
use proofhouse_core::step::Steps;
use proofhouse_core::{Checker, ImageId, Job, Judgement};
use proofhouse_rocq::Rocq;
use proofhouse_runs::Runs;
use proofhouse_smt::Smt;
use proofhouse_units::UnitProofs;

/// Of those that have an image of their own.
pub static RECIPES: [Recipe; 3] = [proofhouse_runs::RECIPE, proofhouse_units::RECIPE, proofhouse_smt::RECIPE];

/// `None` for Rocq, which runs in the checker.
pub fn recipe(engine: EngineName) -> Option<&'static Recipe> {
    RECIPES.iter().find(|recipe| recipe.engine == engine)
}

pub(crate) async fn check(
    job: &Job,
    checker: &Checker,
    image: Option<ImageId>,
    steps: &mut impl Steps,
) -> Result<Report> {
    match (job.engine(), image) {
        (EngineName::Rocq, _) => Box::pin(Rocq::check(job, checker, steps)).await,
        (EngineName::Runs, Some(image)) => Runs::check(job, &image, steps).await,
        (EngineName::UnitProof, Some(image)) => UnitProofs::check(job, &image, steps).await,
        (EngineName::Smt, Some(image)) => Smt::check(job, &image, steps).await,
        (engine, None) => {
            let cause = format!(
                "no worker has had the image of the engine `{engine}`; `proofhouse image build` makes it"
            );
            Ok(Report::of_all(job, Judgement::error(cause)))
        }
    }
}
