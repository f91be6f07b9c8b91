//! Time from upload to verdict, beside the procedure that checks everything from nothing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Client, Dev, IMAGE, Tree, eventually, output_of, repository, text};
use crate::{Target, median, row, timed, times_as_long};

/// Runs of what takes only seconds.
const REPEATS: usize = 5;

pub async fn measure(name: &str) {
    let folder = workloads();
    let tree = Tree::read(&folder.join("submissions").join(name));
    let proof = format!("proofs/bench/{name}/goal/Proof.v");
    let dev = Dev::alone(tempfile::TempDir::new().unwrap(), &folder.join("catalog"), &[]).await;
    // This has the statements built, and leaves nothing else that another account could use.
    dev.send(
        Client::files(Tree::default().with("Proof.v", "")).text("statement", format!("bench/{name}/goal")),
    )
    .await
    .json();

    let (mut baselines, mut colds, mut last) = (Vec::new(), Vec::new(), None);
    for run in 0..if name == "small" { REPEATS } else { 1 } {
        baselines.push(baseline(&folder, name));
        let client = dev.contributor(&format!("prover {run}"));
        let (time, submission) = verdict(&client, &tree).await;
        assert_eq!(submission["steps"]["cached"], 0);
        colds.push(time);
        last = Some((client, submission));
    }
    let (baseline, (client, cold)) = (median(baselines), last.unwrap());
    let target = match name {
        "small" => Target::AtMost(0.6),
        "stdpp" | "flocq" => Target::AtMost(1.05),
        "wide" => Target::AtMost(2.5),
        _ => Target::None,
    };
    times_as_long(&format!("`{name}`, cold: times as long"), median(colds), baseline, target);
    let [compile, recheck, judge] =
        ["compile_ms", "recheck_ms", "judge_ms"].map(|part| cold["timing"][part].as_f64().unwrap() / 1000.0);
    let all = compile + recheck + judge;
    row(
        &format!("`{name}`: the re-check's share of step time"),
        &format!("{recheck:.1}s of {all:.1}s"),
        "-",
        recheck / all,
        Target::None,
    );

    let faster = |measure: &str, ours: Duration, least| {
        row(
            &format!("`{name}`, {measure}: times faster"),
            &format!("{ours:.2?}"),
            &format!("{baseline:.2?}"),
            baseline.div_duration_f64(ours),
            least,
        );
    };
    if name != "small" {
        let mut times = Vec::new();
        for edit in 0..REPEATS {
            times.push(
                verdict(&client, &tree.clone().appending(&proof, &format!("Definition edit := {edit}.\n")))
                    .await
                    .0,
            );
        }
        faster(
            "after an edit to `Proof.v`",
            median(times),
            if name == "reflect" { Target::None } else { Target::AtLeast(20.0) },
        );
    }
    if name == "stdpp" {
        let (time, submission) =
            verdict(&client, &tree.clone().appending("proofs/bench/stdpp/lib/base.v", "(* A comment. *)\n"))
                .await;
        let steps = client.steps(&submission).await;
        row(
            "`stdpp`, a comment appended to `base.v`: steps run",
            &format!("{time:.2?}"),
            "-",
            steps.len() as f64,
            Target::AtMost(1.0),
        );
    }
    if name == "wide" {
        let (mut times, mut steps) = (Vec::new(), 0);
        for _ in 0..REPEATS {
            let (time, submission) = verdict(&client, &tree).await;
            times.push(time);
            steps += client.steps(&submission).await.len();
        }
        faster("sent again", median(times), Target::AtLeast(200.0));
        row("`wide`, sent again: containers started", "-", "-", steps as f64, Target::AtMost(0.0));
    }
}

/// `small`, from an account with nothing cached, on an idle service and while another's `wide` fills every slot.
pub async fn fairness() {
    let folder = workloads();
    let [small, wide] = ["small", "wide"].map(|name| Tree::read(&folder.join("submissions").join(name)));
    let dev = Dev::alone(tempfile::TempDir::new().unwrap(), &folder.join("catalog"), &[]).await;
    verdict(&dev, &small).await;
    let (mut idle, mut busy) = (Vec::new(), Vec::new());
    for run in 0..REPEATS {
        idle.push(verdict(&dev.contributor(&format!("idle {run}")), &small).await.0);
        let hog = dev.contributor(&format!("hog {run}"));
        let crowding = hog.enqueue(&wide).await;
        let is_full = async || {
            (dev.get("/api/v1/queue").await.json()["queued_steps"].as_u64() > Some(20)).then_some(())
        };
        eventually("`wide` fills the slots", is_full).await;
        busy.push(verdict(&dev.contributor(&format!("busy {run}")), &small).await.0);
        assert_eq!(
            hog.post(&format!("{crowding}/cancel")).await.json()["results"][0]["verdict"],
            "cancelled"
        );
    }
    times_as_long(
        "`small` while `wide` fills every slot, to an idle service",
        median(busy),
        median(idle),
        Target::AtMost(2.0),
    );
}

/// Sends a whole archive, which must be accepted.
pub async fn verdict(client: &Client, tree: &Tree) -> (Duration, Value) {
    let form = Client::archive(tree.tar_gz());
    let (time, reply) = timed(client.send(form)).await;
    let submission = reply.json();
    assert_eq!(submission["results"][0]["verdict"], "accepted", "{submission:#}");
    (time, submission)
}

pub fn workloads() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("workloads");
    static WRITTEN: std::sync::Once = std::sync::Once::new();
    WRITTEN.call_once(|| drop(output_of(text(&repository("tests/bench/workloads")), &[text(&folder)])));
    folder
}

fn baseline(folder: &Path, name: &str) -> Duration {
    let report: Value = serde_json::from_str(&output_of(
        text(&repository("tests/bench/baseline")),
        &[IMAGE, text(folder), name],
    ))
    .unwrap();
    Duration::from_secs_f64(report["total_s"].as_f64().unwrap())
}
