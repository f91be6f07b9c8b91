//! A catalog in git, whose statements are built by its own rules from a pinned binary.

use proofhouse_catalog::upstream::Layout;
use proofhouse_core::Digest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::github::GitHub;
use crate::support::{Dev, Remote, Tree, eventually, proofhouse, run, text};
use crate::{POWER, assert_accepted, controls_catalog, power_of_two, verdicts};

const HALTS: &str = "tiny-lib/fuzz/plain_halts";
const STATEMENTS: &str = "projects/tiny-lib/fuzz/Statements.v";
const AXIOMS: &str = "toolchain/allowed-axioms.txt";
const BINARY: &[u8] = b"\x7fELF*";

/// Writes a Rocq file, and two files that Rocq looks for when it compiles that one.
const SNAPSHOT: &str = r#"od -An -v -tu1 "$1" >Plain.hex
echo "Definition bytes : list nat := ($(sed 's/[0-9][0-9]*/& ::/g' Plain.hex) nil)%list." >Bytes.v
echo "From $2 Extra Dependency \"Plain.hex\". Load Bytes." >Plain.v
"#;

fn pin(file: &str, bytes: &[u8]) -> String {
    format!("{{file: {file}, bytes: {}, sha256: {}}}", bytes.len(), Digest::of(bytes))
}

fn archive_of(members: Tree) -> Vec<u8> {
    zstd::encode_all(&members.with("LICENSES/tiny-lib/COPYING", "Free.").tar()[..], 0).unwrap()
}

struct Upstream {
    layout: Layout,
    namespace: &'static str,
    /// Has a folder for each release, with its archive.
    releases: TempDir,
}

impl Upstream {
    fn new(layout: Layout, namespace: &'static str) -> Self {
        Self { layout, namespace, releases: TempDir::new().unwrap() }
    }

    /// Publishes `archive`, and returns a catalog that pins it and `binary`.
    fn catalog_pinning(&self, binary: &[u8], archive: &[u8]) -> Tree {
        let (namespace, release) = (self.namespace, Digest::of(archive));
        Tree::default()
            .with(&format!("{release}/tiny-lib-bin.tar.zst"), archive)
            .write_into(self.releases.path());
        let asset = pin("tiny-lib-bin.tar.zst", archive).replace('{', &format!("{{release: '{release}', "));
        let named = if namespace == "OssFuzzTheorems" { "" } else { &format!("namespace: {namespace}\n") };
        Tree::default()
            .with("release.yaml", format!("schema: oss-fuzz-theorems/release/1\n{named}"))
            .with(AXIOMS, "Stdlib.Logic.Classical_Prop.classic\n")
            .with("dune-project", "(lang dune 3.23)\n(using rocq 0.13)\n; (\n(package (name core) (synopsis \"(\"))\n(package (name tiny))\n")
            .with("tools/snapshot.sh", SNAPSHOT)
            .with("theories/dune", format!("(rocq.theory (name {namespace}.Core) (package core) (theories Stdlib))"))
            .with("theories/Shapes.v", "Definition ends_with (byte : nat) (image : list nat) := exists a b c d, image = (a :: b :: c :: d :: byte :: nil)%list.\n")
            .with("theories/Driver.v", "Definition unused_by_statements := 0.\n")
            .with("projects/tiny-lib/project.yaml", format!("language: c\nstatus: available\nassets:\n  bin: {asset}\n"))
            .with(
                "projects/tiny-lib/fuzz/harness.yaml",
                format!("builds:\n  plain: {}\nstatements:\n  plain_halts: {{kind: halts, builds: [plain], reading: budget, exits: [0, 2], status: open}}\n", pin("fuzz.plain", binary)),
            )
            .with(
                "projects/tiny-lib/fuzz/dune",
                format!("(rocq.theory (name {namespace}.tiny_lib.fuzz) (package tiny) (theories Stdlib {namespace}.Core))\n(include_subdirs qualified)"),
            )
            .with(
                "projects/tiny-lib/fuzz/images/dune",
                format!("(rule (targets Plain.v Bytes.v Plain.hex) (deps (:elf %{{project_root}}/projects/tiny-lib/bin/fuzz/fuzz.plain))\n\
                 (action (run sh %{{dep:../../../../tools/snapshot.sh}} %{{elf}} {namespace}.tiny_lib.fuzz.images)))"),
            )
            .with(
                STATEMENTS,
                format!("From {namespace} Require Import Core.Shapes tiny_lib.fuzz.images.Plain.\nDefinition plain_halts : Prop := ends_with 42 bytes.\n"),
            )
    }

    fn catalog(&self, binary: &[u8]) -> Tree {
        self.catalog_pinning(binary, &archive_of(Tree::default().with("./fuzz/fuzz.plain", binary)))
    }

