//! Only changed work runs, and the cache tells one account nothing of another.

use std::os::unix::fs::PermissionsExt;

use std::collections::BTreeMap;

use proofhouse_core::Digest;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Client, Dev, Reply, Tree, busy, containers, eventually};
use crate::{assert_accepted, endless, power_of_two, running_step, verdicts};

const UNITS: &str = "proofs/lists/reverse/lib/base/lists/Units.v";
const PROOF: &str = "proofs/lists/reverse/reverse_twice/Proof.v";

/// The steps that ran for an accepted submission.
async fn work(client: &Client, submission: Value) -> Vec<String> {
    assert_accepted(&submission);
    let name =
        |step: &Value| format!("{} {}", step["kind"].as_str().unwrap(), step["subject"].as_str().unwrap());
    let mut names = Vec::from_iter(client.steps(&submission).await.iter().map(name));
    names.sort();
    names
}

#[tokio::test]
async fn only_changed_work_runs() {
    let dev = Dev::start(&[]).await;
    let tree = Tree::control("cases/nested-lib-folders");
    let first = dev.check(&tree).await;
    let path = Vec::from_iter(
        first["timing"]["critical_path"].as_array().unwrap().iter().map(|step| &step["subject"]),
    );
    assert_eq!(
        path[..4],
        ["lib/base/lists/Units.v", "lib/Append.v", "reverse_twice/Step.v", "reverse_twice/Proof.v"]
    );
    assert!(first["timing"]["peak_memory_bytes"].as_u64() > Some(20 << 20), "{first}");

    assert!(work(&dev, dev.check(&tree).await).await.is_empty());
    let commented = tree.clone().appending(UNITS, "(* The compiled file stays the same. *)");
    assert_eq!(work(&dev, dev.check(&commented).await).await, ["compile lib/base/lists/Units.v"]);
    let edited = tree.clone().appending(PROOF, "Definition more := 1.");
    let expected = [
        "compile reverse_twice/Proof.v",
        "judge lists/reverse/reverse_twice",
        "recheck reverse_twice/Proof.v",
    ];
    assert_eq!(work(&dev, dev.check(&edited).await).await, expected);
    assert_eq!(
        dev.check(&tree.clone().appending(UNITS, "Definition more := 1.")).await["steps"]["cached"],
        0
    );
    assert_eq!(dev.contributor("other").check(&tree).await["steps"]["cached"], 0);
}

#[tokio::test]
async fn a_failure_is_not_cached() {
    let dev = Dev::start(&[]).await;
    let broken = Tree::control("cases/nested-lib-folders").appending(UNITS, "Check nothing.");
    for _ in 0..2 {
        let submission = dev.check(&broken).await;
        assert_eq!(
            (verdicts(&submission), &submission["steps"]["cached"]),
            (vec!["rejected compile_error".into()], &json!(0))
        );
    }
}

#[tokio::test]
async fn a_running_service_starts_no_container_for_a_small_proof() {
    let dev = Dev::start(&["--slots", "2"]).await;
    let has_three = async || {
        Some(containers(dev.data.path())).filter(|ahead| busy(ahead.clone()).is_empty() && ahead.len() == 3)
    };
    let ahead = eventually("its sandboxes run", has_three).await;
    for account in ["first", "second"] {
        assert_accepted(&dev.contributor(account).check(&power_of_two("")).await);
    }
    assert_eq!(containers(dev.data.path()), ahead);
}

#[tokio::test]
async fn equal_steps_run_once_and_stop_when_nothing_waits_for_them() {
    let dev = Dev::start(&[]).await;
    let (first, second) = (dev.enqueue(&endless()).await, dev.enqueue(&endless()).await);
    let step = running_step(&dev, &first).await;
    assert_eq!(running_step(&dev, &second).await, step);

    dev.post(&format!("{first}/cancel")).await.json();
    assert_eq!(running_step(&dev, &second).await, step);
    let running = || busy(containers(dev.data.path())).len();
    eventually("it runs once", async || (running() == 1).then_some(())).await;
    dev.post(&format!("{second}/cancel")).await.json();
    eventually("it has stopped", async || (running() == 0).then_some(())).await;
}

#[tokio::test]
async fn a_manifest_spares_the_files_that_the_same_account_has_sent() {
    let dev = Dev::start(&[]).await;
    let (owner, stranger) = (dev.contributor("owner"), dev.contributor("stranger"));
    let tree = Tree::control("cases/nested-lib-folders");
    assert_accepted(&owner.check(&tree).await);

    let edited = tree.appending(PROOF, "(* edited *)");
    let manifest =
        json!(BTreeMap::from_iter(edited.0.iter().map(|(path, content)| (path, Digest::of(content)))));
    let missing = async |client: &Client| {
        Reply::to(client.request(Method::POST, "/api/v1/uploads/missing").json(&manifest)).await.json()
    };
    assert_eq!(missing(&owner).await["missing"], json!([PROOF]));
    assert_eq!(missing(&stranger).await["missing"], json!(Vec::from_iter(edited.0.keys())));

    let delta = |proof: &[u8]| {
        Client::files(Tree::default().with(PROOF, proof)).text("manifest", manifest.to_string())
    };
    stranger.send(delta(&edited.0[PROOF])).await.assert_problem(422, "has never sent it");
    owner.send(delta(b"other bytes")).await.assert_problem(422, "SHA-256");
    assert_accepted(&owner.send(delta(&edited.0[PROOF])).await.json());
}

#[tokio::test]
async fn a_compiled_file_that_is_corrupt_on_disk_is_caught_and_built_again() {
    let dev = Dev::start(&[]).await;
    let tree = Tree::control("cases/nested-lib-folders");
    assert_accepted(&dev.check(&tree).await);
    let corrupt = |folder: &str| {
        let folder = dev.data.path().join(folder);
        let is_units = |content: &[u8]| {
            content.starts_with(b"Coq!") && content.windows(12).any(|word| word == b"append_assoc")
        };
        let mut compiled = Tree::read(&folder);
        compiled.0.retain(|_, content| is_units(content));
        assert!(!compiled.0.is_empty());
        for (path, content) in &mut compiled.0 {
            // In place, so that the links which containers still have change too.
            std::fs::set_permissions(folder.join(path), PermissionsExt::from_mode(0o755)).unwrap();
            content[100] ^= 1;
        }
        compiled.write_into(&folder);
    };

    corrupt("worker-1/cache");
    assert_eq!(
        work(&dev, dev.check(&tree.clone().appending(PROOF, "Definition a := 1.")).await).await.len(),
        3
    );
    assert!(dev.process.log().contains("is corrupt, and is fetched again"));

    corrupt("worker-1/cache");
    corrupt("blobs");
    let rebuilt = work(&dev, dev.check(&tree.appending(PROOF, "Definition b := 1.")).await).await;
    assert!(rebuilt.contains(&"compile lib/base/lists/Units.v".into()), "{rebuilt:?}");
}

#[tokio::test]
async fn the_local_cache_stays_within_its_size() {
    let dev = Dev::start(&["--cache-size", "8KiB"]).await;
    assert_accepted(&dev.check(&Tree::control("cases/nested-lib-folders")).await);
    assert!(
        Tree::read(&dev.data.path().join("worker-1/cache")).0.values().map(Vec::len).sum::<usize>() <= 8192
    );
}
