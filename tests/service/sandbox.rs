//! What a step can and cannot do, if it controls its whole container.

use bytesize::ByteSize;
use proofhouse_core::step::{Ending, MAX_LOG, OutputKind, StepSpec};
use proofhouse_core::{Command, Digest};
use proofhouse_sandbox::{Docker, Home, Printer, Sandbox};
use proofhouse_store::Blobs;
use proofhouse_worker::SharedStorage;
use tokio_util::sync::CancellationToken;

use crate::support::bare_queue::{BareQueue, POLICY};
use crate::support::{IMAGE, containers};

/// Runs a script that has the input `given` and the output `kept`. Returns its ending and its log.
async fn run(script: &str) -> (Ending, String) {
    run_all(vec![Command::script(script)]).await
}

async fn run_all(commands: Vec<Command>) -> (Ending, String) {
    let queue = BareQueue::start().await;
    queue.enqueue(&queue.submission("prover").await, &[]).await;
    let docker = Docker::connect().await.unwrap();
    let (image, home) =
        (docker.image(IMAGE).await.unwrap(), Home::open(queue.storage.folder.path(), &docker).await.unwrap());
    let spec = StepSpec {
        image: image.identity,
        commands,
        texts: [("given".into(), "text".into())].into(),
        outputs: [("kept".into(), OutputKind::File)].into(),
        ..BareQueue::step(0).spec
    };
    let blobs = Blobs::in_folder(&queue.storage.folder.path().join("blobs")).unwrap();
    let storage = SharedStorage { database: queue.database.clone(), blobs: blobs.clone() };
    let sandbox = Sandbox::new(docker, home, storage, ByteSize::mib(1)).unwrap();
    sandbox.add_image(image);
    let outcome = sandbox
        .run(&spec, POLICY.limits, Printer::default(), &CancellationToken::new())
        .await
        .unwrap()
        .unwrap();
    assert!(containers(queue.storage.folder.path()).is_empty());
    assert!(queue.storage.folder.path().join("worker-1/scratch").read_dir().unwrap().next().is_none());
    let log = match outcome.log {
        Some(log) => String::from_utf8(blobs.get(log).await.unwrap()).unwrap(),
        None => String::new(),
    };
    (outcome.ending, log)
}

#[tokio::test]
async fn a_step_has_no_privileges_and_writes_only_its_outputs_and_scratch() {
    let (ending, log) = run(r#"
        echo "user $(id -u)"
        grep -E '^(CapEff|CapBnd|NoNewPrivs|Seccomp):' /proc/self/status
        echo interfaces $(tail -n +3 /proc/net/dev | cut -d : -f 1)
        echo inputs $(ls -A /in)
        echo "stack $(ulimit -s), file size $(ulimit -f)"
        echo "processes $(cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max 2>/dev/null)"
        for file in /in/given /in/new /out/new /out/kept /usr/new /var/tmp/new /dev/new /dev/shm/new /tmp/new; do
            if (echo written >$file) 2>/dev/null; then echo "wrote $file"; fi
        done
        if rm /out/kept 2>/dev/null; then echo replaced; fi
    "#)
    .await;
    let expected = "user 61234\nCapEff:\t0000000000000000\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2\n\
        interfaces lo\ninputs given\nstack 1048576, file size 8388608\nprocesses 512\nwrote /out/kept\nwrote /tmp/new\n";
    assert_eq!(log, expected);
    assert_eq!(ending, Ending::Succeeded { outputs: [("kept".into(), Digest::of("written\n"))].into() });
}

#[tokio::test]
async fn a_flood_of_output_is_cut_off() {
    let (ending, log) = run("yes").await;
    assert_eq!((ending, log.len() as u64), (Ending::OutputLimit, MAX_LOG.as_u64()));
}

#[tokio::test]
async fn a_failed_step_keeps_no_output() {
    assert_eq!(
        run("echo half >/out/kept; echo why >&2; exit 3").await,
        (Ending::Exited { status: 3 }, "why\n".into())
    );
}

#[tokio::test]
async fn a_commands_words_reach_it_as_they_are() {
    let words = ["$(echo ran)", "a  b", "*", "\"; exit 9; \"", "", "\n'"];
    let print = Command::named("printf").with(["[%s]"]).with(words).with(words);
    let (ending, log) =
        run_all(vec![print, Command::named("cat").reading("given").writing("/out/kept")]).await;
    assert_eq!(log, String::from_iter(words.map(|word| format!("[{word}]"))).repeat(2));
    assert_eq!(ending, Ending::Succeeded { outputs: [("kept".into(), Digest::of("text"))].into() });
}

#[tokio::test]
async fn the_first_command_to_fail_ends_the_step_with_its_status_and_its_note() {
    let failing =
        Command { statuses: [(1, 71)].into(), ..Command::script("false; echo went on").noting("second") };
    let commands =
        vec![Command::named("true").noting("first"), failing, Command::named("echo").with(["third"])];
    assert_eq!(run_all(commands).await, (Ending::Exited { status: 71 }, "second\n".into()));
}
