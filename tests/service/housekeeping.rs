//! Garbage collection, and backups.

use std::collections::BTreeSet;
use std::time::Duration;

use proofhouse::postgres::Installation;
use proofhouse_core::{Digest, EngineName, ToolchainName};
use proofhouse_rocq::Checker;
use proofhouse_store::{Blobs, Collected, Database, Retention};
use serde_json::json;
use sqlx::{AssertSqlSafe, PgPool};

use crate::support::{
    Cache, Client, Cluster, Storage, Tree, blobs_in, eventually, output_of, proofhouse, run, serve, text,
};
use crate::{POWER, assert_accepted, endless, path_of, power_of_two, running_step, verdicts};

const KEEP: Retention =
    Retention { usual: Duration::from_hours(30 * 24), of_attempts: Duration::from_hours(7 * 24) };

struct Stored {
    database: Database,
    blobs: Blobs,
    pool: PgPool,
    folder: std::path::PathBuf,
}

impl Stored {
    async fn of(cluster: &Cluster) -> Self {
        let (database, folder) = (
            Database::connect(&cluster.storage.url).await.unwrap(),
            cluster.storage.folder.path().join("blobs"),
        );
        let blobs = Blobs::in_folder(&folder).unwrap().collected_by(&database);
        Self { pool: PgPool::connect(&cluster.storage.url).await.unwrap(), database, blobs, folder }
    }

    async fn let_days_pass(&self, days: u32) {
        let back = |column| format!("{column} = {column} - interval '{days} days'");
        let [used, finished, created, since] = ["used_at", "finished_at", "created_at", "since"].map(back);
        let script = format!(
            "UPDATE steps SET {used}, {finished}; UPDATE input_sets SET {used};
             UPDATE submissions SET {created}, {finished}; UPDATE batches SET {created}, {finished};
             UPDATE condemned_blobs SET {since}"
        );
        sqlx::raw_sql(AssertSqlSafe(script)).execute(&self.pool).await.unwrap();
    }

    async fn collect(&self) -> Collected {
        self.database.collect_garbage(&self.blobs, KEEP).await.unwrap()
    }

    /// Both stages.
    async fn collect_all(&self) {
        assert_eq!(self.collect().await.deleted_blobs, 0);
        self.let_days_pass(2).await;
        self.collect().await;
    }

    fn lose(&self, blob: Digest) {
        std::fs::remove_file(self.folder.join(&blob.to_string()[..2]).join(blob.to_string())).unwrap();
    }

    fn stored(&self) -> BTreeSet<Digest> {
        blobs_in(&self.folder)
    }
}

fn proof_of(tree: &Tree) -> Digest {
    Digest::of(tree.text(&format!("proofs/{POWER}/Proof.v")))
}

#[tokio::test]
async fn old_garbage_goes_and_what_a_verdict_or_the_cache_needs_stays() {
    let cluster = Cluster::start().await;
    let (_worker, client, storage) =
        (cluster.worker("only").await, &cluster.client, Stored::of(&cluster).await);
    let [accepted, used, rejected] = ["", "Definition used := 1.", "Check nothing."].map(power_of_two);
    let (proved, refused) = (client.check(&accepted).await, client.check(&rejected).await);
    assert_accepted(&client.check(&used).await);
    std::fs::write(storage.folder.join("notes.txt"), "not a blob").unwrap();
    storage.let_days_pass(20).await;
    storage.collect_all().await;
    assert!(storage.stored().contains(&proof_of(&rejected)));

    client.check(&used).await;
    storage.let_days_pass(20).await;
    storage.collect_all().await;
    assert!(!storage.stored().contains(&proof_of(&rejected)) && storage.folder.join("notes.txt").exists());
    assert!(client.steps(&proved).await.is_empty());
    assert_eq!(verdicts(&client.get(&path_of(&refused)).await.json()), ["rejected compile_error"]);
    client
        .get(&format!("{}/files/{}", path_of(&refused), proof_of(&rejected)))
        .await
        .assert_problem(410, "old submissions");
    assert!(client.steps(&client.check(&used).await).await.is_empty());
    assert_eq!(verdicts(&client.check(&rejected).await), ["rejected compile_error"]);

    storage.let_days_pass(100).await;
    storage.collect_all().await;
    let rows = "SELECT (SELECT count(*) FROM steps) + (SELECT count(*) FROM input_sets) + (SELECT count(*) FROM submission_steps)";
    assert_eq!(sqlx::query_scalar::<_, i64>(rows).fetch_one(&storage.pool).await.unwrap(), 0);
    let maintainer = cluster.account("admin", "maintainer");
    let again = maintainer.post(&format!("{}/retry", path_of(&proved))).await.json();
    assert_accepted(&client.finished(&path_of(&again)).await);
    assert_eq!(maintainer.alarms().await, [""; 0]);
}

