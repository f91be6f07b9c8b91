//! Time from upload to verdict, beside the procedure that checks everything from nothing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::cost::Cost;
use crate::support::{
    Client, Dev, IMAGE, Tree, eventually, in_the_image, output_of, proofhouse, repository, run, text,
};
use crate::{Target, median, row, times_as_long};

/// Runs of what takes only seconds, and of what takes minutes. The two sides take turns.
const REPEATS: usize = 7;
const LONG_REPEATS: usize = 3;
const TARGETS: [(&str, f64); 5] =
    [("small", 0.08), ("wide", 0.8), ("stdpp", 0.9), ("flocq", 1.0), ("reflect", 1.75)];

pub async fn measure(name: &str) {
    let folder = workloads();
    let tree = Tree::read(&folder.join("submissions").join(name));
    let proof = format!("proofs/bench/{name}/goal/Proof.v");
    let edited = |edit: usize| tree.clone().appending(&proof, &format!("Definition edit := {edit}.\n"));
    let dev = Dev::alone(tempfile::TempDir::new().unwrap(), &folder.join("catalog"), &[]).await;
    // This has the statements built, and leaves nothing else that another account could use.
    dev.send(
        Client::files(Tree::default().with("Proof.v", "")).text("statement", format!("bench/{name}/goal")),
    )
    .await
    .json();

    let (mut baselines, mut colds, mut last) = (Vec::new(), Vec::new(), None);
    let rounds = std::env::var("ROUNDS").map_or(LONG_REPEATS, |rounds| rounds.parse().unwrap());
    for run in 0..if name == "small" { REPEATS } else { rounds } {
        baselines.push(baseline(&folder, name).await);
        let client = dev.contributor(&format!("prover {run}"));
        let (cost, submission) = verdict(&client, &edited(run)).await;
        assert_eq!(submission["steps"]["cached"], 0);
        colds.push(cost);
        last = Some((client, submission));
    }
    let (baseline, (client, cold)) = (Cost::median(&baselines), last.unwrap());
    let (_, most) = TARGETS.into_iter().find(|(workload, _)| *workload == name).unwrap();
    Cost::median(&colds).times_as_long(&format!("`{name}`, cold"), baseline, Target::AtMost(most));
    if name == "small" {
        colds[0].times_as_long("`small`, the first proof with its imports", baseline, Target::None);
    }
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

    if name != "small" {
        let mut costs = Vec::new();
        for edit in rounds..rounds + REPEATS {
            costs.push(verdict(&client, &edited(edit)).await.0);
        }
        let measure = format!("`{name}`, after an edit to `Proof.v`");
        Cost::median(&costs).times_sooner(&measure, baseline, Target::AtLeast(100.0));
    }
    if name == "stdpp" {
        let (cost, submission) = verdict(
            &client,
            &edited(rounds).appending("proofs/bench/stdpp/lib/base.v", "(* A comment. *)\n"),
        )
        .await;
        let steps = client.steps(&submission).await;
        row(
            "`stdpp`, a comment appended to `base.v`: steps run",
            &cost.to_string(),
            "-",
            steps.len() as f64,
            Target::AtMost(1.0),
        );
    }
    if name == "wide" {
        let (mut costs, mut steps) = (Vec::new(), 0);
        for _ in 0..REPEATS {
            let (cost, submission) = verdict(&client, &edited(rounds)).await;
            costs.push(cost);
            steps += client.steps(&submission).await.len();
        }
        Cost::median(&costs).times_sooner("`wide`, sent again", baseline, Target::AtLeast(200.0));
        row("`wide`, sent again: steps run", "-", "-", steps as f64, Target::AtMost(0.0));
    }
}

/// With no service, after an edit, beside Rocq's compile of the same file in a new container.
pub async fn second_check() {
    let (folder, cache) = (workloads(), tempfile::TempDir::new().unwrap());
    let (catalog, proof) = (folder.join("catalog"), "proofs/bench/small/goal/Proof.v");
    let statements =
        Tree::read(&catalog.join("projects/bench/small")).renamed(|path| format!("given/{path}"));
    let (mut tree, plain) = (Tree::read(&folder.join("submissions/small")), statements.folder());
    let compile =
        |file| in_the_image(plain.path(), &format!("rocq compile -Q given Bench.bench.small {file}"));
    compile("given/Statements.v");
    let (mut ours, mut baselines) = (Vec::new(), Vec::new());
    for edit in 0..=REPEATS {
        tree = tree.appending(proof, &format!("Definition edit{edit} := 0.\n"));
        tree.write_into(plain.path());
        baselines.push(Cost::of(async { compile(proof) }).await.0);
        let mut check =
            proofhouse(&["check", "--catalog", text(&catalog), text(&plain.path().join("proofs"))]);
        let (cost, (status, output)) = Cost::of(async {
            run(check.env_remove("PROOFHOUSE_NO_CACHE").env("XDG_CACHE_HOME", cache.path()))
        })
        .await;
        assert_eq!(status, 0, "{output}");
        ours.push(cost);
    }
    let (measure, baseline) =
        ("a second `check` of `small`, to a plain compile", Cost::median(&baselines[1..]));
    Cost::median(&ours[1..]).times_as_long(measure, baseline, Target::AtMost(2.0));
}

/// `small`, from an account with nothing cached, on an idle service and while another's `wide` fills every slot.
pub async fn fairness() {
    let folder = workloads();
    let [small, wide] = ["small", "wide"].map(|name| Tree::read(&folder.join("submissions").join(name)));
    let dev = Dev::alone(tempfile::TempDir::new().unwrap(), &folder.join("catalog"), &[]).await;
    verdict(&dev, &small).await;
    let (mut idle, mut busy) = (Vec::new(), Vec::new());
    for run in 0..REPEATS {
        idle.push(verdict(&dev.contributor(&format!("idle {run}")), &small).await.0.wall);
        let hog = dev.contributor(&format!("hog {run}"));
        let crowding = hog.enqueue(&wide).await;
        let is_full = async || {
            (dev.get("/api/v1/queue").await.json()["queued_steps"].as_u64() > Some(20)).then_some(())
        };
        eventually("`wide` fills the slots", is_full).await;
        busy.push(verdict(&dev.contributor(&format!("busy {run}")), &small).await.0.wall);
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
pub async fn verdict(client: &Client, tree: &Tree) -> (Cost, Value) {
    let form = Client::archive(tree.tar_gz());
    let (cost, reply) = Cost::of(client.send(form)).await;
    let submission = reply.json();
    assert_eq!(submission["results"][0]["verdict"], "accepted", "{submission:#}");
    (cost, submission)
}

pub fn workloads() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("workloads");
    static WRITTEN: std::sync::Once = std::sync::Once::new();
    WRITTEN.call_once(|| drop(output_of(text(&repository("tests/bench/workloads")), &[text(&folder)])));
    folder
}

async fn baseline(folder: &Path, name: &str) -> Cost {
    let script = repository("tests/bench/baseline");
    let (cost, report) = Cost::of(async { output_of(text(&script), &[IMAGE, text(folder), name]) }).await;
    let report: Value = serde_json::from_str(&report).unwrap();
    Cost { wall: Duration::from_secs_f64(report["total_s"].as_f64().unwrap()), ..cost }
}
