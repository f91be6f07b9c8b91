//! Time and memory at ten times a usual size. Rocq cannot compile most of these, so they are written as exports.

#[path = "../../../../engines/rocq/kernel/tests/rules/support/mod.rs"]
#[allow(dead_code, unused_imports, unused_macros, reason = "the kernel's tests use the rest")]
mod written;

use super::bench::{Bench, Cost};
use crate::support::Tree;
use crate::{Target, row, times_as_long};

/// As for the service's own measures at ten times the size.
const IN_STEP: Target = Target::AtMost(12.0);

pub fn measure() {
    compare("a list of a million items", 1_000_000, 3, |items| {
        format!("Definition l : list nat := iterate {items} rest := nil nat in cons nat 0 rest.")
    });
    compare("a term shared 2^40 times", 40, 100, |depth| {
        let term = format!("iterate {depth} t := x in add t t");
        format!(
            "Definition a (x : nat) : nat := {term}. Definition b (x : nat) : nat := {term}.
             Definition e (x : nat) : eq nat (a x) (b x) := refl nat (a x)."
        )
    });
    compare("a type with 1,000 constructors", 1000, 100, |count| {
        let each = |part: fn(u32) -> String| Vec::from_iter((0..count).map(part)).join(" | ");
        format!(
            "Inductive T : Set := {}. Fixpoint f (t : T) : T := match t with {} end.",
            each(|index| format!("c{index} (rest : T)")),
            each(|index| format!("c{index} rest => c{index} (f rest)")),
        )
    });
    compare("100,000 universes", 100_000, 10, |count| {
        let chain = Vec::from_iter((0..count).map(|index| format!("u{index} < u{}", index + 1))).join(", ");
        let uses = (0..count).step_by(10).map(|low| {
            format!("Definition T{low} : Type@{{u{}}} := Type@{{u{low}}}. ", (low + count).div_ceil(2))
        });
        format!("Constraint {chain}. {}", String::from_iter(uses))
    });
}

fn compare(what: &str, size: u32, runs: u32, source: fn(u32) -> String) {
    let [large, usual] = [size, size / 10].map(|size| cost_of(&source(size), runs));
    times_as_long(&format!("{what}, to a tenth of that"), large.cpu, usual.cpu, IN_STEP);
    let [ours, baseline] = [&large, &usual].map(|cost| format!("{:.0} MiB", cost.peak_mib));
    row("peak memory meanwhile", &ours, &baseline, large.peak_mib / usual.peak_mib, IN_STEP);
}

fn cost_of(source: &str, runs: u32) -> Cost {
    let bench = Bench::empty();
    let exports = written::exports(source, written::Sharing::EqualSubterms).into_iter();
    let files = exports.map(|it| (format!("libraries/{}.export", it.library.replace('.', "/")), it.bytes));
    Tree(files.collect()).write_into(bench.path());
    bench.ours(&["Test".into()], runs)
}
