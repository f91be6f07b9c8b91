//! The interface of a checking engine: it plans steps, and reads their outputs.

use std::any::Any;
use std::collections::BTreeMap;

use anyhow::Result;

use crate::step::{Company, StepSpec, Steps};
use crate::{Digest, EngineName, ImageId, Problem, Report, Rules, Toolchain};

pub trait Engine {
    const NAME: EngineName;

    /// What a format tells this engine, beside what every problem has.
    type Spec: Any + Send + Sync;

    fn about() -> About;

    /// Makes an image ready for this engine. `known` is what an earlier worker made of the same image.
    fn prepare(
        workshop: &impl Workshop,
        _known: Option<Toolchain>,
    ) -> impl Future<Output = Result<Prepared>> + Send {
        let About { rank, .. } = Self::about();
        let toolchain = Self::about().toolchain_in(workshop);
        let digest = Digest::of([&toolchain.image.0.bytes()[..], &rank.to_be_bytes()].concat());
        std::future::ready(Ok(Prepared { toolchain, digest, trouble: None }))
    }

    /// The blobs that [`Engine::prepare`] stored, each with the step that makes it again.
    fn tools(_toolchain: &Toolchain) -> Vec<(Digest, StepSpec)> {
        Vec::new()
    }

    /// Judges every claim of a problem. An `Err` means that the service failed, and the check can be tried again.
    fn check(
        problem: &Problem<Self::Spec>,
        toolchain: &Toolchain,
        steps: &mut impl Steps,
    ) -> impl Future<Output = Result<Report>> + Send;
}

#[derive(Clone)]
pub struct About {
    pub name: EngineName,
    /// They change when something that was accepted might no longer be. The engine's verdicts are then judged again.
    pub rules: Rules,
    /// Grows whenever the rules change.
    pub rank: u32,
    /// If its steps run the worker's own program: what stands for that in their keys.
    pub program: Option<Rules>,
    /// The name that its usual image has in Docker.
    pub image: &'static str,
    /// `None` if that image takes more than a list of packages.
    pub recipe: Option<Recipe>,
    pub describe: fn(&Toolchain) -> Description,
    /// One entry for each sandbox that a small problem uses.
    pub sandboxes_ahead: &'static [Company],
}

/// What people are told of a toolchain.
#[derive(Default)]
pub struct Description {
    /// Such as `Rocq 9.2.0`.
    pub tool: Option<String>,
    /// Why nothing can be accepted with it, if that is so. It goes on from "it has".
    pub shortcoming: Option<&'static str>,
}

impl About {
    /// For an engine whose rules are one number, and whose image has a recipe.
    pub fn plain(name: EngineName, rules: u32, image: &'static str, recipe: Recipe) -> Self {
        Self {
            name,
            rules: Rules(Digest::of_json(&rules)),
            rank: rules,
            program: None,
            image,
            recipe: Some(recipe),
            describe: |_| Description::default(),
            sandboxes_ahead: &[],
        }
    }

    /// With no facts.
    pub fn toolchain_in(self, workshop: &impl Workshop) -> Toolchain {
        let (image, image_name) = workshop.image();
        Toolchain {
            engine: self.name,
            image,
            image_name: image_name.into(),
            rules: self.rules,
            confirmed_by: None,
            facts: BTreeMap::new(),
        }
    }
}

/// Where an engine makes an image ready. No submitted code runs there.
pub trait Workshop: Sync {
    /// Its identity, and its name.
    fn image(&self) -> (ImageId, &str);

    /// The one output of a brief step whose inputs are all texts. The outer error is the sandbox's, and the inner one the step's.
    fn run(&self, spec: &StepSpec) -> impl Future<Output = Result<Result<Vec<u8>>>> + Send;

    fn store(&self, tool: Vec<u8>) -> impl Future<Output = Result<Digest>> + Send;

    fn has(&self, tool: Digest) -> impl Future<Output = bool> + Send;
}

pub struct Prepared {
    pub toolchain: Toolchain,
    /// Its share of a verdict's basis.
    pub digest: Digest,
    /// The cause of its [shortcoming](Description::shortcoming), and what to do about it.
    pub trouble: Option<String>,
}

/// How an engine's own image is built.
#[derive(Clone, Copy)]
pub struct Recipe {
    /// Debian's.
    pub packages: &'static str,
    /// Further options of mmdebstrap.
    pub options: &'static [&'static str],
    /// A command that must succeed in it.
    pub probe: &'static str,
}
