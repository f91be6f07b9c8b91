//! The checker image, and other people's.

use serde_json::Value;

use crate::support::{
    COQ_IMAGE, Cache, Dev, IMAGE, Image, Tree, database_for, in_an_image, output_of, proofhouse, repository,
    run, text,
};
use crate::{POWER, assert_accepted, controls_catalog, power_of_two, verdicts};

const PROOFHOUSE: &str = env!("CARGO_BIN_EXE_proofhouse");

fn inspect(image: &str) -> Value {
    serde_json::from_str(&output_of(PROOFHOUSE, &["image", "inspect", "--json", "--image", image])).unwrap()
}

#[tokio::test]
async fn an_image_that_is_not_ours_gets_an_exporter_and_the_exports_that_are_needed() {
    let data = tempfile::TempDir::new().unwrap();
    database_for(data.path(), Cache::Empty).await;
    let dev = Dev::in_folder(data, &repository("tests/controls/catalog"), &[]).await;
    let first = dev.check(&power_of_two("")).await;
    let image = Image::derived("unbuilt", "rm -r /opt/proofhouse");
    let dev = Dev::in_folder(dev.stop(), &repository("tests/controls/catalog"), &["--image", &image.0]).await;
    assert_eq!(
        verdicts(&dev.check(&Tree::control("kernel/fix-body-that-is-not-a-function")).await),
        ["rejected kernel_bug"]
    );
    let through_a_library =
        power_of_two("Require Controls.Proofs.numbers.facts.lib.A. Definition again := A.used.").with(
            "proofs/numbers/facts/lib/A.v",
            "From Stdlib Require List. Definition used := List.rev_involutive.",
        );
    let second = dev.check(&through_a_library).await;
    assert_accepted(&second);
    assert_ne!(second["results"][0]["basis"], first["results"][0]["basis"]);
    assert_eq!(dev.status_of(POWER).await, "proved");

    assert_accepted(&dev.contributor("other").check(&through_a_library).await);
    let exported =
        "SELECT subject FROM steps WHERE kind = 'statements' AND subject NOT LIKE '%/%' ORDER BY subject";
    let exported: Vec<String> = sqlx::query_scalar(exported).fetch_all(&dev.database().await).await.unwrap();
    assert_eq!(
        exported,
        [
            "Corelib.Init.Prelude",
            "Stdlib.Lists.List",
            "Stdlib.QArith.QArith",
            "Stdlib.ZArith.BinInt",
            "Stdlib.ZArith.ZArith"
        ]
    );
}

#[tokio::test]
async fn an_image_that_cannot_build_the_exporter_can_confirm_proofs_but_accepts_none() {
    let image = Image::derived(
        "unscreened",
        "rm -r /opt/proofhouse $(ocamlfind query rocq-runtime.kernel)/constr.cmi $(rocq compile -where)/user-contrib/Flocq",
    );
    let (catalog, data) = (repository("tests/controls/catalog"), tempfile::TempDir::new().unwrap());
    let (status, message) = run(&mut proofhouse(&[
        "dev",
        "--catalog",
        text(&catalog),
        "--data",
        text(data.path()),
        "--image",
        &image.0,
    ]));
    assert!(status == 2 && message.contains("--allow-unscreened") && message.contains("Constr"), "{message}");
    assert_eq!(inspect(&image.0)["screened"], false);

    let dev = Dev::start(&["--image", &image.0, "--allow-unscreened"]).await;
    let submission = dev.check(&power_of_two("")).await;
    assert!(
        verdicts(&submission) == ["error"] && submission.to_string().contains("no exporter"),
        "{submission}"
    );
    let apply = format!("/api/v1/previews/{}/apply", image.0);
    dev.post(&apply).await.assert_problem(409, "allow_unscreened");
    dev.post(&format!("{apply}?allow_unscreened=true")).await.json();
    let (status, output) =
        run(&mut proofhouse(&["image", "activate", "--image", &image.0, "--data", text(dev.data.path())]));
    assert!(status == 2 && output.contains("--allow-unscreened"), "{output}");

    let dev = Dev::in_folder(dev.stop(), &catalog, &["--confirm-image", &image.0]).await;
    assert_accepted(&dev.check(&power_of_two("")).await);
    assert_eq!(
        verdicts(&dev.check(&power_of_two("From Flocq Require Version.")).await),
        ["rejected compile_error"]
    );
    let exploit = Tree::control("kernel/fix-body-that-is-not-a-function");
    assert_eq!(verdicts(&dev.check(&exploit).await), ["rejected kernel_bug"]);
}

#[tokio::test]
async fn a_harness_that_names_an_image_is_judged_in_it_and_the_others_are_not() {
    const HARNESS: &str = "projects/lists/reverse/harness.yaml";
    let (image, catalog) = (Image::derived("second", "touch /new"), controls_catalog().folder());
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let ask_for = async |name: &str| {
        controls_catalog().appending(HARNESS, &format!("checker_image: {name}\n")).write_into(catalog.path());
        dev.sync().await;
    };
    let image_of = async |submission: &Value| {
        assert_accepted(submission);
        let statement = submission["results"][0]["statement"].as_str().unwrap();
        dev.get(&format!("/api/v1/statements/{statement}/receipt")).await.json()["checker"]["image"].clone()
    };
    let (usual, induction) = (dev.check(&power_of_two("")).await, Tree::control("cases/plain-induction"));

    ask_for("proofhouse-test-absent:1").await;
    let lacking = dev.check(&induction).await;
    assert!(verdicts(&lacking) == ["error"] && lacking.to_string().contains("test-absent:1"), "{lacking}");

    ask_for(&image.0).await;
    assert_eq!(image_of(&dev.check(&induction).await).await, inspect(&image.0)["identity"]);
    assert_eq!(image_of(&usual).await, inspect(IMAGE)["identity"]);
    assert_eq!(dev.status_of(POWER).await, "proved");
}

