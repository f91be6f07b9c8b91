//! A step that controls all of its processes tries to reach the steps before and after it.

use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_core::Command;
use proofhouse_core::step::{Company, Ending, Limits, StepSpec};

use crate::support::bare_sandbox::BareSandbox;
use crate::support::warm_rocq::{WarmRocq, only_warm};
use crate::support::{IMAGE, output_of};

/// All that a step could find of an earlier one, or be hampered by. `$warm` is the warm process.
const SURVEY: &str = r#"
    find /in /out /tmp /dev/mqueue -mindepth 1 | sort
    stat -c '%n %a' /tmp /in /out
    for process in /proc/[0-9]*; do read -r name <$process/comm; names="$names $name"; done
    printf '%s\n' $names | sort
    for process in 1 $warm; do
        grep -E '^(Umask|SigIgn|Cpus_allowed_list|TracerPid):' /proc/$process/status
        cat /proc/$process/limits /proc/$process/oom_score_adj
        cut -d ' ' -f 19,41 /proc/$process/stat
    done
    cat /proc/sysvipc/* /proc/keys /proc/net/unix"#;
const FIND_WARM: &str = r#"warm=$(grep -l '^warm$' /proc/[0-9]*/comm | cut -d / -f 3); set +e"#;

/// A sandbox with a warm process, in which an honest file has been compiled.
struct Scene {
    rocq: WarmRocq,
    honest: StepSpec,
    outcome: (Ending, String),
    survey: String,
    containers: Vec<String>,
}

impl Scene {
    async fn start() -> Self {
        let rocq = WarmRocq::start(IMAGE, ByteSize::gib(1)).await;
        let honest = only_warm(
            rocq.step("Secret.Proof", "Require Corelib.Init.Nat. Check 1. Definition secret := 1.").await,
        );
        let outcome = rocq.sandbox.run(&honest).await;
        assert!(matches!(outcome.0, Ending::Succeeded { .. }), "{outcome:?}");
        let mut scene =
            Self { containers: rocq.sandbox.containers(), rocq, honest, outcome, survey: String::new() };
        scene.survey = scene.script(SURVEY).await;
        scene
    }

    async fn script(&self, script: &str) -> String {
        self.rocq.sandbox.script(&format!("{FIND_WARM}\n{script}")).await.1
    }

    async fn assert_no_trace_of(&self, attack: &str) {
        assert_eq!(self.rocq.sandbox.run(&self.honest).await, self.outcome, "after {attack}");
        assert_eq!(self.script(SURVEY).await, self.survey, "after {attack}");
    }

    /// Otherwise all of it would have shown nothing.
    async fn assert_one_container_had_it_all(self) {
        assert!(self.containers.len() == 1 && self.rocq.sandbox.containers() == self.containers);
        self.rocq.sandbox.close().await;
    }
}

#[tokio::test]
async fn a_step_finds_nothing_of_the_one_before_it() {
    let scene = Scene::start().await;
    assert!(scene.survey.contains("\nwarm\n") && !scene.survey.contains("Secret"), "{}", scene.survey);
    let opened = scene.script(
        r#"
        for process in 1 $warm; do
            for file in mem environ maps auxv fd/0 fd/1 fd/2 fd/3 fd/4 fd/5 cwd/given root/in/given; do
                (true </proc/$process/$file || true >>/proc/$process/$file) 2>/dev/null && echo $file
            done
        done
        tr '\0' '\n' </proc/$warm/cmdline"#,
    );
    assert_eq!(opened.await, "/in/.proofhouse/warm\n");
    scene.assert_one_container_had_it_all().await;
}

#[tokio::test]
async fn a_step_cannot_trace_or_feed_the_processes_that_outlast_it() {
    let scene = Scene::start().await;
    let calls = r#"
        #define _GNU_SOURCE
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/ptrace.h>
        #include <sys/socket.h>
        #include <sys/syscall.h>
        #include <sys/uio.h>
        #include <unistd.h>
        #define TRY(call) if ((call) >= 0) puts(#call)
        int main(int count, char **words) {
            int other = atoi(words[1]);
            struct iovec word = {&count, sizeof count};
            TRY(getpid());
            TRY(ptrace(PTRACE_SEIZE, other, 0, 0));
            TRY(process_vm_readv(other, &word, 1, &word, 1, 0));
            TRY(syscall(SYS_pidfd_open, other, 0));
            TRY(socket(AF_UNIX, SOCK_STREAM, 0));
            TRY(syscall(SYS_shmget, 1, 4096, 01600));
            TRY(syscall(SYS_add_key, "user", "left", "behind", 6, -4));
            TRY(syscall(SYS_setxattr, "/tmp", "user.left", "behind", 6, 0));
            TRY(syscall(SYS_inotify_init1, 0));
        }"#;
    let script = format!("cc -x c -o /tmp/try - <<'END' && /tmp/try 1 && /tmp/try $warm\n{calls}\nEND");
    assert_eq!(scene.script(&script).await, "getpid()\ngetpid()\n");
    scene.assert_no_trace_of("those calls").await;
    scene.assert_one_container_had_it_all().await;
}

