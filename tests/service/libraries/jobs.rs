use serde_json::json;

use super::{edit, reproduce, results, try_code};
use crate::support::{Dev, Tree, repository};
use crate::{path_of, verdicts};

const HEX: &str = "hex/src/hex.c";
const CHECKSUM: &str = "hex/src/checksum.c";

fn jobs() -> Tree {
    Tree::read(&repository("examples/jobs"))
}

#[tokio::test]
async fn each_job_says_how_it_was_checked_and_either_tool_can_fail_it() {
    let catalog = jobs().folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    for (name, status) in [
        ("checksum", "fuzzed"),
        ("decode", "model-checked"),
        ("encode", "model-checked"),
        ("value_of", "model-checked"),
    ] {
        dev.wait_for_status(&format!("hex/proofs/{name}"), status).await;
    }
    let committed = dev.statement("hex/proofs/decode").await["proof"].clone();
    let committed = dev.get(&path_of(&json!({ "id": committed }))).await.json();
    let of = results(&committed);
    assert_eq!(of["decode"]["terms"]["stubs"], json!(["s_value_of in seahorn/stubs/value_of_override.c"]));
    assert_eq!(
        [&of["decode"]["figures"]["unwinding_bound"], &of["encode"]["figures"]["unwinding_bound"]],
        [4, 7]
    );
    assert!(of["encode"]["figures"]["lines_fuzzed"].as_u64() > Some(4), "{committed:#}");
    let note = |name: &str| of[name]["terms"]["notes"][0].as_str().unwrap();
    assert!(note("checksum").starts_with("not model-checked") && note("value_of").starts_with("not fuzzed"));

    // CBMC does not come as far as the second fault.
    let faults = edit(jobs(), HEX, "count > room / 2", "count > room").and(edit(
        jobs(),
        CHECKSUM,
        "bytes[at];",
        "bytes[at + (at > 100)];",
    ));
    let failing = try_code(&dev, "hex/proofs", &["checksum", "encode"], faults.clone()).await;
    assert_eq!(verdicts(&failing), ["rejected property_fails"; 2], "{failing:#}");
    let reports = |name: &str| {
        let report = |it: &serde_json::Value| {
            let (tool, _) = it["message"].as_str().unwrap().split_once(':').unwrap();
            format!("{tool} at {}:{}", it["path"].as_str().unwrap(), it["line"])
        };
        Vec::from_iter(results(&failing)[name]["diagnostics"].as_array().unwrap().iter().map(report))
    };
    assert_eq!(reports("checksum"), [format!("libFuzzer at {CHECKSUM}:6")]);
    assert_eq!(
        reports("encode")[..3],
        ["CBMC", "reproduce.sh", "libFuzzer"].map(|tool| format!("{tool} at {HEX}:13"))
    );

    // With no fuzzer, only CBMC can see that an assertion fails, or that it is not reached.
    let wrong = try_code(&dev, "hex/proofs", &["value_of"], edit(jobs(), HEX, "'a' + 10", "'a' + 11")).await;
    let messages =
        [0, 1].map(|at| wrong["results"][0]["diagnostics"][at]["message"].as_str().unwrap_or_default());
    assert_eq!(
        messages,
        ["CBMC", "reproduce.sh"].map(|tool| format!("{tool}: assertion value >= -1 && value < 16"))
    );
    let refusing =
        try_code(&dev, "hex/proofs", &["encode"], edit(jobs(), HEX, "count > room / 2", "count > 0")).await;
    assert_eq!(verdicts(&refusing), ["rejected vacuous"], "{refusing:#}");

    let skipped =
        edit(jobs(), HEX, "if (digit >= '0'", "__asm__(\"notb %0\" : \"+r\"(digit)); if (digit >= '0'");
    let skipped = try_code(&dev, "hex/proofs", &["value_of"], skipped).await;
    assert!(
        verdicts(&skipped) == ["rejected no_body"] && skipped.to_string().contains("inline assembly"),
        "{skipped:#}"
    );

    // Each of these takes something away from CBMC.
    let cheats = [
        (
            "bool hex_encode(",
            "__attribute__((weak)) size_t any_size(size_t most) { return most; }\nbool hex_encode(",
            "defined elsewhere",
        ),
        ("return true;", "void *malloc(size_t); return count < 3 || malloc(count) || 1;", "uses `malloc`"),
        ("return true;", "for (int at = 0; at < 50; at++) room++; return true;", "only fuzzed"),
    ];
    let code = cheats.iter().fold(jobs(), |tree, (old, new, _)| tree.replacing(HEX, old, new));
    let all_at_once =
        try_code(&dev, "hex/proofs", &["encode"], Tree::default().with(HEX, code.text(HEX))).await;
    let unbounded =
        try_code(&dev, "hex/proofs", &["encode"], edit(jobs(), HEX, cheats[2].0, cheats[2].1)).await;
    for (submission, (.., words)) in [&all_at_once, &all_at_once, &unbounded].into_iter().zip(cheats) {
        assert!(
            verdicts(submission) == ["rejected needs_approval"] && submission.to_string().contains(words),
            "{submission:#}"
        );
    }

    let exported = dev.export(&failing);
    let script = format!("proofhouse-{}/checksum/reproduce.sh", failing["id"].as_str().unwrap());
    let printed = reproduce(&jobs().and(faults), &exported.path().join(script));
    assert!(printed.contains("checksum.c:6") && printed.ends_with("status 1\n"), "{printed}");
}