#[tokio::test]
async fn attempts_go_after_their_time_with_all_that_was_made_of_them() {
    let mut cluster = Cluster::start().await;
    let (_worker, storage) = (cluster.worker("only").await, Stored::of(&cluster).await);
    let [kept, accepted, rejected] = ["", "Definition tried := 1.", "Check nothing."].map(power_of_two);
    assert_accepted(&cluster.client.check(&kept).await);
    let before = storage.stored();
    let attempts = [&accepted, &rejected].map(|tree| json!({ "statement": POWER, "files": tree.texts() }));
    let mut batch = cluster.client.start_batch(json!({ "attempts": attempts })).await;
    let lines = batch.rest().await;
    storage.let_days_pass(4).await;
    storage.collect_all().await;
    storage.database.delete_old_batches(KEEP.of_attempts).await.unwrap();
    assert_eq!(cluster.client.read_batch(&batch.path, 0).await.rest().await, lines);
    assert!(storage.stored().contains(&proof_of(&accepted)));

    storage.let_days_pass(3).await;
    cluster.server.terminate();
    let (_server, client) = cluster.second_server(&[]).await;
    eventually("the batch is deleted", async || (client.get(&batch.path).await.status == 404).then_some(()))
        .await;
    for _ in 0..2 {
        storage.collect().await;
        storage.let_days_pass(2).await;
    }
    assert_eq!(&storage.stored() - &before, BTreeSet::new());
    assert!(storage.stored().contains(&proof_of(&kept)));
}

#[tokio::test]
async fn nothing_that_an_unfinished_submission_has_used_goes_however_old_it_is() {
    let cluster = Cluster::on(Storage::shared(Cache::Empty).await, Vec::new()).await;
    let (_worker, storage) = (cluster.worker("only").await, Stored::of(&cluster).await);
    running_step(&cluster.client, &cluster.client.enqueue(&endless()).await).await;
    let before = storage.stored();
    storage.let_days_pass(100).await;
    assert_eq!(storage.collect().await.pruned_steps, 0);
    storage.collect_all().await;
    assert_eq!(storage.stored(), before);
}

#[tokio::test]
async fn a_blob_that_is_written_again_or_is_older_than_the_database_is_spared() {
    let cluster = Cluster::on(Storage::shared(Cache::Empty).await, Vec::new()).await;
    let storage = Stored::of(&cluster).await;
    let put = async |text: &str| storage.blobs.put(text.into()).await.unwrap();
    let (_, again, older) = (put("garbage").await, put("again").await, put("older").await.to_string());
    let file = std::fs::File::open(storage.folder.join(&older[..2]).join(&older)).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(storage.collect().await.condemned_blobs, 2);
    storage.let_days_pass(2).await;
    put("again").await;

    let _collecting = cluster.second_server(&["--gc-interval=1s"]).await;
    eventually("a server collects", async || (storage.stored().len() < 3).then_some(())).await;
    assert_eq!(storage.stored(), [again, older.parse().unwrap()].into());
}

#[tokio::test]
async fn a_lost_exporter_is_built_again_and_a_lost_source_is_asked_for() {
    let cluster = Cluster::start().await;
    let (worker, storage) = (cluster.worker("only").await, Stored::of(&cluster).await);
    let remove = |blob| storage.lose(blob);
    let toolchain =
        storage.database.active_toolchain(&ToolchainName::usual(&EngineName::default())).await.unwrap();
    remove(toolchain.unwrap().facts::<Checker>().unwrap().exporter.unwrap().executable);
    assert_accepted(&cluster.client.check(&power_of_two("")).await);

    let tree = power_of_two("Definition lost := 1.").with("proofs/numbers/facts/lib/A.v", "(* lost too *)");
    drop(worker);
    let doomed = cluster.client.enqueue(&tree).await;
    tree.0.values().map(Digest::of).for_each(remove);
    let _worker = cluster.worker("only").await;
    assert_eq!(verdicts(&cluster.client.finished(&doomed).await), ["error"]);
    assert!(cluster.account("admin", "maintainer").alarms().await[0].starts_with("blob_lost"));
    assert_accepted(&cluster.client.check(&tree).await);
}

#[tokio::test]
async fn a_lost_source_raises_an_alarm_when_it_is_read_and_sending_it_again_mends_it() {
    let cluster = Cluster::start().await;
    let (_worker, maintainer) = (cluster.worker("only").await, cluster.account("admin", "maintainer"));
    let (tree, storage) = (power_of_two(""), Stored::of(&cluster).await);
    let source = format!("{}/files/{}", path_of(&cluster.client.check(&tree).await), proof_of(&tree));
    for round in 1..=2 {
        storage.lose(proof_of(&tree));
        assert_eq!(maintainer.public().get(&source).await.status, 410);
        let alarms = maintainer.get("/api/v1/alarms").await.json();
        assert_eq!(alarms["items"][0]["kind"], "blob_lost", "in round {round}");
        maintainer.post(&format!("/api/v1/alarms/{}/dismiss", alarms["items"][0]["id"])).await;
        assert_accepted(&cluster.client.check(&tree).await);
        assert_eq!(maintainer.public().get(&source).await.status, 200);
    }

    storage.lose(proof_of(&tree));
    assert_accepted(&cluster.client.check(&tree.clone().with("proofs/numbers/facts/lib/New.v", "")).await);
    assert!(storage.stored().contains(&proof_of(&tree)));
}

