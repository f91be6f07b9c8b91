//! Go modules that have lemmas in their comments.

mod differential;
mod service;

use regex::Regex;
use serde_json::Value;

use crate::support::{Tree, in_an_image, proofhouse, repository, text};

const IMAGE: &str = "proofhouse-go:1";

pub fn example() -> Tree {
    Tree::read(&repository("examples/go-module"))
}

/// The results of `check`, with a folder of what it keeps.
fn check(module: &Tree) -> (Vec<Value>, Tree) {
    let (catalog, kept) = (module.folder(), Tree::default().folder());
    let arguments = ["check", "--json", "--catalog", text(catalog.path()), "--keep", text(kept.path())];
    let output = proofhouse(&arguments).output().unwrap();
    let printed: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    (printed["results"].as_array().unwrap().clone(), Tree::read(kept.path()))
}

/// Its status if it is accepted, and otherwise its reason or its verdict.
fn outcome(result: &Value) -> &str {
    let key = if result["verdict"] == "accepted" { "gives" } else { "reason" };
    result[key].as_str().or(result["verdict"].as_str()).unwrap()
}

#[test]
fn each_control_gets_its_verdict_and_each_counterexample_fails_as_a_test() {
    let controls = Tree::read(&repository("tests/controls/go"));
    let saved = format!("\u{feff}{}", controls.text("loops.go").replace('\n', "\r\n"));
    let controls = controls.with("loops.go", saved).with("._loops.go", [0, 5, 22]);
    let (results, kept) = check(&controls);

    let all = String::from_iter(controls.0.values().map(|bytes| String::from_utf8_lossy(bytes)));
    let expectation = Regex::new(r"// expect (\S+): ([\w-]+)(?:, ([^\r\n]*))?").unwrap();
    let (expectations, mut wrong) = (Vec::from_iter(expectation.captures_iter(&all)), Vec::new());
    for expected in &expectations {
        let result =
            results.iter().find(|it| it["statement"] == format!("module/go/{}", &expected[1])).unwrap();
        let words = serde_json::to_string(expected.get(3).map_or("", |it| it.as_str())).unwrap();
        if outcome(result) != &expected[2] || !result.to_string().contains(&words[1..words.len() - 1]) {
            wrong.push(format!("{}\n{result}", &expected[0]));
        }
    }
    assert!(wrong.is_empty() && results.len() == expectations.len(), "{}", wrong.join("\n\n"));

    let obligations = kept.text("inner.Stack.Pop.no_panic/obligations.tsv");
    for row in [
        "11\tindex out of range\tfails",
        "11\tnil pointer dereference\tfails",
        "13\tindex out of range\tholds",
    ] {
        assert!(obligations.contains(&format!("inner/panics.go:{row}\n")), "{obligations}");
    }
    assert!(kept.text("wraps/counterexample_test.go").contains("if !lemma(9223372036854775807) {"));
}

#[test]
fn the_translator_is_formatted_and_vetted() {
    let sources =
        Tree::read(&repository("engines/go/translator")).renamed(|path| format!("src/proofhouse/{path}"));
    let script = "cp -rs /opt/go-cache /tmp/cache; rm /tmp/cache/trim.txt; cd src/proofhouse; gofmt -l .
        GOCACHE=/tmp/cache CGO_ENABLED=0 GO111MODULE=off GOPATH=/work:/usr/share/gocode go vet ./...";
    assert_eq!(in_an_image(IMAGE, sources.folder().path(), script), "");
}
