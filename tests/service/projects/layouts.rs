//! Projects and solutions as people lay them out.

use serde_json::{Value, json};

use super::{check, check_command};
use crate::support::{COQ_IMAGE, Tree, proofhouse, repository, run, text};
use crate::{assert_accepted, verdicts};

const OPEN: &str = "Theorem easy : 1 = 1.\nAdmitted.\n";
const SOLVED: &str = "Theorem easy : 1 = 1.\nProof. reflexivity. Qed.\n";

fn file(path: &str, text: &str) -> Tree {
    Tree::default().with(path, text)
}

fn message(report: &Value, index: usize) -> &str {
    report["results"][index]["diagnostics"][0]["message"].as_str().unwrap()
}

#[test]
fn the_first_example_is_accepted() {
    let mut command = proofhouse(&["check", "--catalog", "exercises", "answer/Twice.v"]);
    assert_eq!(
        run(command.current_dir(repository("examples/course"))),
        (0, "top/Twice/twice_next: accepted\n".into())
    );
}

#[test]
fn listing_needs_no_docker() {
    let catalog = file("a/B.v", "Module M. Section S. Lemma Prime' : True. Admitted. End S. End M.\r\n")
        .with("Stops.v", "\u{feff}(* Lemma hidden : False. Admitted. *) Goal True. Proof. exact I. Qed.\nTheorem t : True.\nProof.\n")
        .with("Hole.v", "Definition d : nat. Admitted.")
        .with("skipped/C.v", OPEN)
        .with("_build/default/D.v", OPEN)
        .with("proofhouse.toml", "exclude = ['skipped']")
        .folder();
    let mut command = proofhouse(&["statements", "--catalog", text(catalog.path())]);
    let (status, listed) = run(command.env("DOCKER_HOST", "unix://./none"));
    let mut lines = Vec::from_iter(listed.lines());
    lines.sort();
    assert_eq!(
        (status, lines),
        (
            0,
            vec!["a/B/M.Prime'\ttheorem\topen", "top/Hole/d\tdefinition\topen", "top/Stops/t\ttheorem\topen"]
        )
    );
}

#[tokio::test]
async fn each_way_of_naming_modules_is_followed() {
    let layouts = [
        ("bare", "", "", "Require Import Base."),
        ("flat", "_CoqProject", "-R . Flat\r\n-arg \"-w -all\" # quiet\r\n", "Require Import Base."),
        ("named", "_RocqProject", "-Q . Named.Deep", "From Named Require Import Base."),
        ("built", "dune", "(rocq.theory (name Built))", "From Built Require Import Base."),
    ];
    for (folder, build_file, build_text, import) in layouts {
        let stated = |proof: &str| format!("{import}\nTheorem easy : one = 1.\n{proof}\n");
        let mut catalog = file(&format!("{folder}/Base.v"), "Definition one := 1.")
            .with(&format!("{folder}/Task.v"), stated("Admitted."));
        if !build_file.is_empty() {
            catalog = catalog.with(&format!("{folder}/{build_file}"), build_text);
        }
        let as_saved = format!("\u{feff}{}", stated("reflexivity. Qed.").replace('\n', "\r\n"));
        assert_accepted(
            &check(&catalog, &file("handed in/Task.v", &as_saved).with("handed in/._Task.v", "\0"), &[])
                .await,
        );
    }
}

#[tokio::test]
async fn a_broken_file_takes_only_its_dependants() {
    let sources =
        |theorem: &str| file("Apart.v", theorem).with("User.v", format!("Require Broken.\n{theorem}"));
    let report = check(&sources(OPEN).with("Broken.v", "\nCheck missing_name."), &sources(SOLVED), &[]).await;
    assert_eq!(verdicts(&report), ["accepted", "error"]);
    assert!(
        ["Broken.v", "line 2", "missing_name"].iter().all(|part| message(&report, 1).contains(part)),
        "{report:#}"
    );
}

#[tokio::test]
async fn the_settings_choose_the_image_and_the_axioms() {
    let stated = |proof| format!("Require Import Classical.\nTheorem em : forall P, P \\/ ~ P.\n{proof}\n");
    let library = "From Coquelicot Require Import Coquelicot.\n";
    let catalog = file("A.v", &stated("Admitted."))
        .with("B.v", format!("{library}{OPEN}"))
        .with("proofhouse.toml", format!("image = '{COQ_IMAGE}'\naxioms = []"));
    let report = check(
        &catalog,
        &file("A.v", &stated("exact classic. Qed.")).with("B.v", format!("{library}{SOLVED}")),
        &[],
    )
    .await;
    assert_eq!(verdicts(&report), ["rejected forbidden_axiom", "error"]);
    assert!(message(&report, 0).contains("Coq.Logic.Classical_Prop.classic"), "{report:#}");
    assert!(
        message(&report, 1).contains("image build --suite trixie --package libcoq-coquelicot"),
        "{report:#}"
    );
}

#[tokio::test]
async fn a_folder_of_solvers_gives_a_score_table() {
    let other = |text: &str| text.replace("easy", "other");
    let catalog = file("test/A.v", OPEN).with("valid/B.v", other(OPEN));
    let answers = file("ann/test/A.v", SOLVED)
        .with("ann/valid/B.v", other(SOLVED))
        .with("=bot/A.v", OPEN)
        .with("cy.v", other(SOLVED));
    // They lie in the catalog's own folder.
    let (catalog, scratch) =
        (catalog.and(answers.renamed(|path| format!("answers/{path}"))).folder(), Tree::default().folder());
    let scores = async |name: &str| {
        let (mut command, table) =
            (check_command(catalog.path(), &scratch.path().join(name)).await, catalog.path().join(name));
        let (status, output) = run(command.arg(catalog.path().join("answers")).arg("--scores").arg(&table));
        assert!(status == 1 && output.contains("[4/4] ") && output.contains("ann\t2\t2\n"), "{output}");
        std::fs::read_to_string(table).unwrap()
    };
    assert_eq!(
        scores("scores.csv").await,
        "solver,accepted,judged,test/A/easy,valid/B/other\n'=bot,0,1,rejected,\nann,2,2,accepted,accepted\ncy,1,1,,accepted\n"
    );
    let rows: Value = serde_json::from_str(&scores("scores.json").await).unwrap();
    let results = json!({ "test/A/easy": { "verdict": "rejected", "reason": "forbidden_axiom" } });
    assert_eq!(rows[0], json!({ "solver": "=bot", "accepted": 0, "judged": 1, "results": results }));
}