    fn folder(&self) -> String {
        self.layout.proofs(&"tiny-lib/fuzz".parse().unwrap())
    }

    fn proof(&self) -> Tree {
        let proof = format!(
            "From Stdlib Require Import Classical.\nFrom {} Require Core.Driver tiny_lib.fuzz.Statements.\n\
             Theorem plain_halts_holds : Statements.plain_halts.\nProof. apply NNPP. intros no. apply no. repeat eexists. Qed.\n",
            self.namespace
        );
        let files = Tree::default()
            .with("dune", "(include_subdirs no)")
            .with("plain_halts/Proof.v", proof)
            .with("plain_halts/proof.yaml", format!("proves: {HALTS}\n"));
        files.renamed(|path| format!("{}/{path}", self.folder()))
    }

    /// Serves the releases over HTTP, and returns what `--binaries` takes.
    async fn serve(&self) -> String {
        let (listener, folder) =
            (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), self.releases.path().to_owned());
        let url = format!("http://{}/{{release}}", listener.local_addr().unwrap());
        let file = move |uri: axum::http::Uri| async move {
            std::fs::read(folder.join(&uri.path()[1..])).map_err(|_| axum::http::StatusCode::NOT_FOUND)
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(file)).into_future());
        url
    }
}

/// Waits for the service to give up on the committed proof, and returns why.
async fn why_not_proved(dev: &Dev) -> String {
    let judged = async || {
        let state = dev.public().get("/api/v1/catalog").await.json();
        let cause = state["differences"][0]["cause"].as_str().unwrap_or_else(|| panic!("{state}"));
        (!cause.contains("not judged yet")).then(|| cause.to_owned())
    };
    eventually("the committed proof is judged", judged).await
}

async fn from_git_to_proved_and_back(upstream: Upstream) {
    let good = upstream.catalog(BINARY).and(upstream.proof());
    let remote = Remote::new(&good);
    let dev = Dev::with_catalog(
        &remote.url(),
        &["--catalog-branch", Remote::BRANCH, "--binaries", &upstream.serve().await],
    )
    .await;
    assert_accepted(&dev.send(reqwest::multipart::Form::new().text("statement", HALTS)).await.json());
    let row = format!("[{0}/](../{0}/) |\n", upstream.folder());
    assert!(dev.get("/index/PROOFS.md").await.text.ends_with(&row));

    let changes = [
        (upstream.catalog(b"\x7fELF+").and(upstream.proof()), "compile_error"),
        (good.clone().replacing(STATEMENTS, "42", "43"), "compile_error"),
        (good.clone().replacing(AXIOMS, "classic\n", "classik\n"), "forbidden_axiom"),
    ];
    for (changed, reason) in changes {
        assert_eq!(json!(remote.commit(&changed)), dev.sync().await["commit"]);
        assert!(dev.get("/index/PROOFS.md").await.text.ends_with("| - | - | none | - | - | - |\n"));
        let cause = why_not_proved(&dev).await;
        assert!(cause.contains(reason), "{cause}");
    }

    // None of these is part of the basis, so the first verdict counts again with no new check.
    let unrelated = good
        .appending("dune-project", "(package (name tiny-proofs))\n")
        .with("scripts/lint.py", "")
        .with("README.md", "");
    remote.commit(&unrelated);
    assert_eq!(dev.sync().await["differences"], json!([]));
    assert_eq!(dev.status_of(HALTS).await, "proved");
    remote.commit(&unrelated.appending("tools/snapshot.sh", "\n"));
    dev.sync().await;
    assert_eq!(dev.status_of(HALTS).await, "open");
    dev.wait_for_status(HALTS, "proved").await;

    remote.commit(&upstream.catalog(BINARY));
    dev.sync().await;
    assert_eq!(dev.status_of(HALTS).await, "open");
}

#[tokio::test]
async fn a_catalog_with_its_proofs_at_the_top_goes_from_git_to_proved() {
    from_git_to_proved_and_back(Upstream::new(Layout::TopLevel, "OssFuzzTheorems")).await;
}

#[tokio::test]
async fn a_catalog_with_its_proofs_in_the_harnesses_goes_from_git_to_proved() {
    from_git_to_proved_and_back(Upstream::new(Layout::InHarness, "OSSVerify")).await;
}

#[tokio::test]
async fn a_private_repositorys_release_is_fetched_with_its_credentials() {
    let (upstream, github) = (Upstream::new(Layout::TopLevel, "Private"), GitHub::start().await);
    let archive = archive_of(Tree::default().with("fuzz/fuzz.plain", BINARY));
    let remote = Remote::new(&upstream.catalog_pinning(BINARY, &archive));
    github.records().assets =
        vec![("other.tar.zst".into(), Vec::new()), ("tiny-lib-bin.tar.zst".into(), archive)];
    let flags = github.flags(true);
    let dev = Dev::with_catalog(&remote.url(), &Vec::from_iter(flags.iter().map(String::as_str))).await;
    assert_accepted(&dev.check(&upstream.proof()).await);
}