#[tokio::test]
async fn a_limit_or_a_fault_in_the_exporter_is_no_rejection() {
    let troubled = r#"cd /opt/proofhouse/bin && mv exporter real
        printf '#!/bin/sh\ncase $* in *Slow.vo*) exec sleep 600 ;; *Faulty.vo*) exit 2 ;; esac\nexec %s "$@"\n' $PWD/real >exporter
        chmod 755 exporter"#;
    let image = Image::derived("troubled", troubled);
    let dev = Dev::start(&["--image", &image.0, "--step-timeout", "10s"]).await;
    for (file, how) in [("Slow.v", "reached the time limit"), ("Faulty.v", "failed with status")] {
        let path = format!("proofs/numbers/facts/lib/{file}");
        let submission = dev.check(&power_of_two("").with(&path, "")).await;
        let says_so = submission.to_string().contains(&format!("exporting {path} {how}"));
        assert!(verdicts(&submission) == ["error"] && says_so, "{submission}");
    }
}

#[test]
fn the_images_exports_are_used_only_while_its_libraries_are_the_same() {
    let ours = inspect(IMAGE);
    assert!(ours["rocq_version"] == "9.2.0" && ours["screened"] == true, "{ours}");
    assert_eq!(
        ours["libraries_exported"], true,
        "the image is from other sources; `make test` builds it anew"
    );
    let changed = Image::derived("changed", "touch $(rocq compile -where)/user-contrib/Flocq/Version.vo");
    let report = output_of(PROOFHOUSE, &["image", "inspect", "--image", &changed.0]);
    assert!(report.contains("exporter:  available\nlibraries: not exported"), "{report}");
}

#[test]
fn the_image_of_coq_needs_no_rocq_command_and_has_the_exporter_and_its_exports() {
    let folder = Tree::default().folder();
    assert_eq!(in_an_image(COQ_IMAGE, folder.path(), "command -v rocq || echo none"), "none\n");
    let ours = inspect(COQ_IMAGE);
    assert!(ours["rocq_version"] == "8.20.1" && ours["screened"] == true, "{ours}");
    assert_eq!(
        ours["libraries_exported"], true,
        "the image is from other sources; `make test` builds it anew"
    );
}

#[test]
fn each_suite_has_an_image_of_its_own() {
    for (flags, image) in [(&["--suite", "trixie"][..], COQ_IMAGE), (&[], IMAGE)] {
        let output = output_of(PROOFHOUSE, &[&["image", "build", "--if-missing"], flags].concat());
        assert!(output.starts_with(&format!("{image} has the identity")), "{output}");
    }
}

#[test]
fn only_the_name_of_a_package_reaches_the_recipe() {
    for package in ["./local.deb", "?priority(optional)", "a b"] {
        let (status, output) =
            run(&mut proofhouse(&["image", "build", "--if-missing", "--package", package]));
        assert!(status == 2 && output.contains("not the name of a Debian package"), "{output}");
    }
}

#[test]
fn the_recipe_fails_on_another_version_of_rocq() {
    let finish = std::fs::read_to_string(repository("deploy/checker/finish.sh")).unwrap();
    let output = std::process::Command::new("docker")
        .args(["run", "--rm", "--network=none", IMAGE, "sh", "-c", &finish, "finish", "9.1"])
        .output()
        .unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("is to have Rocq 9.1")
    );
}

#[test]
fn an_image_keeps_its_identity_through_export_and_import() {
    let image = Image::named("carried");
    let folder = Tree::default().with("root.tar", Tree::default().with("file", &image.0).tar()).folder();
    output_of("docker", &["import", text(&folder.path().join("root.tar")), &image.0]);
    let identity = || output_of(PROOFHOUSE, &["image", "build", "--if-missing", "--image", &image.0]);
    let (before, file) = (identity(), folder.path().join("image.tar"));
    output_of(PROOFHOUSE, &["image", "export", text(&file), "--image", &image.0]);
    output_of("docker", &["rmi", &image.0]);
    output_of(PROOFHOUSE, &["image", "import", text(&file)]);
    output_of("docker", &["image", "inspect", &image.0]);
    assert_eq!(identity(), before);
}

#[test]
fn the_image_comes_from_the_snapshot_once_debian_has_another_rocq() {
    // Stands for a Debian whose suite has moved on, which cannot be had here.
    let script = "#!/bin/sh\ncase $* in *coq=9.2*snapshot.debian.org/archive/debian/20*) tar -c -C \"$(dirname \"$0\")\" . ;; *) exit 25 ;; esac";
    let (tools, image) = (Tree::default().with("mmdebstrap", script).folder(), Image::named("snapshot"));
    output_of("chmod", &["+x", text(&tools.path().join("mmdebstrap"))]);
    let path = format!("{}:{}", tools.path().display(), std::env::var("PATH").unwrap());
    let build = |flags: &[&str]| {
        run(proofhouse(&["image", "build", "--image", &image.0]).args(flags).env("PATH", &path))
    };
    assert_eq!(build(&["--mirror", "http://127.0.0.1:9/debian"]).0, 2);
    let (status, output) = build(&[]);
    assert!(status == 0 && output.contains("so the image is built from http://snapshot"), "{output}");
}
