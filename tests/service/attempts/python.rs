//! The wheel, and `proofhouse mcp` under the official client. `make test` installs both for a Python of their own.

use std::process::Command;

use super::{SUM, unreliable_way_to};
use crate::support::{Dev, Tree, repository, run};

#[tokio::test(flavor = "multi_thread")]
async fn the_clients_tests_pass() {
    let catalog = Tree::default()
        .with("Base.v", "Definition one := 1.\n")
        .with("Sums.v", SUM)
        .with("Ones.v", "Require Import Base.\nTheorem is_one : one = 1.\nAdmitted.\n")
        .folder();
    let (dev, elsewhere) =
        (Dev::with_catalog(catalog.path(), &["--slots", "2"]).await, Tree::default().folder());
    let mut pytest = Command::new(repository("target/client/bin/python"));
    pytest
        .args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"])
        .arg(repository("clients/python/tests"));
    pytest.current_dir(elsewhere.path()).env("XDG_CONFIG_HOME", elsewhere.path()).envs([
        ("PROOFHOUSE_SERVER", &*dev.url),
        ("PROOFHOUSE_TOKEN", dev.contributor("prover").token.as_ref().unwrap()),
        ("UNRELIABLE_SERVER", &unreliable_way_to(&dev.url).await),
        ("PROGRAM", env!("CARGO_BIN_EXE_proofhouse")),
        ("NO_PROXY", "127.0.0.1"),
    ]);
    let (status, output) = run(&mut pytest);
    assert_eq!(status, 0, "{output}");
    assert_eq!([dev.status_of("top/Sums/sum").await, dev.status_of("top/Ones/is_one").await], ["proved"; 2]);
}