#[tokio::test]
async fn a_copy_of_the_database_deletes_nothing_from_the_same_store_until_it_claims_it() {
    let cluster = Cluster::start().await;
    let (_worker, storage) = (cluster.worker("only").await, Stored::of(&cluster).await);
    let staging = Storage::shared(Cache::Empty).await;
    let bin = Installation::find(None, None).unwrap().bin;
    let copy = r#""$0/pg_dump" --no-owner "$1" | "$0/psql" --quiet "$2""#;
    output_of("sh", &["-c", copy, text(&bin), &cluster.storage.url, &staging.url]);
    assert_accepted(&cluster.client.check(&power_of_two("")).await);

    let (_server, url) = serve(&staging.url, &storage.folder, &["--gc-interval=1s".into()]).await;
    let token = cluster.client.token.as_deref();
    let pool = PgPool::connect(&staging.url).await.unwrap();
    sqlx::raw_sql("UPDATE tokens SET role = 'maintainer'").execute(&pool).await.unwrap();
    let (maintainer, proof) = (Client::new(&url, token), proof_of(&power_of_two("")));
    let is_gone_by_now = async || {
        sqlx::raw_sql("UPDATE condemned_blobs SET since = since - interval '2 days'")
            .execute(&pool)
            .await
            .unwrap();
        !storage.stored().contains(&proof)
    };
    let alarmed = async || {
        assert!(!is_gone_by_now().await, "the copy has deleted a proof");
        maintainer.alarms().await.pop()
    };
    assert!(eventually("the copy raises an alarm", alarmed).await.starts_with("storage_shared"));
    let copy = Database::connect(&staging.url).await.unwrap();
    for database in [&copy, &storage.database] {
        assert_eq!(database.collect_garbage(&storage.blobs, KEEP).await.unwrap().condemned_blobs, 0);
    }

    drop(cluster.server);
    assert_eq!(maintainer.post("/api/v1/storage/claim").await.status, 204);
    eventually("it collects again", async || is_gone_by_now().await.then_some(())).await;
}

/// The commands of `docs/operations.md`.
#[tokio::test]
async fn a_backup_restores_the_tokens_the_verdicts_the_cache_and_the_queue() {
    let mut cluster = Cluster::start().await;
    let worker = cluster.worker("old").await;
    let proved = cluster.client.check(&power_of_two("")).await;
    drop(worker);
    let queued = cluster.client.enqueue(&power_of_two("Definition later := 1.")).await;

    let (backup, bin) = (tempfile::TempDir::new().unwrap(), Installation::find(None, None).unwrap().bin);
    let (dump, copies) = (backup.path().join("database.dump"), backup.path().join("blobs"));
    let copy = |from: &std::path::Path, to: &std::path::Path| {
        run(&mut proofhouse(&["blobs", "copy", text(from), text(to)]))
    };
    output_of(text(&bin.join("pg_dump")), &["--format=custom", "--file", text(&dump), &cluster.storage.url]);
    assert_eq!(copy(&cluster.storage.folder.path().join("blobs"), &copies).0, 0);
    assert_eq!(copy(&cluster.storage.folder.path().join("blobs"), &copies), (0, "copied 0 blobs\n".into()));

    cluster.server.crash();
    cluster.storage = Storage::shared(Cache::Empty).await;
    assert_eq!(copy(&copies, &cluster.storage.folder.path().join("blobs")).0, 0);
    let restore = ["--no-owner", "--single-transaction", "--dbname", &cluster.storage.url, text(&dump)];
    output_of(text(&bin.join("pg_restore")), &restore);

    let ((_server, client), _worker) = (cluster.second_server(&[]).await, cluster.worker("new").await);
    assert_eq!(client.get(&path_of(&proved)).await.json(), proved);
    assert_eq!(client.status_of(POWER).await, "proved");
    assert_accepted(&client.finished(&queued).await);
    assert!(client.steps(&client.check(&power_of_two("")).await).await.is_empty());

    let corrupt = proof_of(&power_of_two("")).to_string();
    std::fs::write(copies.join(&corrupt[..2]).join(&corrupt), "rubbish").unwrap();
    let (status, output) = copy(&copies, &backup.path().join("second"));
    assert!(status == 2 && output.contains(&corrupt), "{output}");
}
