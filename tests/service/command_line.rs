//! `check`, `token`, and what is said when something is missing.

use std::process::Command;

use serde_json::Value;

use crate::support::{Cache, Dev, Tree, database_for, output_of, proofhouse, repository, run, text};
use crate::{power_of_two, verdicts};

fn check(path: &std::path::Path) -> Command {
    proofhouse(&["check", "--catalog", text(&repository("examples/catalog")), text(path)])
}

#[test]
fn check_judges_the_examples_and_leaves_nothing_behind() {
    let temporary = tempfile::TempDir::new().unwrap();
    let mut good = Tree::read(&repository("examples/submissions/honest"));
    for other in ["bound", "refutation"] {
        good.0.extend(Tree::read(&repository("examples/submissions").join(other)).0);
    }
    let (status, output) = run(check(good.folder().path()).arg("--json").env("TMPDIR", temporary.path()));
    assert_eq!(
        (status, verdicts(&serde_json::from_str(&output).expect(&output))),
        (0, vec!["accepted".into(); 4])
    );
    assert!(temporary.path().read_dir().unwrap().next().is_none());

    let (status, output) = run(&mut check(&repository("examples/submissions/broken")));
    assert!(
        status == 1 && output.contains("proofs/bytes/run-length/never_longer/Proof.v:6:8: In environment"),
        "{output}"
    );
    let (status, output) =
        run(&mut check(&repository("examples/submissions/cheating/proofs/bytes/run-length/always_shorter")));
    assert!(
        status == 1 && output.contains("forbidden_axiom") && output.contains("proof_admitted"),
        "{output}"
    );
}

#[test]
fn a_second_check_redoes_nothing_unless_it_is_told_to_or_its_cache_is_broken_or_old() {
    let (cache, course) = (tempfile::TempDir::new().unwrap(), repository("examples/course"));
    let files_compiled = |flags: &[&str]| {
        let mut check = proofhouse(&["check", "--catalog", "exercises", "answer/Twice.v"]);
        check.current_dir(&course);
        check.arg("--json").args(flags).env_remove("PROOFHOUSE_NO_CACHE").env("XDG_CACHE_HOME", cache.path());
        let (status, output) = run(&mut check);
        assert_eq!(status, 0, "{output}");
        serde_json::from_str::<Value>(&output).unwrap()["timings"][0]["files_compiled"].as_u64().unwrap()
    };
    assert_eq!([files_compiled(&[]), files_compiled(&[]), files_compiled(&["--no-cache"])], [1, 0, 1]);
    let folder = cache.path().join("proofhouse/checks").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(folder.join("postgres/global/pg_control"), "broken").unwrap();
    assert_eq!([files_compiled(&[]), files_compiled(&[]), files_compiled(&[])], [1, 1, 0]);
    output_of("touch", &["--date=8 days ago", text(&folder.join("begun"))]);
    assert_eq!(files_compiled(&[]), 1);
}

#[test]
fn what_a_build_has_left_and_what_git_ignores_stays_out() {
    const FOLDER: &str = "proofs/bytes/run-length/round_trip";
    let left = [
        "Proof.vo",
        "Proof.vok",
        "Proof.vos",
        "Proof.glob",
        ".Proof.aux",
        ".lia.cache",
        "Makefile.conf",
        "_build/default/A.v",
    ];
    let built = left
        .iter()
        .fold(crate::example("honest"), |tree, file| tree.with(&format!("{FOLDER}/{file}"), "Not Rocq."));
    let folder =
        built.with(".gitignore", "Scratch*.v\n").with(&format!("{FOLDER}/Scratch1.v"), "Not Rocq.").folder();
    output_of("git", &["init", "--quiet", text(folder.path())]);
    let (status, output) = run(&mut check(folder.path()));
    assert_eq!(status, 0, "{output}");
}

#[test]
fn what_is_missing_is_named_in_one_line() {
    let (honest, nowhere) = (repository("examples/submissions/honest"), tempfile::TempDir::new().unwrap());
    let no_socket = format!("unix://{}/docker.sock", nowhere.path().display());
    let no_database = format!("postgres://localhost/none?host={}", nowhere.path().display());
    let settings = tempfile::TempDir::new().unwrap();
    let context = ["context", "create", "other", "--docker", &format!("host={no_socket}")];
    output_of("docker", &[&["--config", text(settings.path())], &context[..]].concat());
    let in_that_context = [("DOCKER_CONFIG", text(settings.path())), ("DOCKER_CONTEXT", "other")];
    let cases = [
        (run(check(&honest).env_remove("DOCKER_HOST").envs(in_that_context)), "cannot reach Docker"),
        (run(check(&honest).env("DOCKER_HOST", no_socket)), "cannot reach Docker: install and start it"),
        (
            run(check(&honest).env("PROOFHOUSE_IMAGE", "proofhouse-test-absent:1")),
            "run `proofhouse image build`",
        ),
        (run(check(&honest).args(["--postgres-bin", text(nowhere.path())])), "apt-get install postgresql"),
        (run(&mut check(nowhere.path())), "there is no proof under"),
        (
            run(&mut proofhouse(&["check", "--catalog", text(nowhere.path()), text(&honest)])),
            "is not a catalog: release.yaml",
        ),
        (run(&mut proofhouse(&["token", "list", "--data", text(nowhere.path())])), "start `proofhouse dev"),
        (
            run(&mut proofhouse(&["token", "list", "--database-url", &no_database])),
            "cannot connect to Postgres",
        ),
    ];
    for ((status, output), advice) in cases {
        assert!(status == 2 && output.lines().count() == 1 && output.contains(advice), "{output}");
    }
}

#[tokio::test]
async fn tokens_are_listed_without_their_secrets_and_can_be_revoked() {
    let dev = Dev::start(&[]).await;
    let token = |arguments: &[&str]| {
        output_of(
            env!("CARGO_BIN_EXE_proofhouse"),
            &[&["token"], arguments, &["--data", text(dev.data.path())]].concat(),
        )
    };
    let (first, second) = (dev.contributor("prover"), dev.contributor("prover"));
    let submission = first.enqueue(&power_of_two("")).await;
    assert_eq!(second.get(&submission).await.json()["account"], "prover");

    let listed: Value = serde_json::from_str(&token(&["list", "--json"])).unwrap();
    assert!(
        !token(&["list"]).contains("ph_")
            && listed[1]["account"] == "prover"
            && listed[1].get("hash").is_none()
    );
    token(&["revoke", &listed[1]["id"].to_string()]);
    first.get(&submission).await.assert_problem(401, "revoked");
    assert_eq!(second.get(&submission).await.status, 200);
    token(&["revoke", "--name", "prover"]);
    second.get(&submission).await.assert_problem(401, "revoked");
}

#[tokio::test]
async fn tls_to_postgres_is_built_in() {
    let data = tempfile::TempDir::new().unwrap();
    let url = database_for(data.path(), Cache::Empty).await.replace("sslmode=disable", "sslmode=require");
    let (status, output) = run(&mut proofhouse(&["token", "list", "--database-url", &url]));
    assert!(status == 2 && output.contains("server does not support TLS"), "{output}");
}
