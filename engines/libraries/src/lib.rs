//! How a C library's own unit proofs are checked: built as they are written, for CBMC and libFuzzer.
//!
//! `driver` asks for steps and judges. Most steps run the worker's own program, which is `inside`.

mod driver;
mod exchange;
mod goto;
mod inside;
mod places;
mod spec;

use anyhow::Result;
use proofhouse_core::engine::{About, Engine, Recipe};
use proofhouse_core::step::Steps;
use proofhouse_core::{EngineName, Report, Toolchain};

pub use inside::carry_out;
pub use spec::{Layout, Options, Spec, is_c, is_source};

/// Raise this when something that was accepted might no longer be.
const RULES_VERSION: u32 = 1;
const RECIPE: Recipe = Recipe {
    packages: "cbmc gcc libc6-dev make cmake ninja-build clang llvm libclang-rt-dev",
    options: &[
        "--dpkgopt=path-exclude=/usr/lib/llvm-*/lib/clang/*/lib/linux/*i386*",
        "--dpkgopt=path-exclude=/usr/share/locale/*",
    ],
    probe: "sh -c 'cbmc --version && clang --version && llvm-cov --version && cmake --version'",
};

pub struct Libraries;

impl Engine for Libraries {
    const NAME: EngineName = EngineName::new("c-library");

    type Spec = Spec;

    fn about() -> About {
        let plain = About::plain(Self::NAME, RULES_VERSION, "proofhouse-c-library:1", RECIPE);
        About { program: Some(exchange::program()), ..plain }
    }

    async fn check(problem: &spec::Problem, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
        driver::check(problem, toolchain.image, steps).await
    }
}
