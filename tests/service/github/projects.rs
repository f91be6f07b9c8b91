//! Pull requests that fill in the files of an ordinary project.

use super::{Scene, assert_run};
use crate::support::Tree;

const BASE: &str = "Definition one := 1.\nTheorem first : one = 1.\nAdmitted.\nTheorem second : one = 2.\nAdmitted.\n\
    Definition guess : nat. Admitted.\nParameter drawn : nat.\nTheorem lucky : guess = drawn.\nAdmitted.\n";
const USER: &str = "Require Import Base.\nTheorem third : S O = 2.\nAdmitted.\n";

#[tokio::test]
async fn filling_in_passes_and_any_other_change_does_not() {
    let catalog = Tree::default().with("Base.v", BASE).with("User.v", USER);
    let scene = Scene::start(&catalog, true, &["--sync-interval", "1h"]).await;
    let solved = BASE.replacen("Admitted.", "Proof. reflexivity. Qed.", 1);
    let run_of = async |number, base: &str| {
        scene.run(&scene.propose(number, &Tree::default().with("Base.v", base)).await, 1).await
    };

    assert_run(&run_of(1, &solved).await, "success", &["top/Base/first"]);
    assert_run(&run_of(2, &solved.replace("reflexivity", "exact I")).await, "failure", &["compile_error"]);
    assert_run(&run_of(3, &solved.replace("one = 2", "one = 1")).await, "action_required", &["Base.v"]);
    // What is added after the last theorem changes nothing in this file, but makes `third` true.
    let shadowing = run_of(4, &format!("{solved}Lemma O : nat. Proof. exact 1. Defined.\n")).await;
    assert_run(&shadowing, "failure", &["wrong_statement"]);
    let in_hindsight = solved.replace(
        "Definition guess : nat. Admitted.\nParameter drawn : nat.",
        "Parameter drawn : nat. Definition guess := drawn.",
    );
    assert_run(&run_of(5, &in_hindsight).await, "failure", &["may not rest on"]);
}