#[tokio::test]
async fn a_binary_that_is_not_as_pinned_is_an_error_that_names_the_file() {
    let upstream = Upstream::new(Layout::TopLevel, "Pins");
    let member = |path, bytes: &[u8]| archive_of(Tree::default().with(path, bytes));
    let swapped = member("fuzz/fuzz.plain", b"1");
    let cases = [
        (
            upstream.catalog_pinning(BINARY, &member("fuzz/fuzz.plain", b"\x7fELF+")),
            "fuzz/fuzz.plain has the SHA-256",
        ),
        (
            upstream.catalog_pinning(BINARY, &member("fuzz/fuzz.plain", b"\x7fELF**")),
            "fuzz/fuzz.plain does not have its pinned size",
        ),
        (
            upstream.catalog_pinning(BINARY, &member("other/fuzz.plain", BINARY)),
            "there is no fuzz/fuzz.plain",
        ),
        (upstream.catalog_pinning(BINARY, &swapped), "tiny-lib-bin.tar.zst has the SHA-256"),
        (
            upstream.catalog(BINARY).replacing(
                "projects/tiny-lib/project.yaml",
                "release: '",
                "release: 'un",
            ),
            "cannot fetch tiny-lib-bin.tar.zst",
        ),
    ];
    let file = upstream.releases.path().join(format!("{}/tiny-lib-bin.tar.zst", Digest::of(&swapped)));
    std::fs::write(file, vec![0; swapped.len()]).unwrap();

    let catalog = upstream.catalog(BINARY).folder();
    let dev = Dev::with_catalog(
        catalog.path(),
        &["--binaries", &format!("{}/{{release}}", text(upstream.releases.path()))],
    )
    .await;
    for (tree, cause) in cases {
        tree.write_into(catalog.path());
        dev.sync().await;
        let submission = dev.check(&upstream.proof()).await;
        assert_eq!(verdicts(&submission), ["error"]);
        assert!(submission["results"][0]["diagnostics"].to_string().contains(cause), "{submission:#}");
    }
}

#[tokio::test]
async fn a_broken_commit_leaves_the_last_good_one_serving_and_a_bad_harness_hides_no_other() {
    let remote = Remote::new(&controls_catalog());
    let dev = Dev::with_catalog(&remote.url(), &["--sync-interval", "1s"]).await;
    let state = async |dev: &Dev| dev.public().get("/api/v1/catalog").await.json();
    let good = state(&dev).await["commit"].clone();
    let broken = remote.commit(&Tree::default().with("release.yaml", "namespace: ["));
    let error =
        eventually("the commit is refused", async || state(&dev).await["error"].as_str().map(str::to_owned))
            .await;
    assert!(error.contains(&broken) && error.contains("release.yaml"), "{error}");

    let dev = Dev::in_folder(dev.stop(), &remote.url(), &[]).await;
    assert_eq!(state(&dev).await["commit"], good);
    assert_accepted(&dev.check(&power_of_two("")).await);

    remote.commit(&controls_catalog().with("projects/lists/reverse/harness.yaml", "statements: ["));
    let state = dev.sync().await;
    assert_eq!(
        (&state["error"], &state["problems"][0]["path"]),
        (&Value::Null, &json!("projects/lists/reverse/harness.yaml"))
    );
    assert_eq!(dev.status_of(POWER).await, "proved");
    dev.get("/api/v1/statements/lists/reverse/reverse_twice")
        .await
        .assert_problem(404, "its harness is broken");
}

#[tokio::test]
async fn a_folder_that_changed_since_the_last_sync_is_read_again_for_a_submission() {
    let catalog = controls_catalog().folder();
    let dev = Dev::with_catalog(catalog.path(), &["--sync-interval", "1h"]).await;
    controls_catalog()
        .replacing("projects/numbers/facts/Statements.v", "1048576", "1048577")
        .write_into(catalog.path());
    assert_eq!(verdicts(&dev.check(&power_of_two("")).await), ["rejected compile_error"]);
}

#[test]
fn the_image_that_the_catalog_pins_is_used_unless_another_is_named() {
    let image = crate::support::Image::derived("pinned", "rm /usr/bin/rocq");
    let catalog =
        controls_catalog().appending("release.yaml", &format!("images:\n  checker: {}\n", image.0)).folder();
    let proof = power_of_two("").folder();
    let check = || proofhouse(&["check", "--catalog", text(catalog.path()), text(proof.path())]);
    let (status, output) = run(&mut check());
    assert!(status == 2 && output.contains(&format!("cannot run Rocq in the image {}", image.0)), "{output}");
    assert_eq!(run(check().args(["--image", crate::support::IMAGE])).0, 0);
}
