//! What a step can and cannot do, if it controls its whole container.

use bytesize::ByteSize;
use proofhouse_core::step::{Company, Ending, MAX_LOG};
use proofhouse_core::{Command, Digest};

use crate::support::IMAGE;
use crate::support::bare_sandbox::BareSandbox;

/// Runs a script that has the input `given` and the output `kept`. Returns its ending and its log.
async fn run(script: &str) -> (Ending, String) {
    run_all(vec![Command::script(script)]).await
}

/// They must come to the same in a container of their own, and in one that is shared.
async fn run_all(commands: Vec<Command>) -> (Ending, String) {
    let sandbox = BareSandbox::start(IMAGE, ByteSize::gib(1)).await;
    let alone = sandbox.run(&sandbox.step(Company::Alone, commands.clone())).await;
    assert_eq!(sandbox.containers(), [""; 0]);
    assert!(alone == sandbox.run(&sandbox.step(Company::SubmittedCode, commands)).await);
    sandbox.close().await;
    alone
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
