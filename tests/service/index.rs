//! `proofhouse index`: upstream's columns, order and wording.

use proofhouse_catalog::upstream::Layout;
use proofhouse_core::Digest;

use crate::support::{Tree, proofhouse, run, text};

const MAY_FAIL: &str = "every kind of call that LPS lets fail may fail without cause";
const FORCED: &str = "only the failures that the process's state forces";
const ABORT: &str = "(abort() is read as death by SIGABRT, which the statement forbids)";

/// Not in table order.
const STATEMENTS: &str = "statements:
  ubsan_agrees: {kind: agreement, builds: [plain, ubsan], reading: may-fail, abort: signal, status: open}
  asan_agreement_decidable: {kind: decidability, builds: [plain, asan], reading: may-fail, status: open}
  asan_disagrees_at_most: {kind: bound, builds: [plain, asan], reading: may-fail, status: open}
  asan_agrees: {kind: agreement, builds: [plain, asan], reading: may-fail, status: open}
  plain_halts_may_fail: {kind: halts, builds: [plain], reading: may-fail, exits: any, status: open}
  asan_halts: {kind: halts, builds: [asan], reading: budget, exits: [0, 2], status: open}
  ubsan_halts: {kind: halts, builds: [ubsan], reading: budget, exits: [0, 2], status: open}
";

/// `pack/unpack` has three proofs. `pack-ng` has none, and would come first if whole ids were sorted.
fn catalog(layout: Layout) -> Tree {
    let folder = layout.proofs(&"pack/unpack".parse().unwrap());
    let tree = Tree::default()
        .with("release.yaml", "release: 2026.1.0\n")
        .with("index/PROOFS.md", "# Our own title\n\nOur own words.\n\n| stale |\n")
        .with(
            "index/statements.tsv",
            format!("id\tfingerprint\npack/unpack/asan_halts\t{}\n", Digest::of("published")),
        )
        .with("projects/pack/unpack/harness.yaml", STATEMENTS)
        .with("projects/pack-ng/a/harness.yaml", "statements: {plain_halts: {kind: halts}}")
        .with("projects/later/project.yaml", "language: go\nstatus: needs-model\n");
    ["ubsan_agrees", "asan_agrees", "ubsan_halts"].into_iter().fold(tree, |tree, name| {
        tree.with(
            &format!("{folder}/{name}/proof.yaml"),
            format!("proves: pack/unpack/{name}\nfingerprint: {}\n", Digest::of(name)),
        )
    })
}

fn render(catalog: &Tree) -> Tree {
    let (catalog, out) = (catalog.folder(), tempfile::TempDir::new().unwrap());
    assert_eq!(
        run(&mut proofhouse(&["index", "--catalog", text(catalog.path()), "--out", text(out.path())])),
        (0, String::new())
    );
    Tree::read(out.path())
}

#[test]
fn both_layouts_give_upstreams_tables() {
    for (layout, folder) in
        [(Layout::TopLevel, "proofs/pack/unpack"), (Layout::InHarness, "projects/pack/unpack/proofs")]
    {
        let rendered = render(&catalog(layout));
        let proofs = format!(
            "# Our own title\n\nOur own words.\n\n\
             | library | entry point | statements proved | system-call failures the statements allow | binaries | proof |\n\
             |---|---|---|---|---|---|\n\
             | pack | unpack | `ubsan_halts`, `asan_agrees`, `ubsan_agrees` ([statements](../projects/pack/unpack/Statements.v)) \
             | {MAY_FAIL}, {MAY_FAIL} {ABORT} and {FORCED} \
             | [build record](../{folder}/provenance/PROVENANCE.md) | [{folder}/](../{folder}/) |\n"
        );
        assert_eq!(rendered.text("PROOFS.md"), proofs);

        let lines = |table| Vec::from_iter(rendered.text(table).lines().map(|line| line.replace('\t', "|")));
        let first = format!(
            "pack|unpack|ubsan_halts|halts|ubsan|{FORCED}|projects/pack/unpack/Statements.v|{folder}/ubsan_halts|{folder}/provenance/PROVENANCE.md"
        );
        assert_eq!(
            lines("proofs.tsv")[..2],
            ["library|entry_point|statement|kind|build|failures|statement_file|proof|build_record", &first]
        );

        let statements = lines("statements.tsv");
        let expected = [
            "id|kind|builds|reading|exits|status|detail|revision|fingerprint|proof",
            &format!(
                "pack/unpack/ubsan_halts|halts|ubsan|budget|0,2|proved|-|1|{}|{folder}/ubsan_halts",
                Digest::of("ubsan_halts")
            ),
            &format!("pack/unpack/asan_halts|halts|asan|budget|0,2|open|-|1|{}|-", Digest::of("published")),
            "pack/unpack/plain_halts_may_fail|halts|plain|may-fail|any|open|-|1|-|-",
        ];
        assert_eq!(statements[..4], expected);
        let rest = Vec::from_iter(statements[4..].iter().map(|line| line.split(['/', '|']).nth(2).unwrap()));
        assert_eq!(
            rest,
            [
                "asan_agrees",
                "ubsan_agrees",
                "asan_disagrees_at_most",
                "asan_agreement_decidable",
                "plain_halts"
            ]
        );

        let status = rendered.text("STATUS.md");
        assert!(
            status.contains(
                "| available | 2 |\n| needs model support | 1 |\n| **all** | **3** |\n\n| project |"
            ),
            "{status}"
        );
        assert!(
            status.contains("| [later](../projects/later/) | go | needs model support | - | - | 0 | 0 |"),
            "{status}"
        );
    }
}

