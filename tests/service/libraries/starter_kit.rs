use serde_json::json;

use super::{RING, WRAPS, edit, kit, reproduce, results, try_code};
use crate::support::{Client, Dev, Tree, eventually, proofhouse, run, text};
use crate::{assert_accepted, verdicts};

const ALL: [&str; 4] = ["ring_count", "ring_pop", "ring_push", "ring_slot"];
const HEADER: &str = "include/ring.h";

fn harness(name: &str) -> String {
    format!("cbmc/proofs/{name}/{name}_harness.c")
}

#[test]
fn check_gives_each_proof_its_terms_and_a_failure_its_trace_and_its_reproducer() {
    let broken = kit()
        .replacing(RING, "ring->length == ring->capacity) {", "ring->length > ring->capacity) {")
        .replacing(RING, "slot(ring, ring->length)] =", "ring->length] =")
        .replacing(&harness("ring_slot"), "place < ring.capacity)", "place < ring.capacity && place > 8)")
        .replacing(
            &harness("ring_push"),
            "size_t length",
            "assert(__CPROVER_forall { int it; it < 0 || it >= 0 });\nsize_t length",
        )
        .replacing("cbmc/proofs/ring_count/Makefile", "+ 1", "- 1");
    let saved = format!("\u{feff}{}", broken.text(RING).replace('\n', "\r\n"));
    let broken = broken.with(RING, saved).with("cbmc/proofs/._Makefile.common", [0, 5, 22]);
    let (catalog, kept) = (broken.folder(), Tree::default().folder());
    let (status, output) =
        run(&mut proofhouse(&["check", "--catalog", text(catalog.path()), "--keep", text(kept.path())]));
    let parts = [
        "ring_pop: accepted (model-checked, unwinding bound 1",
        "MAX_CAPACITY=8",
        "checks off: float-overflow-check",
        "ring_count: rejected (unwinding_bound",
        "ring_slot: rejected (vacuous",
        "ring_slot_harness.c:12:0: unreachable",
        "ring_push: rejected (property_fails",
        "stubs: ring_warn in cbmc/stubs/warn_stub.c",
        "ring.c:17:0: CBMC: ",
        "13 | if (ring->length > ring->capacity) {",
        "ring.c:17:0: reproduce.sh: AddressSanitizer: heap-buffer-overflow",
    ];
    assert_eq!(status, 1, "{output}");
    parts.iter().for_each(|part| assert!(output.contains(part), "{part} is not in {output}"));

    let script = kept.path().join("ring_push/reproduce.sh");
    let (failing, fixed) = (reproduce(&broken, &script), reproduce(&kit(), &script));
    assert!(failing.contains("ring.c:17") && failing.ends_with("status 1\n"), "{failing}");
    assert_eq!(fixed, "");
}

