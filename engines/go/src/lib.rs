//! How lemmas in Go source are checked, and its panics found.
//!
//! `translator/` is the Go program that reads the code and asks Z3. This crate asks for its steps, and judges.

mod branches;
mod check;
mod exchange;
mod judge;
mod side;
mod spec;
mod steps;

use anyhow::Result;
use proofhouse_core::engine::{About, Engine, Recipe};
use proofhouse_core::step::Steps;
use proofhouse_core::{EngineName, Report, Toolchain};

pub use branches::BRANCHES;
pub use spec::{Spec, Target, is_source};

/// Raise this when something that was accepted might no longer be.
const RULES_VERSION: u32 = 1;
/// Debian has Go's libraries only as source. What every step needs of them is compiled once, here.
const RECIPE: Recipe = Recipe {
    packages: "golang-go golang-golang-x-tools-dev z3",
    options: &["--dpkgopt=path-exclude=/usr/share/go-*/test/*", "--dpkgopt=path-exclude=*/testdata/*"],
    probe: "sh -ec 'z3 --version; export GOCACHE=/opt/go-cache GO111MODULE=off GOPATH=/usr/share/gocode CGO_ENABLED=0; \
            go build golang.org/x/tools/go/packages golang.org/x/tools/go/ssa/ssautil testing/internal/testdeps; \
            chmod -R a+rX /opt/go-cache'",
};

pub struct Go;

impl Engine for Go {
    const NAME: EngineName = EngineName::new("go");

    type Spec = Spec;

    fn about() -> About {
        About::plain(Self::NAME, RULES_VERSION, "proofhouse-go:1", RECIPE)
    }

    async fn check(problem: &spec::Problem, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
        let mut report = Report::default();
        if let Err(stop) = check::check(problem, toolchain.image, steps, &mut report).await {
            report.judgements = vec![report.settle(Err(stop))?; problem.claims.len()];
        }
        Ok(report)
    }
}
