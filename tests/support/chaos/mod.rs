//! A seeded campaign of faults against the Compose stack. It panics at the first promise that is broken.

mod faults;
mod proofs;
mod stack;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use reqwest::Method;
use serde_json::Value;
use sqlx::{AssertSqlSafe, PgPool, Postgres};
use tokio::task::JoinHandle;

use super::{Client, Dev, busy, containers, eventually};
pub use faults::Fault;
use proofs::{Proof, SHARED, SLOW};
use stack::{SECRET, Stack};

/// The product keeps no record of what it overwrites, so the campaign does.
const WITNESS: &str = "
    CREATE TABLE witnessed (what text, one text, subject text);
    CREATE FUNCTION witness_step() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO witnessed VALUES ('compiled', NEW.scope || NEW.key, NEW.subject); RETURN NULL; END $$;
    CREATE FUNCTION witness_verdict() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO witnessed VALUES ('verdict', NEW.submission); RETURN NULL; END $$;
    CREATE TRIGGER witness AFTER UPDATE OF outcome ON steps FOR EACH ROW
    WHEN (NEW.kind = 'compile' AND NOT NEW.outcome -> 'ending' ? 'input_lost') EXECUTE FUNCTION witness_step();
    CREATE TRIGGER witness AFTER UPDATE OF verdict ON results FOR EACH ROW EXECUTE FUNCTION witness_verdict()";

pub struct Plan {
    pub seed: u64,
    /// Each round has every fault once.
    pub rounds: usize,
    /// How many are sent during each fault, besides the one that it hits.
    pub submissions_a_fault: usize,
    pub outages: Range<Duration>,
}

#[derive(Debug, Default)]
pub struct Report {
    pub faults: usize,
    pub submissions: usize,
    pub compiled_files: i64,
    /// Times that the file which was corrupted compiled again. No other did.
    pub rebuilt_files: i64,
    pub killed_sandboxes: usize,
    pub killed_warm_processes: usize,
    /// From the loss of a worker until all of its steps ran elsewhere.
    pub takeovers: BTreeMap<Fault, Vec<Duration>>,
}

struct Campaign {
    plan: Plan,
    random: StdRng,
    stack: Stack,
    database: PgPool,
    servers: Arc<Mutex<Vec<String>>>,
    /// A maintainer's, and then some contributors'.
    tokens: Vec<String>,
    /// Each gives a submission's URL path once it is acknowledged.
    sent: Vec<(Proof, JoinHandle<String>)>,
    numbers: Range<usize>,
    dev: Option<Dev>,
    at_dev: Vec<(Proof, String)>,
    report: Report,
}

pub async fn run(plan: Plan) -> Report {
    let mut campaign = Campaign::start(plan).await;
    // The right verdicts are the ones that come with no faults.
    for proof in Proof::ORDINARY {
        campaign.check(proof).await;
    }
    for _ in 0..campaign.plan.rounds {
        let mut faults = Fault::ALL;
        faults.shuffle(&mut campaign.random);
        for fault in faults {
            let started = Instant::now();
            campaign.weather(fault).await;
            eprintln!("{fault:?}: {:.0?}", started.elapsed());
        }
    }
    campaign.conclude().await
}

impl Campaign {
    async fn start(plan: Plan) -> Self {
        let stack = Stack::start();
        let database = stack.database().await;
        sqlx::raw_sql(WITNESS).execute(&database).await.unwrap();
        let token = |account| stack.shell("server", &format!("proofhouse token create --name {account}"));
        Self {
            random: StdRng::seed_from_u64(plan.seed),
            tokens: ["admin --role maintainer", "first", "second"].map(token).into(),
            servers: Arc::new(stack.servers().into()),
            sent: Vec::new(),
            numbers: 0..usize::MAX,
            dev: Some(
                Dev::alone(
                    tempfile::TempDir::new().unwrap(),
                    &super::repository("tests/controls/catalog"),
                    &["--slots", "1"],
                )
                .await,
            ),
            at_dev: Vec::new(),
            report: Report::default(),
            plan,
            stack,
            database,
        }
    }

    /// Injects a fault while a step runs and submissions arrive, and waits for the workers to be well again.
    async fn weather(&mut self, fault: Fault) {
        let before: i64 = self.ask("SELECT max(id) FROM steps").await;
        self.send(Proof::Slow, Duration::ZERO);
        let running = format!(
            "SELECT split_part(worker, '-', 1) FROM steps WHERE id > {before} AND subject = '{SLOW}' AND worker <> ''"
        );
        let worker: String = self.ask(&running).await;
        for _ in 0..self.plan.submissions_a_fault {
            let (proof, delay) =
                (*Proof::ORDINARY.choose(&mut self.random).unwrap(), self.random.random_range(0..3000));
            self.send(proof, Duration::from_millis(delay));
        }
        self.inject(fault, &worker).await;
        self.report.faults += 1;
        *self.servers.lock().unwrap() = self.stack.servers();
        let now: String = self.ask("SELECT now()::text").await;
        let well = format!(
            "SELECT count(*) = 2 FROM workers WHERE alive_until > '{now}'::timestamptz + interval '8s' AND trouble IS NULL"
        );
        self.until("both workers are well", &well).await;
    }

