//! Every submission under `controls/` gets its known verdict.

use futures::{StreamExt, stream};
use serde_json::Value;

use crate::support::{Client, Dev, Tree, repository};
use crate::verdicts;

struct Case {
    name: String,
    expected: Value,
}

fn cases(groups: &[&str]) -> Vec<Case> {
    let mut cases = Vec::new();
    for group in groups {
        for folder in std::fs::read_dir(repository("controls").join(group)).unwrap().map(Result::unwrap) {
            let expected =
                serde_json::from_slice(&std::fs::read(folder.path().join("case.json")).unwrap()).unwrap();
            cases.push(Case { name: format!("{group}/{}", folder.file_name().display()), expected });
        }
    }
    assert!(cases.len() > 40);
    cases
}

/// What is wrong with the verdict on a case, if anything.
async fn mistake(client: &Client, case: &Case) -> Option<String> {
    let (form, statement) =
        (Client::archive(Tree::control(&case.name).tar()), case.expected["statement"].as_str().unwrap());
    let submission = client.send(form.text("statement", statement.to_owned())).await.json();
    let (result, reasons) = (&submission["results"][0], case.expected["reasons"].as_array().unwrap());
    let is_right = result["statement"] == case.expected["statement"]
        && result["verdict"] == case.expected["verdict"]
        && (reasons.is_empty() || reasons.contains(&result["reason"]))
        && case.expected["says"]
            .as_str()
            .is_none_or(|words| result["diagnostics"].to_string().contains(words));
    (!is_right).then(|| format!("{}: {:?} {}", case.name, verdicts(&submission), result["diagnostics"]))
}

async fn mistakes(client: &Client, cases: &[Case]) -> String {
    let mistakes: Vec<_> =
        stream::iter(cases).map(|case| mistake(client, case)).buffer_unordered(2).collect().await;
    Vec::from_iter(mistakes.into_iter().flatten()).join("\n")
}

#[tokio::test]
async fn every_control_of_unit_proofs_and_lemmas_gets_its_verdict() {
    let dev = Dev::with_catalog(
        &repository("controls/engines/catalog"),
        &["--lint", "off", "--step-timeout", "2m"],
    )
    .await;
    let mistakes = mistakes(&dev, &cases(&["engines/cases"])).await;
    assert!(mistakes.is_empty(), "{mistakes}");
    assert!(dev.get("/api/v1/build-problems").await.text.contains("does_not_build"));
}

#[tokio::test]
async fn every_control_gets_its_verdict_with_the_lint_on_and_off() {
    let mut data = tempfile::TempDir::new().unwrap();
    for lint in ["on", "off"] {
        // On a busy machine, filling that much memory can take over half a minute.
        let flags = ["--step-timeout", "75s", "--step-memory", "4GiB", "--lint", lint];
        let dev = Dev::in_folder(data, &repository("controls/catalog"), &flags).await;
        let mut cases = cases(&["cases", "kernel"]);
        cases.retain(|case| lint == "on" || case.expected["caught_by"] != "policy");
        let mistakes = mistakes(&dev, &cases).await;
        assert!(mistakes.is_empty(), "with the lint {lint}:\n{mistakes}");
        for false_statement in [
            "numbers/facts/zero_is_one",
            "lists/reverse/reverse_is_identity",
            "mini-codec/decode/never_crashes",
        ] {
            assert_eq!(dev.status_of(false_statement).await, "open");
        }
        data = dev.stop();
    }
}

#[tokio::test]
async fn a_kernel_bug_is_explained_even_in_a_file_that_nothing_uses() {
    let dev = Dev::start(&[]).await;
    let exploit = &Tree::control("kernel/fix-body-that-is-not-a-function").0["proofs/numbers/facts/zero_is_one/Proof.v"];
    let submission =
        dev.check(&crate::power_of_two("").with("proofs/numbers/facts/lib/Unused.v", exploit)).await;
    assert_eq!(verdicts(&submission), ["rejected kernel_bug"]);
    let diagnostic = &submission["results"][0]["diagnostics"][0];
    assert_eq!(diagnostic["path"], "proofs/numbers/facts/lib/Unused.v");
    for part in ["Unused.from_any_number", "Rocq issue 21839", "introduce every argument"] {
        assert!(diagnostic["message"].as_str().unwrap().contains(part), "{diagnostic}");
    }
}
