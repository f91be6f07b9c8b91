//! A warm compile means what a cold one does.

use std::process::Command;

use bytesize::ByteSize;
use proofhouse_core::step::{Ending, StepSpec};

use crate::support::warm_rocq::{NO_FORK, WarmRocq, cold, only_warm};
use crate::support::{COQ_IMAGE, Dev, IMAGE, containers, eventually, in_an_image, repository, run};
use crate::{assert_accepted, power_of_two};

/// On Rocq 9 it comes with a warning, whose place must be right too.
const HEADER: &str = "From Coq Require Import List\n  Lia. Require Extraction.";

/// What follows the header in files that a fork compiles.
const FORKED: [&str; 14] = [
    "",
    "\nLemma le_sum a b : a <= a + b. Proof. lia. Qed. Print Assumptions le_sum.",
    " Check unknown.",
    "\n\n(* é *) Goal False. exact I. Qed.",
    "\nLemma open : True.",
    "\nSection Open.",
    "\n(* never closed",
    "\nDefinition a := 0. Check Own.Folder.File.a. Check File.a. Locate a. About a. Locate Module File. Print Libraries.",
    "\nUniverse u. Definition big := Type. Polymorphic Definition id (A : Type) (a : A) := a. Set Printing Universes. Print big.",
    "\nModule Type S. Parameter t : Type. End S. Module F (M : S). Definition u := M.t. End F. Module A. Definition t := nat. End A. Module B := F A.",
    "\nFrom Coq Require Import ZArith. Goal (2 ^ 64 > 0)%Z. vm_compute. reflexivity. Qed. Ltac own := idtac. Print Ltac own.",
    "\nDefinition twice (l : list nat) := l ++ l. Recursive Extraction twice. Extraction \"twice\" twice.",
    "\nFrom Coq Require Import Program. Program Definition one : {n | n > 0} := 1. Program Definition none : {n | n < 0} := 0.",
    "\nGoal True. Fail Timeout 1 (do 100000 do 100000 idtac). abstract exact I. Qed.",
];

/// Only a fork adds those to its log.
fn before_the_goals((ending, log): (Ending, String)) -> (Ending, String) {
    let goals = log.split_inclusive('\n').rev().take_while(|line| line.starts_with("| "));
    (ending, log[..log.len() - goals.map(str::len).sum::<usize>()].into())
}

async fn compiles_as_rocq_does(image: &str) {
    let rocq = WarmRocq::start(image, ByteSize::gib(2)).await;
    let mut files = Vec::from_iter(FORKED.map(|rest| ("Own.Folder.File", format!("{HEADER}{rest}"), true)));
    files.extend([
        ("Top", "Definition no_header := 0. Check Top.no_header.".into(), true),
        ("Own.List", format!("\u{feff}(* Require Bool. *)\r\n\r\n  {HEADER}\r\nCheck unknown.\r\n"), true),
        ("Own.Back", format!("{HEADER} Definition a := 0. Reset Initial. Check rev."), false),
        ("Own.Undo", format!("{HEADER} Goal True. idtac. Undo. exact I. Qed."), false),
        ("Own.Missing", format!("{HEADER} Require Missing."), false),
        ("Coq.Lists.List", format!("{HEADER} Check rev."), false),
    ]);
    for (module, text, is_forked) in files {
        let step = rocq.step(module, &text).await;
        let (plain, forked) = (
            rocq.sandbox.run(&cold(step.clone())).await,
            before_the_goals(rocq.sandbox.run(&only_warm(step.clone())).await),
        );
        if is_forked {
            assert_eq!(forked, plain, "{text}");
        } else {
            assert_eq!(forked.0, Ending::Exited { status: NO_FORK }, "{text}");
            assert_eq!(rocq.sandbox.run(&step).await, plain, "{text}");
        }
    }

    let beside = |mut step: StepSpec, name: &str, text: &str| {
        step.texts.insert(name.into(), text.into());
        step
    };
    let declined = [
        beside(
            rocq.step_with(&["-R", "/in/Own", "Own"], "Own.File", "Require Extraction.").await,
            "Own/Extraction.vo",
            "",
        ),
        beside(
            rocq.step("Own.File", "Definition a := 0. Load \"/in/Going\".").await,
            "Going.v",
            "Reset Initial.",
        ),
        rocq.step_with(&["-w", "no-such-warning"], "Own.File", "").await,
    ];
    for step in declined {
        let plain = rocq.sandbox.run(&cold(step.clone())).await;
        let forked = before_the_goals(rocq.sandbox.run(&only_warm(step.clone())).await);
        assert!(forked == plain || forked.0 == Ending::Exited { status: NO_FORK }, "{forked:?} {plain:?}");
    }
    rocq.sandbox.close().await;
}

#[tokio::test]
async fn a_proof_is_compiled_again_if_its_warm_process_is_killed_under_it() {
    let dev = Dev::start(&[]).await;
    let submission = dev.enqueue(&power_of_two("Goal True. do 9000 (do 1000 idtac). exact I. Qed.")).await;
    let kill = "test $(grep -l '^warm$' /proc/[0-9]*/comm | wc -l) = 2 && kill -9 $(grep -l '^[0-9]* (warm) . 1 ' /proc/[0-9]*/stat | cut -d / -f 3)";
    let is_killed_in =
        |container: &String| run(Command::new("docker").args(["exec", container, "sh", "-c", kill])).0 == 0;
    eventually("a fork runs", async || containers(dev.data.path()).into_iter().find(is_killed_in)).await;
    assert_accepted(&dev.finished(&submission).await);
}

#[tokio::test]
async fn a_fork_writes_and_prints_the_bytes_that_rocq_does_or_leaves_the_file_to_it() {
    compiles_as_rocq_does(IMAGE).await;
}

#[tokio::test]
async fn a_fork_writes_and_prints_the_bytes_that_coq_does_or_leaves_the_file_to_it() {
    compiles_as_rocq_does(COQ_IMAGE).await;
}

#[test]
fn the_warm_compiler_builds_without_warnings() {
    for image in [IMAGE, COQ_IMAGE] {
        let built = in_an_image(
            image,
            &repository("engines/rocq/warm"),
            "STRICT=1 sh build.sh /tmp/warm; ls /tmp/warm",
        );
        assert_eq!(built, "/tmp/warm\n");
    }
}

#[tokio::test]
async fn warm_processes_are_kept_by_recent_use_within_their_memory() {
    let roomy = WarmRocq::start(IMAGE, ByteSize::gib(1)).await;
    roomy.sandbox.run(&roomy.step("File", "").await).await;
    let (_, kibibytes) =
        roomy.sandbox.script("sed -sn '/^Name:.warm/,$s/RssAnon:\\(.*\\)kB/\\1/p' /proc/[0-9]*/status").await;
    let two_and_a_half = ByteSize::kib(kibibytes.trim().parse::<u64>().unwrap() * 5 / 2);
    let rocq = WarmRocq::start(IMAGE, two_and_a_half).await;
    let mut keys = Vec::new();
    for library in ["Nat", "Peano", "Nat", "Logic"] {
        let step = only_warm(rocq.step("File", &format!("Require Corelib.Init.{library}.")).await);
        assert!(matches!(rocq.sandbox.run(&step).await.0, Ending::Succeeded { .. }));
        keys.push(step.warm().unwrap().0);
    }
    assert_eq!(rocq.sandbox.sandbox.warm_keys(), [keys[3], keys[0]]);
    let count = rocq.sandbox.script("cat /proc/[0-9]*/comm | grep -c warm").await;
    assert_eq!(count.1, "2\n");
    rocq.sandbox.close().await;
}
