//! The checker image, and other people's.

use serde_json::Value;

use crate::support::{Dev, IMAGE, Image, Tree, output_of, proofhouse, repository, run, text};
use crate::{POWER, assert_accepted, power_of_two, verdicts};

const PROOFHOUSE: &str = env!("CARGO_BIN_EXE_proofhouse");

fn inspect(image: &Image) -> Value {
    serde_json::from_str(&output_of(PROOFHOUSE, &["image", "inspect", "--json", "--image", &image.0]))
        .unwrap()
}

#[test]
fn the_screen_builds_without_warnings_and_refuses_nothing_in_the_images_libraries() {
    let mount = format!("--volume={}:/screen:ro", repository("screen").display());
    let script = "sh /screen/build.sh /tmp/screen; cd $(rocq compile -where); find . -name '*.vo' >/tmp/files
        xargs /tmp/screen </tmp/files; cut -d / -f 2,3 /tmp/files | grep -v ^theories | sort -u; wc -l </tmp/files";
    let output = output_of(
        "docker",
        &["run", "--rm", "--network=none", "--ulimit=stack=1073741824", &mount, IMAGE, "sh", "-ec", script],
    );
    let (libraries, files) = output.trim().rsplit_once('\n').unwrap();
    assert_eq!(libraries, "user-contrib/Flocq\nuser-contrib/Ltac2\nuser-contrib/Stdlib\nuser-contrib/stdpp");
    assert!(files.parse::<u32>().unwrap() > 700);
}

#[tokio::test]
async fn an_image_without_the_screen_gets_one_built_and_a_new_basis() {
    let dev = Dev::start(&[]).await;
    let first = dev.check(&power_of_two("")).await;
    let image = Image::derived("unbuilt", "rm -r /opt/proofhouse");
    let dev = Dev::in_folder(dev.stop(), &repository("controls/catalog"), &["--image", &image.0]).await;
    assert_eq!(
        verdicts(&dev.check(&Tree::control("kernel/fix-body-that-is-not-a-function")).await),
        ["rejected kernel_bug"]
    );
    let second = dev.check(&power_of_two("")).await;
    assert_accepted(&second);
    assert_ne!(second["results"][0]["basis"], first["results"][0]["basis"]);
    assert_eq!(dev.status_of(POWER).await, "proved");
}

#[tokio::test]
async fn an_image_that_cannot_build_the_screen_needs_permission_and_says_so() {
    let image = Image::derived(
        "unscreened",
        "rm -r /opt/proofhouse $(ocamlfind query rocq-runtime.kernel)/constr.cmi",
    );
    let (catalog, data) = (repository("controls/catalog"), tempfile::TempDir::new().unwrap());
    let refusal =
        proofhouse(&["dev", "--catalog", text(&catalog), "--data", text(data.path()), "--image", &image.0])
            .output()
            .unwrap();
    let message = String::from_utf8(refusal.stderr).unwrap();
    assert!(
        !refusal.status.success() && message.contains("--allow-unscreened") && message.contains("Constr"),
        "{message}"
    );

    let dev = Dev::start(&["--image", &image.0, "--allow-unscreened"]).await;
    let submission = dev.check(&power_of_two("")).await;
    assert_accepted(&submission);
    assert_eq!(submission["results"][0]["screened"], false);
    let apply = format!("/api/v1/previews/{}/apply", image.0);
    dev.post(&apply).await.assert_problem(409, "allow_unscreened");
    dev.post(&format!("{apply}?allow_unscreened=true")).await.json();
    let (status, output) =
        run(&mut proofhouse(&["image", "activate", "--image", &image.0, "--data", text(dev.data.path())]));
    assert!(status == 2 && output.contains("--allow-unscreened"), "{output}");
    assert!(inspect(&image)["open_bugs"].as_array().unwrap().iter().any(|bug| bug["issue"] == 21839));
}

#[test]
fn inspect_lists_the_open_bugs_or_says_that_the_version_is_unknown() {
    let report = output_of(PROOFHOUSE, &["image", "inspect"]);
    assert!(report.contains("9.2.0") && report.contains("16891") && !report.contains("21839"), "{report}");
    let newer = r#"printf '#!/bin/sh\n[ "$1" = -print-version ] && echo 99.1 || exec /usr/bin/rocq "$@"\n' >/usr/local/bin/rocq; chmod +x /usr/local/bin/rocq"#;
    let image = Image::derived("newer", newer);
    assert!(
        output_of(PROOFHOUSE, &["image", "inspect", "--image", &image.0]).contains("Rocq 99.1.0 is unknown")
    );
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