    /// As a careful client does: again and again, to any server, under one idempotency key.
    fn send(&mut self, proof: Proof, delay: Duration) {
        let (number, servers) = (self.numbers.next().unwrap(), self.servers.clone());
        let token = self.tokens[number % self.tokens.len()].clone();
        let send = async move {
            tokio::time::sleep(delay).await;
            for attempt in number..number + 600 {
                let client = Client::new(&servers.lock().unwrap()[attempt % 2], Some(&token));
                let request =
                    client.request(Method::POST, "/api/v1/submissions").header("idempotency-key", number);
                let request = request.multipart(Client::archive(proof.tree(number).tar_gz()));
                match request.timeout(Duration::from_secs(20)).send().await {
                    Ok(reply) if reply.status().is_success() => {
                        return reply.headers()["location"].to_str().unwrap().into();
                    }
                    Ok(reply) => assert_eq!(reply.status(), 503),
                    Err(_) => {}
                }
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
            panic!("submission {number} is never acknowledged")
        };
        self.sent.push((proof, tokio::spawn(send)));
    }

    async fn check(&mut self, proof: Proof) {
        self.send(proof, Duration::ZERO);
        self.settle_last().await;
    }

    async fn settle_last(&mut self) {
        let (proof, sending) = self.sent.pop().unwrap();
        let path = sending.await.unwrap();
        let done = async || {
            let client = Client::new(&self.servers.lock().unwrap()[0], Some(&self.tokens[0]));
            let reply = client.request(Method::GET, &format!("{path}?wait=5")).send().await.ok()?;
            reply.json::<Value>().await.ok().filter(|submission| submission["state"] == "done")
        };
        proof.assert_verdict(&eventually(&format!("{path} is done"), done).await);
        self.report.submissions += 1;
    }

    async fn conclude(mut self) -> Report {
        while !self.sent.is_empty() {
            self.settle_last().await;
        }
        let counts = "SELECT ARRAY[(SELECT count(*) FROM submissions), count(*), count(DISTINCT one)] FROM witnessed WHERE what = 'verdict'";
        assert_eq!(
            self.ask::<Vec<i64>>(counts).await,
            [self.report.submissions as i64; 3],
            "each has one verdict"
        );
        let again = "SELECT subject, count(*) - 1 AS times FROM witnessed WHERE what = 'compiled' GROUP BY one, subject";
        let needless = format!(
            "SELECT ARRAY(SELECT subject FROM ({again}) a WHERE times > 0 AND subject <> '{SHARED}')"
        );
        assert_eq!(self.ask::<Vec<String>>(&needless).await, [""; 0], "these were compiled again");
        self.report.rebuilt_files = self.ask(&format!("SELECT sum(times)::bigint FROM ({again}) a")).await;
        self.report.compiled_files = self.ask(&format!("SELECT count(*) FROM ({again}) a")).await;
        self.assert_both_workers_work().await;
        eventually("no step is left", async || busy(self.stack.step_containers()).is_empty().then_some(()))
            .await;

        let dev = self.dev.take().unwrap();
        for (proof, path) in &self.at_dev {
            proof.assert_verdict(&dev.finished(path).await);
        }
        assert_eq!(containers(dev.stop().path()), [""; 0]);
        self.report.submissions += self.at_dev.len();

        for line in self.stack.log().lines() {
            assert!(serde_json::from_str::<Value>(line).is_ok(), "this is no JSON: {line}");
            assert!(
                !line.contains(SECRET) && !self.tokens.iter().any(|token| line.contains(token)),
                "{line}"
            );
        }
        self.report
    }

    /// A worker that hangs somewhere could still be renewing its leases.
    async fn assert_both_workers_work(&mut self) {
        let before: i64 = self.ask("SELECT max(id) FROM steps").await;
        (0..3).for_each(|_| self.send(Proof::Slow, Duration::ZERO));
        while !self.sent.is_empty() {
            self.settle_last().await;
        }
        assert_eq!(
            self.ask::<i64>(&format!("SELECT count(DISTINCT worker) FROM steps WHERE id > {before}")).await,
            2
        );
    }

    /// Waits until a query gives a value.
    async fn ask<T>(&self, query: &str) -> T
    where
        T: for<'r> sqlx::Decode<'r, Postgres> + sqlx::Type<Postgres> + Send + Unpin,
    {
        let answer = async || {
            sqlx::query_scalar::<_, Option<T>>(AssertSqlSafe(query))
                .fetch_optional(&self.database)
                .await
                .unwrap()?
        };
        eventually(query, answer).await
    }

    async fn until(&self, what: &str, condition: &str) {
        self.ask::<bool>(&format!("/* {what} */ SELECT true WHERE ({condition})")).await;
    }
}
