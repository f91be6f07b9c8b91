//! A worker that has run many steps holds no more than one that has run some.

use std::path::Path;
use std::time::Instant;

use crate::support::{Client, Dev, Tree, containers, output_of, repository, text};

const PROOFS: usize = 10_000;
const BETWEEN_SAMPLES: usize = 1000;
/// By then the worker's caches, on disk and in memory, are full.
const SETTLED: usize = 6000;

#[derive(Clone, Copy, Debug)]
struct Holdings {
    /// Of the service, and of all that is in its containers.
    memory_kib: u64,
    disk_kib: u64,
    processes: u64,
    open_files: u64,
}

fn holdings(dev: &Dev) -> Holdings {
    let mut processes = vec![dev.process.id().to_string()];
    for container in containers(dev.data.path()) {
        processes.extend(
            output_of("docker", &["top", &container, "-o", "pid"]).lines().skip(1).map(|id| id.trim().into()),
        );
    }
    let number = |text: &str| text.split_whitespace().next().unwrap().parse::<u64>().unwrap();
    let memory = |id| {
        number(
            std::fs::read_to_string(format!("/proc/{id}/status")).unwrap().split_once("RssAnon:").unwrap().1,
        )
    };
    Holdings {
        memory_kib: processes.iter().map(memory).sum(),
        disk_kib: number(&output_of("du", &["-sk", text(&dev.data.path().join("worker-1"))])),
        processes: processes.len() as u64,
        open_files: Path::new("/proc").join(&processes[0]).join("fd").read_dir().unwrap().count() as u64,
    }
}

#[tokio::test]
async fn ten_thousand_small_proofs_leave_memory_disk_and_processes_flat() {
    let flags =
        ["--cache-size", "64MiB", "--requests-per-minute", "99999", "--submissions-per-minute", "99999"];
    let dev =
        Dev::alone(tempfile::TempDir::new().unwrap(), &repository("tests/controls/catalog"), &flags).await;
    let (mut samples, started) = (Vec::new(), Instant::now());
    for number in 1..=PROOFS {
        let proof = format!(
            "Require Import Controls.numbers.facts.Statements.\nDefinition own{number} := 0.\n\
             Theorem power_of_two_holds : power_of_two.\nProof. reflexivity. Qed.\n"
        );
        let form = Client::files(Tree::default().with("Proof.v", proof))
            .text("statement", "numbers/facts/power_of_two");
        let submission = dev.send(form).await.json();
        assert!(
            submission["results"][0]["verdict"] == "accepted" && submission["steps"]["cached"] == 0,
            "{submission}"
        );
        if number % BETWEEN_SAMPLES == 0 {
            samples.push(holdings(&dev));
            println!("after {number}, in {:.0?}: {:?}", started.elapsed(), samples[samples.len() - 1]);
        }
    }
    let (settled, last) = (samples[SETTLED / BETWEEN_SAMPLES - 1], samples[samples.len() - 1]);
    let is_flat = |part: fn(Holdings) -> u64| part(last) <= part(settled) + part(settled) / 10;
    assert!(
        is_flat(|it| it.memory_kib) && is_flat(|it| it.disk_kib) && is_flat(|it| it.processes),
        "{samples:#?}"
    );
    // Connections to Postgres come and go.
    assert!(last.open_files < 2 * settled.open_files, "{samples:#?}");
}
