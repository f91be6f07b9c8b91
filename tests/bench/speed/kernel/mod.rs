//! Our kernel and the exporter, beside Rocq's own checker and compiler. All times are CPU time.

mod bench;
mod growth;

use serde_json::Value;

use crate::support::{IMAGE, MATHCOMP_IMAGE, Tree, proofhouse, repository, run};
use crate::workloads::workloads;
use crate::{Target, row, times_as_long};
use bench::Bench;

const CHECK: &str = "rocq check -silent -bytecode-compiler yes";
const COQ_CHECK: &str = "coqchk -silent -bytecode-compiler yes";
const COMPILE: &str = "rocq compile -q -w -all -noglob";
const EXPORTER: &str = "/opt/proofhouse/bin/exporter";

const SMALL_PROOF: &str = "From Stdlib Require Import Reals Lra. Open Scope R_scope.
    Theorem squares : forall x y : R, 2 * x * y <= x * x + y * y.
    Proof. intros x y. pose proof (Rle_0_sqr (x - y)) as H. unfold Rsqr in H. lra. Qed.";

pub fn measure() {
    ["Corelib", "Stdlib", "stdpp", "Flocq"].into_iter().for_each(|library| survey(IMAGE, library));
    let bench = Bench::with_libraries(IMAGE);
    libraries(&bench);
    mathcomp();
    reflect(&bench);
    risc_v(&bench);
    exporting(&bench);
    small_proof(&bench);
    growth::measure();
}

/// Every declaration must pass.
fn survey(image: &str, library: &str) {
    let (status, output) = run(&mut proofhouse(&["kernel", "check", "--json", "--image", image, library]));
    assert_eq!(status, 0, "{library}: {output}");
    let survey: Value = serde_json::from_str(&output).unwrap();
    let [export, check] = ["export_cpu_s", "check_cpu_s"].map(|time| survey[time].as_f64().unwrap());
    row(
        &format!("{library}, {} declarations in {} files: refused", survey["declarations"], survey["files"]),
        &format!("{export:.1}s to export, {check:.1}s to check"),
        "-",
        survey["refused"].as_array().unwrap().len() as f64,
        Target::AtMost(0.0),
    );
}

fn libraries(bench: &Bench) {
    let mut libraries = bench.libraries_under("Stdlib stdpp Flocq");
    // With its bytecode machine, which makes it faster, `rocq check` cannot load an operation on primitive strings.
    libraries.retain(|name| !["PString", "PrimString", "Stdlib.All"].iter().any(|part| name.contains(part)));
    beside_the_checker(bench, CHECK, &libraries, "checking Stdlib, stdpp and Flocq, to `rocq check`");
}

/// Its hierarchies of structures are the hardest test of conversion.
fn mathcomp() {
    ["Coq", "mathcomp", "Coquelicot"].into_iter().for_each(|library| survey(MATHCOMP_IMAGE, library));
    let bench = Bench::with_libraries(MATHCOMP_IMAGE);
    let libraries = bench.libraries_under("mathcomp");
    beside_the_checker(&bench, COQ_CHECK, &libraries, "checking MathComp up to its algebra, to `coqchk`");
}

/// Both check the same files, and take what those load for granted.
fn beside_the_checker(bench: &Bench, checker: &str, libraries: &[String], measure: &str) {
    let peer = bench.rocq(&format!("{checker} -norec {}", libraries.join(" -norec ")));
    let ours = bench.ours(libraries, 1);
    times_as_long(measure, ours.cpu, peer.cpu, Target::AtMost(0.5));
    let [mine, theirs] = [&ours, &peer].map(|cost| format!("{:.0} MiB", cost.peak_mib));
    row("peak memory meanwhile", &mine, &theirs, ours.peak_mib / peer.peak_mib, Target::AtMost(1.0));
}

fn reflect(bench: &Bench) {
    const FOLDER: &str = "Bench/Proofs/bench/reflect/lib";
    let sources = workloads().join("submissions/reflect/proofs/bench/reflect/lib");
    Tree::read(&sources).write_into(&bench.path().join(FOLDER));
    bench.shell(&format!(
        "for file in {FOLDER}/Machine.v {FOLDER}/Block[0-3].v; do {COMPILE} -Q Bench Bench $file; done"
    ));
    casts(bench, "four files of `reflect`", "Bench");
}

fn risc_v(bench: &Bench) {
    Tree::read(&repository("examples/catalog")).write_into(&bench.path().join("catalog"));
    Tree::read(&repository("examples/submissions/binary-proofs/proofs"))
        .write_into(&bench.path().join("Examples/Proofs"));
    bench.shell(&format!(
        "dune build --root catalog --cache=disabled --no-print-directory\n\
         cp -RL catalog/_build/default/theories Examples/Core && cp -RL catalog/_build/default/projects/tiny Examples\n\
         lib=Examples/Proofs/tiny/checksum/lib\n\
         for file in $lib/Stepping.v $lib/Behaviour.v Examples/Proofs/*/*/*/Proof.v; do\n\
         {COMPILE} -Q Examples Examples -R $lib $(echo $lib | tr / .) $file; done"
    ));
    casts(bench, "the RISC-V example proofs", "Examples");
}

/// Checks the files under `Proofs` in `namespace`. Rocq's time to load them is not counted, and ours is.
fn casts(bench: &Bench, what: &str, namespace: &str) {
    bench.shell(&format!("{EXPORTER} libraries --root . libraries {namespace}"));
    let proofs = bench.libraries_under(&format!("{namespace}/Proofs"));
    let load_path = format!("-Q {namespace} {namespace}");
    bench.shell(&format!(
        "echo 'Require {}.' >{namespace}/Loading.v && {COMPILE} {load_path} {namespace}/Loading.v",
        proofs.join(" ")
    ));
    let [checking, loading] = [proofs.join(" -norec "), format!("{namespace}.Loading")]
        .map(|libraries| bench.rocq(&format!("{CHECK} {load_path} -norec {libraries}")).cpu);
    let measure = format!("the casts of {what}, to Rocq's bytecode machine");
    times_as_long(&measure, bench.ours(&proofs, 1).cpu, checking - loading, Target::AtMost(1.5));
}

fn exporting(bench: &Bench) {
    let each = |command| {
        format!("cd $(rocq compile -where)/user-contrib; for file in stdpp/*.v; do {command}; done")
    };
    let compile = bench.rocq(&each(format!("{COMPILE} -o /tmp/$(basename $file)o $file")));
    let export = bench.rocq(&each(format!("{EXPORTER} file ${{file}}o /tmp/export")));
    times_as_long(
        "exporting each file of stdpp, to compiling it",
        export.cpu,
        compile.cpu,
        Target::AtMost(0.1),
    );
}

fn small_proof(bench: &Bench) {
    const RUNS: u32 = 10;
    Tree::default().with("Small/Proof.v", SMALL_PROOF).write_into(bench.path());
    let compile =
        bench.rocq(&format!("for _ in $(seq {RUNS}); do {COMPILE} -Q Small Small Small/Proof.v; done"));
    bench.shell(&format!("{EXPORTER} libraries --root . libraries Small"));
    let check = bench.ours(&["Small.Proof".into()], 10 * RUNS);
    let measure = "checking a small proof over the reals, to compiling it";
    times_as_long(measure, check.cpu, compile.cpu / RUNS, Target::AtMost(0.05));
}
