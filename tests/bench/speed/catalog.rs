//! Loading, syncing and searching a generated catalog of upstream's shape and size.

use std::time::{Duration, Instant};

use proofhouse_catalog::upstream::Catalog;
use proofhouse_core::{Digest, parse_yaml};
use proofhouse_store::Database;
use tempfile::TempDir;

use crate::scale::peak_mebibytes;
use crate::support::{Client, Process, Remote, Tree, output_of, postgres, proofhouse, text};
use crate::{Target, median, row, timed, times_as_long};

const HARNESSES: usize = 2200;
/// Gives 200 statements.
const FEW: usize = 22;
const REPEATS: usize = 5;
const PAGES: usize = 200;
const FILTERS: [&str; 3] = ["project=p7", "status=open&kind=bound&limit=20", "q=p7/h"];

fn harness_folder(harness: usize) -> String {
    format!("projects/p{}/h{harness}", harness / 2)
}

/// Nine statements, and ten in every eleventh harness: the name, the kind and the builds of each.
fn statements(harness: usize) -> Vec<(String, &'static str, String)> {
    let halts = ["plain", "ubsan", "asan", "asan-ubsan"].into_iter().take(if harness.is_multiple_of(11) {
        4
    } else {
        3
    });
    let halts = halts
        .map(|build| (format!("{}_halts", build.replace('-', "_")), "halts", format!("    - {build}\n")));
    let kinds =
        [("agrees", "agreement"), ("disagrees_at_most", "bound"), ("agreement_decidable", "decidability")];
    let pairs = ["asan", "ubsan"].into_iter().flat_map(|build| {
        kinds.map(|(name, kind)| (format!("{build}_{name}"), kind, format!("    - plain\n    - {build}\n")))
    });
    halts.chain(pairs).collect()
}

/// About 6 KB, as upstream's are.
fn harness_file(harness: usize) -> String {
    let mut yaml = "schema: oss-fuzz-theorems/harness/1\nbuilds:\n".to_owned();
    for build in ["plain", "ubsan", "asan", "asan-ubsan"] {
        let digest = Digest::of(format!("{harness} {build}"));
        yaml += &format!(
            "  {build}:\n    file: h{harness}.{build}\n    bytes: 70000\n    sha256: {digest}\n    uninstrumented:\n"
        );
        yaml += &format!("    - name: library.a\n      kind: libc\n      sha256: {digest}\n").repeat(5);
    }
    yaml += "checks:\n";
    yaml += &format!(
        "- kind: algebraic\n  live: true\n  where: source/fuzzer.c:1-2\n  what: {}\n",
        "a law of the library ".repeat(10)
    )
    .repeat(6);
    yaml += "statements:\n";
    for (name, kind, builds) in statements(harness) {
        yaml += &format!(
            "  {name}:\n    kind: {kind}\n    builds:\n{builds}    reading: may-fail\n    status: open\n"
        );
    }
    yaml
}

fn generate(harnesses: usize) -> Tree {
    let mut tree = Tree::default()
        .with("release.yaml", "namespace: Generated\n")
        .with("toolchain/allowed-axioms.txt", "Stdlib.Logic.Classical_Prop.classic\n")
        .with("dune-project", "(lang dune 3.23)\n(using rocq 0.13)\n")
        .with("theories/Shapes.v", "(* Shapes *)");
    let mut table = "id\tkind\tfingerprint\n".to_owned();
    for harness in 0..harnesses {
        let (folder, project) = (harness_folder(harness), harness / 2);
        for (name, kind, _) in statements(harness) {
            let id = format!("p{project}/h{harness}/{name}");
            table += &format!("{id}\t{kind}\t{}\n", Digest::of(&id));
        }
        let facts = format!(
            "language: c\nstatus: available\nharnesses:\n{}assets:\n  bin:\n    release: v1\n    file: p{project}-bin.tar.zst\n    bytes: 1000000\n    sha256: {}\n",
            "- name: a\n  status: included\n".repeat(2),
            Digest::of(project.to_string())
        );
        tree = tree
            .with(&format!("projects/p{project}/project.yaml"), facts)
            .with(&format!("{folder}/harness.yaml"), harness_file(harness));
        for file in ["Statements.v", "Images.v", "Distribution.v", "dune", "images/dune", "source/fuzzer.c"] {
            tree = tree.with(&format!("{folder}/{file}"), format!("; {folder}/{file}\n").repeat(50));
        }
    }
    tree.with("index/statements.tsv", table)
}

/// A real server on an empty database, whose schema is in place.
struct Server {
    process: Process,
    client: Client,
    /// From its start until it listens.
    load: Duration,
    _postgres: (proofhouse::postgres::Postgres, TempDir),
}

