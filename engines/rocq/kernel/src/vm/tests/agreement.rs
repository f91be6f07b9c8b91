//! On random programs, the compiled evaluator gives what plain reduction does.

use proptest::prelude::ProptestConfig;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::programs::Programs;
use super::written::Disk;
use crate::Kernel;
use crate::eval::Mode;
use crate::fault::{Fault, Result};
use crate::machine::Machine;
use crate::term::Syntax;
use crate::universe::{Polymorphism, Scope};
use crate::value::{Env, Val};
use crate::vm::whnf;

const FUEL: u64 = 300_000;

/// The evaluator takes over after none, some or all of the lazy machine's steps.
fn agree(kernel: &Kernel) -> Result<bool> {
    let environment = &kernel.environment;
    let library = environment.libraries.open("Test")?;
    let main = environment.body(environment.find(library, "main")?.expect("it is declared"))?;
    let Syntax::Let { value, body, .. } = &main.kind else { panic!("it starts with a let") };
    let hierarchy = environment.libraries.hierarchy(&[library])?;
    for head_start in 0..4 {
        environment.fuel.set(FUEL);
        let machine = Machine::new(environment, Scope::new(&hierarchy, &Polymorphism::default())?);
        let advanced = |value: Val| match head_start {
            0 => Ok(value),
            1 => machine.force(&value, Mode::Folded),
            2 => machine.unfold_once(&machine.force(&value, Mode::Folded)?),
            _ => machine.whnf(&value),
        };
        let env = Env::default().push(advanced(machine.delay(value, &Env::default()))?);
        let body = machine.delay(body, &env);
        let compiled = whnf(&machine, &if head_start < 3 { advanced(body)? } else { body })?;
        if !machine.are_equal(&compiled, &machine.eval(main, &Env::default(), Mode::Full)?)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// `PROPTEST_CASES` sets the length of the run.
#[test]
fn the_evaluator_agrees_with_plain_reduction() {
    let (cases, mut too_long) = (ProptestConfig::default().cases.max(600), 0);
    let mut random = TestRng::deterministic_rng(RngAlgorithm::default());
    for _ in 0..cases {
        let source = Programs::next(&mut random);
        let disk = Disk::of(&source);
        let kernel = disk.kernel(u64::MAX);
        assert_eq!(kernel.check("Test").refused, [], "{source}");
        match agree(&kernel).map_err(|fault| *fault) {
            Err(Fault::Limit(_)) => too_long += 1,
            result => assert_eq!(result, Ok(true), "{source}"),
        }
    }
    assert!(too_long < cases / 20, "{too_long} programs ran out of fuel");
}
