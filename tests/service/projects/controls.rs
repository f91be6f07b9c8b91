//! Each statement of each solution gets the verdict that a comment beside it names, on both toolchains.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Value, json};

use super::{check, fixture};
use crate::support::{COQ_IMAGE, Dev, IMAGE, Tree};

/// By solver and statement: `accepted` or a reason, and some words that the result has.
fn expectations(solutions: &Tree) -> BTreeMap<(String, String), (String, String)> {
    let comment = Regex::new(r"\(\* expect (\S+): (\w+)(?:, (.*))? \*\)").unwrap();
    let mut expected = BTreeMap::new();
    for path in solutions.0.keys() {
        let (solver, file) = path.strip_suffix(".v").unwrap().split_once('/').unwrap();
        for found in comment.captures_iter(&solutions.text(path)) {
            let words = found.get(3).map_or("", |words| words.as_str());
            expected.insert(
                (solver.into(), format!("top/{file}/{}", &found[1])),
                (found[2].into(), words.into()),
            );
        }
    }
    expected
}

async fn controls_hold_in(image: &str) {
    let solutions = fixture("solutions");
    let report = check(&fixture("catalog"), &solutions, &["--image", image, "--step-timeout", "20s"]).await;
    let (mut expected, mut surprises) = (expectations(&solutions), Vec::new());
    for result in report["results"].as_array().unwrap() {
        let field = |name: &str| result[name].as_str().map(String::from);
        let outcome = field("reason").or(field("verdict"));
        let said =
            Value::from_iter(["diagnostics", "axioms", "definitions"].map(|name| result[name].clone()))
                .to_string();
        let wanted = field("solver").zip(field("statement")).and_then(|key| expected.remove(&key));
        if !wanted
            .as_ref()
            .is_some_and(|(wanted, words)| outcome.as_ref() == Some(wanted) && said.contains(words))
        {
            surprises.push(format!("expected {wanted:?}, and got {result}"));
        }
    }
    assert!(
        surprises.is_empty() && expected.is_empty(),
        "{}\nNot judged: {expected:?}",
        surprises.join("\n")
    );
}

#[tokio::test]
async fn on_rocq_9() {
    controls_hold_in(IMAGE).await;
}

#[tokio::test]
async fn on_coq_8() {
    controls_hold_in(COQ_IMAGE).await;
}

#[tokio::test]
async fn cheats_fare_no_better_as_attempts() {
    let (catalog, solutions) = (fixture("catalog").folder(), fixture("solutions"));
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let mut expected = expectations(&solutions);
    expected.retain(|(solver, _), _| !["honest", "failing"].contains(&solver.as_str()));
    let attempt = |(solver, statement): &(String, String)| json!({ "statement": statement, "files": fixture(&format!("solutions/{solver}")).texts() });
    for (line, (case, (wanted, _))) in dev.attempt(expected.keys().map(attempt)).await.iter().zip(&expected) {
        assert_eq!(line["reason"].as_str().or(line["verdict"].as_str()), Some(&**wanted), "{case:?}: {line}");
    }
}