#[test]
fn every_status_has_its_detail_and_its_count() {
    let harness = "model_gap: [threads, sockets]
builds: {plain: {file: h.plain, withheld: source-bundle}}
statements:
  ubsan_agrees: {kind: agreement, builds: [plain, ubsan]}
  asan_agrees: {kind: agreement, builds: [plain, asan], status: witnessed-false, witness: {build: asan}}
  ubsan_halts: {kind: halts, builds: [ubsan], exits: [0, 2, 78], revision: 2}
  a: {kind: general, status: withheld, withheld: not-yet-published}
  b: {kind: general, status: model-gap}
  c: {kind: general, status: withdrawn}
  d: {kind: general, status: suspected-false}
  e: {kind: classifier-total}";
    let rendered = render(
        &Tree::default()
            .with("release.yaml", "release: 2026.10.2")
            .with("projects/p/project.yaml", "language: <b>|\nharnesses: [{name: h, status: included}, {name: api-driver, status: included}]")
            .with("projects/p/h/harness.yaml", harness)
            .with("proofs/p/h/e/proof.yaml", "refutes: p/h/e")
            .with("counterexamples/p/h/ubsan_halts/expect.yaml", "observed: {build: ubsan, exit: 133, signal: SIGTRAP}"),
    );
    let expected = "\
p/h/ubsan_halts|halts|ubsan|-|0,2,78|counterexample|counterexamples/p/h/ubsan_halts|2|-|-
p/h/asan_agrees|agreement|plain,asan|-|-|witnessed-false|run of the asan build|1|-|-
p/h/ubsan_agrees|agreement|plain,ubsan|-|-|counterexample|counterexamples/p/h/ubsan_halts|1|-|-
p/h/a|general|-|-|-|withheld|not-yet-published|1|-|-
p/h/b|general|-|-|-|model-gap|threads,sockets|1|-|-
p/h/c|general|-|-|-|withdrawn|-|1|-|-
p/h/d|general|-|-|-|suspected-false|-|1|-|-
p/h/e|classifier-total|-|-|-|refuted|-|1|-|proofs/p/h/e
";
    assert_eq!(rendered.text("statements.tsv").split_once('\n').unwrap().1.replace('\t', "|"), expected);
    let row = r"| \<b\>\| | available | 1 of 1 + API driver | 0 (1 withheld) | 7 | 0 | 0 | 4 | 1 | 1 | 1 |";
    assert!(rendered.text("STATUS.md").contains(row), "{}", rendered.text("STATUS.md"));
}

#[test]
fn check_names_the_first_line_that_is_out_of_date() {
    let current = catalog(Layout::InHarness)
        .and(render(&catalog(Layout::InHarness)).renamed(|table| format!("index/{table}")));
    let check =
        |tree: Tree| run(&mut proofhouse(&["index", "--check", "--catalog", text(tree.folder().path())]));
    let as_on_windows = Tree(
        current
            .0
            .keys()
            .map(|path| {
                (path.clone(), format!("\u{feff}{}", current.text(path).replace('\n', "\r\n")).into())
            })
            .collect(),
    );
    assert_eq!(check(as_on_windows), (0, String::new()));
    let (status, output) = check(current.without("projects/pack/unpack/proofs/asan_agrees/proof.yaml"));
    assert!(status == 1 && output.contains("proofs.tsv:3: the table is out of date"), "{output}");
}

#[test]
fn a_broken_harness_does_not_cost_the_catalog_its_fingerprints() {
    for yaml in ["statements: [", ""] {
        let broken = catalog(Layout::TopLevel).with("projects/pack/unpack/harness.yaml", yaml);
        let folder = broken.folder();
        let (status, output) = run(&mut proofhouse(&["index", "--catalog", text(folder.path())]));
        assert!(status == 1 && output.contains("unpack/harness.yaml"), "{output}");
        assert_eq!(Tree::read(folder.path()).0, broken.0);
    }
}