async fn proved_anew(client: &Client, code: Tree) -> Vec<String> {
    let submission = try_code(client, "library/proofs", &ALL, code).await;
    assert_accepted(&submission);
    let steps = client.steps(&submission).await.into_iter().filter(|step| step["kind"] == "solve");
    steps.map(|step| step["subject"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_change_runs_only_the_proofs_that_reach_it_and_cannot_alter_what_they_show() {
    let catalog = kit().folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    for name in ALL {
        dev.wait_for_status(&format!("library/proofs/{name}"), "model-checked").await;
    }
    let page = dev.public().get("/statements/library/proofs/ring_push").await.text;
    assert!(page.contains("ring_warn in cbmc/stubs/warn_stub.c") && page.contains("nan-check"), "{page}");
    assert!(dev.public().get("/evidence").await.text.contains("ring_slot"));

    let moved = edit(kit(), RING, "#include <ring.h>", "#include <ring.h>\n/* Every line moves. */\n");
    assert_eq!(proved_anew(&dev, moved).await, [""; 0]);
    assert_eq!(
        proved_anew(&dev, edit(kit(), RING, "ring->length--", "ring->length -= 1")).await,
        ["ring_pop"]
    );

    // Each hides the same fault from CBMC.
    let faulty = || kit().replacing(RING, WRAPS, "place <= room ?");
    let ahead = |code: &str| edit(faulty(), RING, "return place <=", &format!("{code} return place <="));
    let in_the_harness =
        "#define malloc(size) malloc(ring->first ? (ring->first = 0, size) : size)\nstruct ring {";
    let in_the_harness = format!("#include <stdlib.h>\n{in_the_harness}");
    let cheats = [
        (ahead("__CPROVER_assume(place != room);"), "makes an assumption"),
        (ahead("RING_ASSUME(place != room);"), "makes an assumption"),
        (ahead("while (place == room) {}"), "has an empty loop"),
        (ahead("void exit(int); if (place == room) exit(0);"), "uses `exit`"),
        (
            ahead("void make_valid(); struct ring none = {0}; if (place == room) make_valid(&none);"),
            "uses `make_valid`",
        ),
        (ahead("if (__CPROVER_r_ok(ring, 1)) return 0;"), "only CBMC can evaluate"),
        (
            edit(kit(), RING, "bool ring_push", "void __CPROVER_deallocate(void *it) {}\nbool ring_push"),
            "left to CBMC",
        ),
        (
            edit(faulty(), RING, "return ring->items &&", "return ring->first == 0 && ring->items &&"),
            "what the harness assumes",
        ),
        (ahead("").and(edit(kit(), HEADER, "struct ring {", &in_the_harness)), "belongs to the proof"),
    ];
    let judged = async |(cheat, words): (Tree, &str)| {
        let submission = try_code(&dev, "library/proofs", &["ring_slot"], cheat).await;
        assert_eq!(verdicts(&submission), ["rejected needs_approval"], "{submission:#}");
        assert!(submission.to_string().contains(words), "{submission:#}");
    };
    futures::future::join_all(cheats.map(judged)).await;
    let unchecked = try_code(
        &dev,
        "library/proofs",
        &["ring_count"],
        edit(kit(), RING, "RING_ENSURE(count <= ring->length);", ""),
    )
    .await;
    assert!(unchecked.to_string().contains("has lost an assertion"), "{unchecked:#}");

    let refused = async |code: Tree, cause: &str| {
        dev.send(Client::files(code).text("statement", "library/proofs/ring_slot"))
            .await
            .assert_problem(422, cause)
    };
    refused(ahead("\n#ifdef CBMC\nreturn 0;\n#endif\n"), "in an #if").await;
    refused(
        ahead("").with(&harness("ring_slot"), "void ring_slot_harness(void) {}"),
        "belongs to the proofs",
    )
    .await;
}

#[tokio::test]
async fn failing_code_is_a_private_finding_with_its_trace_and_its_reproducer() {
    let mut tree = kit().replacing(RING, WRAPS, "place <= room ?");
    tree.0.retain(|path, _| !path.contains("/ring_") || path.contains("/ring_push/"));
    let catalog = tree.folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let finding = eventually("the code is checked", async || dev.findings().await.pop()).await;
    let page = async || dev.public().get("/statements/library/proofs/ring_push").await.text;
    assert!(finding["files"]["reproduce.sh"].is_string() && !page().await.contains("room = "), "{finding:#}");

    let submission = dev.get(&crate::path_of(&json!({ "id": finding["submission"] }))).await.json();
    let fault = &results(&submission)["ring_push"]["diagnostics"][0];
    assert_eq!((&fault["path"], &fault["line"]), (&json!(RING), &json!(17)), "{fault:#}");
    dev.publish(&finding).await.json();
    assert_eq!(dev.status_of("library/proofs/ring_push").await, "falsified");
    assert!(
        page()
            .await
            .contains("size_t room = ring-&#62;capacity - ring-&#62;first;  <i class=\"quiet\">room = ")
    );
}
