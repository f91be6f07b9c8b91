//! C libraries whose own unit proofs are the catalog.

mod jobs;
mod starter_kit;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::support::{Client, Tree, in_an_image, repository};

pub const RING: &str = "src/ring.c";
/// In [`RING`]. With `<=`, a slot can lie past the buffer.
pub const WRAPS: &str = "place < room ?";

pub fn kit() -> Tree {
    Tree::read(&repository("examples/starter-kit"))
}

/// The one file of `tree` in which `old` becomes `new`.
pub fn edit(tree: Tree, path: &str, old: &str, new: &str) -> Tree {
    Tree::default().with(path, tree.replacing(path, old, new).text(path))
}

/// Changed code, for some of a harness's statements.
pub async fn try_code(client: &Client, harness: &str, names: &[&str], code: Tree) -> Value {
    let claim = |form: reqwest::multipart::Form, name| form.text("statement", format!("{harness}/{name}"));
    client.send(names.iter().fold(Client::files(code), claim)).await.json()
}

/// By the name of each one's proof.
fn results(submission: &Value) -> BTreeMap<&str, &Value> {
    let all = submission["results"].as_array().unwrap().iter();
    all.map(|result| (result["statement"].as_str().unwrap().rsplit('/').next().unwrap(), result)).collect()
}

/// What a reproducer prints, and then its exit status if it fails.
fn reproduce(repository: &Tree, script: &Path) -> String {
    let folder = repository.clone().with("reproduce.sh", std::fs::read(script).unwrap()).folder();
    in_an_image("proofhouse-c-library:1", folder.path(), "sh reproduce.sh 2>&1 || echo status $?")
}
