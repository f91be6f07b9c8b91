//! One Postgres for all tests, and a database from which each starts with the usual statements already built.
//!
//! Both stay under `target/` from one run to the next, so a single test starts in a second.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use proofhouse::postgres::Installation;
use proofhouse_core::Digest;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use super::{Client, Dev, IMAGE, Tree, output_of, repository};

/// What is sent to each catalog for its statements to be built. The verdicts do not matter.
const WARMED: [(&str, &[&str]); 2] = [
    (
        "tests/controls/catalog",
        &["numbers/facts/power_of_two", "lists/reverse/reverse_twice", "mini-codec/decode/round_trip"],
    ),
    ("examples/catalog", &["bytes/run-length/round_trip"]),
];
/// Leaves the cache of work on the catalogs, and what is known of the image.
const FORGET_THE_REST: &str = "
    DO $$ BEGIN EXECUTE (
        SELECT 'TRUNCATE ' || string_agg(tablename, ', ') || ' RESTART IDENTITY' FROM pg_tables
        WHERE schemaname = 'public' AND tablename NOT IN ('_sqlx_migrations', 'service', 'steps', 'input_sets', 'toolchains'));
    END $$;
    DELETE FROM steps WHERE kind IS DISTINCT FROM 'statements';
    DELETE FROM service;
    INSERT INTO service DEFAULT VALUES";

struct Shared {
    url: String,
    blobs: PathBuf,
}

/// It has a thread of its own, since each test's runtime ends with that test. Postgres stops with this process.
static SHARED: LazyLock<Shared> = LazyLock::new(|| {
    let (ready, shared) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let top = Path::new(env!("CARGO_TARGET_TMPDIR"));
            let one_run_at_a_time = File::create(top.join("shared.lock")).unwrap();
            one_run_at_a_time.lock().unwrap();
            let folder = top.join("shared");
            if fs::read_to_string(folder.join("made-from")).ok() != Some(made_from()) {
                warm_up(&folder).await;
            }
            let postgres = Installation::find(None, None).unwrap().start(&folder, false).await.unwrap();
            ready.send(Shared { url: postgres.url.clone(), blobs: folder.join("blobs") }).unwrap();
            std::future::pending::<()>().await
        })
    });
    shared.recv().expect("the shared Postgres starts")
});

fn made_from() -> String {
    let image = output_of("docker", &["image", "inspect", "--format={{.Id}}", IMAGE]);
    let folders = [
        "migrations",
        "crates/core/src",
        "engines/rocq/src",
        "engines/rocq/exporter",
        "engines/rocq/warm",
        WARMED[0].0,
        WARMED[1].0,
    ];
    // The date is among them, since an old database would begin a sweep and collect its garbage.
    Digest::of_json(&(
        chrono::Utc::now().date_naive(),
        image,
        folders.map(|folder| Tree::read(&repository(folder)).0),
    ))
    .to_string()
}

fn url_of(server: &str, database: &str) -> String {
    server.replace("/postgres?", &format!("/{database}?"))
}

async fn execute(url: &str, statements: &[String]) {
    let mut connection = PgConnection::connect(url).await.unwrap();
    for statement in statements {
        sqlx::raw_sql(AssertSqlSafe(statement.as_str())).execute(&mut connection).await.unwrap();
    }
    connection.close().await.unwrap();
}

async fn warm_up(folder: &Path) {
    let _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder).unwrap();
    let postgres = Installation::find(None, None).unwrap().start(folder, false).await.unwrap();
    execute(
        &postgres.url,
        &["CREATE DATABASE warm".into(), "ALTER SYSTEM SET max_connections = 1000".into()],
    )
    .await;
    let (url, mut data) = (url_of(&postgres.url, "warm"), TempDir::new().unwrap());
    for (catalog, statements) in WARMED {
        let dev = Dev::alone(data, &repository(catalog), &["--private-database", &url]).await;
        let build = |statement: &&'static str| {
            dev.send(Client::files(Tree::default().with("Proof.v", "")).text("statement", *statement))
        };
        futures::future::join_all(statements.iter().map(build)).await;
        data = dev.stop();
    }
    execute(&url, &[FORGET_THE_REST.into()]).await;
    let mut blobs = Tree::read(&data.path().join("blobs"));
    blobs.0.retain(|path, _| path.rsplit('/').next().unwrap().parse::<Digest>().is_ok());
    blobs.write_into(&folder.join("blobs"));
    postgres.stop().await.unwrap();
    fs::write(folder.join("made-from"), made_from()).unwrap();
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cache {
    Warm,
    Empty,
}

/// The URL of the database that goes with `data`, and with the blobs under it. It is made on first use.
pub async fn database_for(data: &Path, cache: Cache) -> String {
    let shared = tokio::task::spawn_blocking(|| &*SHARED).await.unwrap();
    let note = data.join("shared-database");
    if let Ok(url) = fs::read_to_string(&note) {
        return url;
    }
    let mut connection = PgConnection::connect(&shared.url).await.unwrap();
    let folders = "SELECT datname::text, description FROM pg_database JOIN pg_shdescription ON objoid = oid WHERE datname LIKE 'test%'";
    let known: Vec<(String, String)> = sqlx::query_as(folders).fetch_all(&mut connection).await.unwrap();
    let ended = known.iter().filter(|(_, folder)| !Path::new(folder).exists());
    let mut statements =
        Vec::from_iter(ended.map(|(name, _)| format!("DROP DATABASE IF EXISTS {name} (FORCE)")));

    let name = format!("test_{}", rand::random::<u64>());
    let template = if cache == Cache::Warm { "warm" } else { "template0" };
    statements.push(format!("CREATE DATABASE {name} TEMPLATE {template}"));
    statements.push(format!("COMMENT ON DATABASE {name} IS '{}'", data.display()));
    execute(&shared.url, &statements).await;
    let url = url_of(&shared.url, &name);
    if cache == Cache::Warm {
        Tree::read(&shared.blobs).write_into(&data.join("blobs"));
    }
    fs::write(note, &url).unwrap();
    url
}
