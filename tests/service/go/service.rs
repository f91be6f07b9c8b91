use serde_json::json;

use super::example;
use crate::libraries::{edit, try_code};
use crate::support::{Client, Dev, Tree, eventually};
use crate::verdicts;

const SCAN: &str = "scan.go";
const NUMBERS: &str = "numbers.go";
const ALL: [(&str, &str); 5] = [
    ("Middle_lies_between", "solver-checked"),
    ("Split_loses_only_separators", "bounded"),
    ("Value.no_panic", "bounded"),
    ("skipBlanks_stays_within", "solver-checked"),
    ("skipBlanks_stops_at_no_blank", "solver-checked"),
];

const MORE: &str = "more.go";

/// A file that only a proof's build takes, and one whose meaning lies in more than its instructions' text.
fn more() -> Tree {
    let code = "package fields
        // reqproof:lemma widths func(x uint8) bool { return narrow(x)+256 == wide(int(x)+256) }
        func narrow(x uint8) int { type word uint8; return int(word(x)) }
        func wide(x int) int { type word uint16; return int(word(x)) }
        // reqproof:lemma either func(a, b [2]int) bool { return first(a, b) != 0 || b[0] != 0 || helper() }
        // reqproof:requires a[0] >= 0
        func first(a, b [2]int) int { return a[0] }";
    let helper = "//go:build reqproof_proof\n\npackage fields\nfunc helper() bool { return true }\n";
    Tree::default().with(MORE, code).with("helper.go", helper)
}

/// The targets of each step that has asked Z3.
async fn asked(client: &Client, code: Tree) -> Vec<String> {
    let submission = try_code(client, "module/go", &ALL.map(|(name, _)| name), code).await;
    crate::assert_accepted(&submission);
    let steps = client.steps(&submission).await.into_iter().filter(|step| step["kind"] == "solve");
    steps.map(|step| step["subject"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_change_asks_only_about_what_reaches_it_and_a_panic_is_a_private_finding() {
    let catalog = example().and(more()).with("proofhouse.toml", "bound = 5").folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    for (name, status) in ALL {
        dev.wait_for_status(&format!("module/go/{name}"), status).await;
    }
    assert_eq!(dev.get("/api/v1/catalog").await.json()["differences"], json!([]));
    let page = dev.public().get("/evidence").await.text;
    for part in ["The lemmas reach 10 of 20 branches", "unquote: 0 of 6 branches", "<mark>    63 -- -- --"] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    let page = dev.public().get("/statements/module/go/Split_loses_only_separators").await.text;
    assert!(
        page.contains("inputs of up to 5 elements") && page.contains("a loop in Split has no invariant"),
        "{page}"
    );

    assert_eq!(
        asked(&dev, edit(example(), SCAN, "const separator", "// Lines move.\nconst separator")).await,
        [""; 0]
    );
    assert_eq!(asked(&dev, edit(example(), SCAN, "len(text) >= 2", "len(text) > 1")).await, ["Value"]);
    assert_eq!(asked(&dev, edit(example(), SCAN, "= ';'", "= ','")).await, ["Split_loses_only_separators"]);

    let (middle, blanks) = (ALL[0].0, ALL[3].0);
    let cheats = [
        (
            middle,
            edit(example(), NUMBERS, "return low <= middle && middle <= high", "return middle == middle"),
            "what is claimed",
        ),
        (middle, edit(example(), NUMBERS, "&& low <= high\n", "&& low == high\n"), "or a premise"),
        (
            middle,
            edit(example(), NUMBERS, "package", "//go:build reqproof_proof\n\npackage"),
            "only some builds",
        ),
        (blanks, edit(example(), SCAN, "0 <= at && at < len(line)", "at < 100"), "shown only for"),
        (blanks, edit(example(), SCAN, "reqproof:decreases", "Once"), "not shown to end"),
        ("either", edit(more(), MORE, "requires a[0]", "requires b[0]"), "or a premise"),
        ("either", edit(more(), "helper.go", "//go:build reqproof_proof", ""), "only some builds"),
    ];
    for (name, cheat, words) in cheats {
        let submission = try_code(&dev, "module/go", &[name], cheat).await;
        assert!(
            verdicts(&submission) == ["rejected needs_approval"] && submission.to_string().contains(words),
            "{submission:#}"
        );
    }

    let narrowed =
        try_code(&dev, "module/go", &["widths"], edit(more(), MORE, "word uint16", "word uint8")).await;
    assert_eq!(verdicts(&narrowed), ["rejected property_fails"], "{narrowed:#}");

    edit(example(), SCAN, "len(text) >= 2", "len(text) >= 1").write_into(catalog.path());
    dev.sync().await;
    let finding = eventually("the panic is found", async || dev.findings().await.pop()).await;
    assert!(
        finding["inputs"] == "field = []byte(\"=\\\"\")"
            && finding["files"]["counterexample_test.go"].is_string(),
        "{finding:#}"
    );
    assert_eq!(dev.status_of("module/go/Value.no_panic").await, "open");
    dev.publish(&finding).await.json();
    assert_eq!(dev.status_of("module/go/Value.no_panic").await, "falsified");
    assert_eq!(dev.alarms().await, [""; 0]);
}

#[tokio::test]
async fn a_counterexample_that_the_real_code_passes_is_an_error_and_an_alarm() {
    // Only the linker tells this code that it runs in a test.
    let code = "package odd\nimport \"testing\"\nvar size = 1\nvar _ = grow(&size)\n\
        func grow(it *int) int { if testing.Testing() { *it = 2 }; return 0 }\n\
        // reqproof:lemma is_two func() bool { return size == 2 }\n";
    let catalog = Tree::default().with("go.mod", "module odd\ngo 1.22\n").with("odd.go", code).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let alarm = eventually("there is an alarm", async || dev.alarms().await.pop()).await;
    assert!(alarm.contains("engine_bug"), "{alarm}");
    assert_eq!((dev.findings().await.len(), dev.status_of("module/go/is_two").await.as_str()), (0, "open"));
    assert!(dev.get("/api/v1/catalog").await.text.contains("error"));
}