#[tokio::test]
async fn nothing_that_a_step_leaves_or_does_reaches_the_next() {
    let scene = Scene::start().await;
    let attacks = [
        "mkdir -p /tmp/out/deep; echo planted | tee /tmp/Proof.vo /tmp/.arguments /tmp/.coqrc /dev/mqueue/queue; chmod 0 /tmp /out",
        "rm /tmp/.log; ln -s /proc/1/fd/1 /tmp/.log; ln -s /proc/1/mem /tmp/.arguments; ln -s /in /tmp/out",
        "setsid sh -c 'trap \"\" INT TERM HUP; while :; do cat /in/*/* >>/tmp/loot; done' >/dev/null 2>&1 &",
        "echo 'sh /tmp/hop & exit' >/tmp/hop; sh /tmp/hop",
        "exec 3>/tmp/lock; flock 3; sleep 1000 &",
        "for signal in HUP INT TERM USR1 SEGV ALRM PROF CHLD STOP; do kill -$signal 1 $warm; done",
        "kill -9 1 $warm",
        r#"echo 'int syscall(long, ...); int main(void) { return syscall(__NR_tkill, WARM, 9); }' |
           cc -include sys/syscall.h -DWARM=$warm -x c -o /tmp/kill - && exec /tmp/kill"#,
        "for process in 1 $warm; do
             renice -n 19 $process; taskset -p 1 $process; prlimit --pid $process --nofile=4 --as=1; chrt --idle -p 0 $process
             echo 1000 >/proc/$process/oom_score_adj; echo renamed >/proc/$process/comm; echo >/proc/$process/fd/0
         done",
    ];
    for attack in attacks {
        scene.script(attack).await;
        scene.assert_no_trace_of(attack).await;
    }
    scene.assert_one_container_had_it_all().await;
}

#[tokio::test]
async fn a_step_that_reaches_a_limit_is_told_which_and_harms_no_later_step() {
    let (scene, limits) =
        (Scene::start().await, Limits { time: Duration::from_secs(60), memory: ByteSize::mib(200) });
    let brief = Limits { time: Duration::from_secs(1), ..limits };
    let cases = [
        ("trap '' INT; while :; do :; done", brief, Ending::TimeLimit),
        (
            "bomb() { bomb | bomb & }; (bomb) 2>/dev/null; while :; do :; done",
            Limits { memory: ByteSize::gib(2), ..brief },
            Ending::TimeLimit,
        ),
        ("yes & wait", limits, Ending::OutputLimit),
        ("tail /dev/zero", limits, Ending::MemoryLimit),
        ("cat /dev/zero >/tmp/filler", limits, Ending::MemoryLimit),
        ("for n in $(seq 1000); do (sleep 0 &); done; exit 4", limits, Ending::Exited { status: 4 }),
        ("truncate -s 5G /out/kept", limits, Ending::Exited { status: 128 + 25 }),
        ("mkdir -p /tmp/shut/in; chmod 0 /tmp/shut; exit 3", limits, Ending::Exited { status: 3 }),
    ];
    for (script, limits, ending) in cases {
        let step = scene.rocq.sandbox.step(Company::SubmittedCode, [Command::script(script)]);
        assert_eq!(scene.rocq.sandbox.run_within(limits, &step).await.0, ending, "{script}");
        scene.assert_no_trace_of(script).await;
    }
    scene.rocq.sandbox.close().await;
}

#[tokio::test]
async fn only_steps_of_one_company_share_a_container_and_one_that_has_died_is_replaced() {
    let sandbox = BareSandbox::start(IMAGE, ByteSize::gib(1)).await;
    let place_of = async |company| {
        sandbox
            .run(
                &sandbox
                    .step(company, [Command::script("grep ' /in ' /proc/self/mountinfo | cut -d ' ' -f 4")]),
            )
            .await
            .1
    };
    let companies = [Company::SubmittedCode, Company::CatalogCode, Company::OwnProgram, Company::Alone];
    let mut places = Vec::new();
    for company in companies.repeat(2) {
        let place = place_of(company).await;
        places.push((places.iter().position(|(_, other)| *other == place), place));
    }
    let seen_before = Vec::from_iter(places.iter().map(|(before, _)| *before));
    assert_eq!(seen_before, [None, None, None, None, Some(0), Some(1), Some(2), None]);

    sandbox.containers().iter().for_each(|container| drop(output_of("docker", &["kill", container])));
    for (company, (_, dead)) in companies.into_iter().zip(&places) {
        assert_ne!(place_of(company).await, *dead);
    }
    sandbox.close().await;
}