impl Server {
    async fn start(catalog: &str) -> Self {
        let (postgres, folder) = postgres(true).await;
        let token = output_of(
            env!("CARGO_BIN_EXE_proofhouse"),
            &["token", "create", "--name", "m", "--role", "maintainer", "--database-url", &postgres.url],
        );
        let mut serve =
            proofhouse(&["serve", "--catalog", catalog, "--listen", "127.0.0.1:0", "--sync-interval", "1h"]);
        serve.args(["--database-url", &postgres.url, "--blobs", text(&folder.path().join("blobs"))]);
        let started = Instant::now();
        let mut process = Process::start(&mut serve);
        let url = process.url().await;
        let load = started.elapsed();
        assert!(
            Database::connect(&postgres.url)
                .await
                .unwrap()
                .catalog_state()
                .await
                .unwrap()
                .unwrap()
                .problems
                .is_empty()
        );
        Self { process, client: Client::new(&url, Some(token.trim())), load, _postgres: (postgres, folder) }
    }

    /// `write` puts a changed file into the catalog.
    async fn change(&self, tree: &Tree, write: impl Fn(&Tree)) -> Duration {
        let mut times = Vec::new();
        for harness in 0..REPEATS {
            let path = format!("{}/harness.yaml", harness_folder(harness));
            write(
                &Tree::default()
                    .with(&path, tree.text(&path).replacen("status: open", "status: suspected-false", 1)),
            );
            times.push(timed(self.client.sync()).await.0);
        }
        let changed = self.client.get("/api/v1/statements?status=suspected-false").await.json();
        assert_eq!(changed["items"].as_array().unwrap().len(), REPEATS);
        median(times)
    }

    async fn page(&self, filter: &str) -> (Duration, usize) {
        let (path, mut times) = (format!("/api/v1/statements?{filter}"), Vec::new());
        for _ in 0..PAGES {
            times.push(timed(self.client.get(&path)).await.0);
        }
        (median(times), self.client.get(&path).await.json()["items"].as_array().unwrap().len())
    }
}

/// On one thread, from memory, with the service's own parser.
fn parse_all(tree: &Tree) -> Duration {
    let started = Instant::now();
    for (_, yaml) in tree.0.iter().filter(|(path, _)| path.ends_with(".yaml")) {
        parse_yaml::<serde_json::Value>(yaml).unwrap();
    }
    started.elapsed()
}

/// With nothing of it left for the disk to do.
fn on_disk(tree: &Tree) -> TempDir {
    let folder = tree.folder();
    output_of("sync", &["--file-system", text(folder.path())]);
    folder
}

pub async fn measure() {
    let tree = generate(HARNESSES);
    let (folder, few) = (on_disk(&tree), on_disk(&generate(FEW)));
    assert_eq!(Catalog::open(folder.path()).unwrap().harnesses.len(), HARNESSES);
    let (mut loads, mut parses) = (Vec::new(), Vec::new());
    for _ in 0..REPEATS {
        parses.push(parse_all(&tree));
        loads.push(Server::start(text(folder.path())).await.load);
    }
    let (load, parse) = (median(loads), median(parses));
    times_as_long(
        "a first load of 20,000 statements, to parsing their YAML",
        load,
        parse,
        Target::AtMost(3.0),
    );

    let (server, small) = (Server::start(text(folder.path())).await, Server::start(text(few.path())).await);
    let memory = peak_mebibytes(&server.process);
    for filter in FILTERS {
        let ((ours, rows), (baseline, same_rows)) = (server.page(filter).await, small.page(filter).await);
        assert!(rows > 0 && rows == same_rows);
        times_as_long(
            &format!("a page with `{filter}`, to the same of 200 statements"),
            ours,
            baseline,
            Target::AtMost(3.0),
        );
    }
    let faster = |measure: &str, change: Duration, load: Duration| {
        row(
            measure,
            &format!("{change:.2?}"),
            &format!("{load:.2?}"),
            load.div_duration_f64(change),
            Target::AtLeast(10.0),
        );
    };
    let change = server.change(&tree, |files| files.write_into(folder.path())).await;
    faster("a one-harness change: times faster than that load", change, load);
    drop((server, small));

    let remote = Remote::new(&tree);
    let server = Server::start(text(&remote.url())).await;
    times_as_long(
        "a first load from git, with its clone, to parsing the YAML",
        server.load,
        parse,
        Target::None,
    );
    faster(
        "a one-harness commit: times faster than that load",
        server.change(&tree, |files| drop(remote.amend(files))).await,
        server.load,
    );
    drop((server, remote, tree));

    let large = on_disk(&generate(10 * HARNESSES));
    let server = Server::start(text(large.path())).await;
    times_as_long(
        "a first load of 200,000 statements, to one of 20,000",
        server.load,
        load,
        Target::AtMost(12.0),
    );
    let peak = peak_mebibytes(&server.process);
    row(
        "the server's peak memory in those loads",
        &format!("{peak} MiB"),
        &format!("{memory} MiB"),
        peak / memory,
        Target::AtMost(12.0),
    );
}
