//! Pull requests, with a real git remote and a fake GitHub.

mod approval;
mod deliveries;
mod judging;
mod libraries;
mod projects;
mod reporting;

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::github::{GitHub, REPOSITORY, signature};
use crate::support::{Dev, Remote, Reply, Tree, eventually};

const PROOF: &str = "proofs/numbers/facts/power_of_two/Proof.v";
const STATEMENTS: &str = "projects/numbers/facts/Statements.v";

/// The repository as GitHub has it.
struct Hosted {
    remote: Remote,
    github: GitHub,
    flags: Vec<String>,
}

struct Scene {
    dev: Dev,
    hosted: Hosted,
}

impl Hosted {
    async fn new(catalog: &Tree, as_app: bool, flags: &[&str]) -> Self {
        let github = GitHub::start().await;
        let flags = github.flags(as_app).into_iter().chain(flags.iter().map(ToString::to_string)).collect();
        Self { remote: Remote::new(catalog), github, flags }
    }

    async fn serve(self, data: TempDir) -> Scene {
        let flags = Vec::from_iter(self.flags.iter().map(String::as_str));
        Scene { dev: Dev::in_folder(data, &self.remote.url(), &flags).await, hosted: self }
    }

    /// Opens or moves a pull request from a deleted fork, and sends no event. Returns its head.
    fn push(&self, number: u64, parent: &str, files: &Tree, removed: &[&str]) -> String {
        let head = self.remote.propose(&format!("refs/pull/{number}/head"), parent, files, removed);
        let pull = json!({
            "number": number, "state": "open", "user": { "login": "prover[bot]" },
            "head": { "sha": head, "repo": null }, "base": { "ref": Remote::BRANCH },
        });
        self.github.records().pulls.insert(number, pull);
        head
    }

    fn runs(&self, head: &str) -> Vec<Value> {
        self.github.records().runs.iter().filter(|run| run["head_sha"] == head).cloned().collect()
    }

    /// The `nth` run of a commit, from 1, once it is complete.
    async fn run(&self, head: &str, nth: usize) -> Value {
        let complete =
            async || self.runs(head).into_iter().nth(nth - 1).filter(|run| run["status"] == "completed");
        eventually("the run is complete", complete).await
    }

    /// The newest status of a commit, once it has `state`.
    async fn status(&self, head: &str, state: &str) -> Value {
        let newest = || self.github.records().statuses.iter().rfind(|status| status["sha"] == head).cloned();
        eventually(&format!("the status is {state}"), async || {
            newest().filter(|status| status["state"] == state)
        })
        .await
    }
}

impl Scene {
    async fn start(catalog: &Tree, as_app: bool, flags: &[&str]) -> Self {
        Hosted::new(catalog, as_app, flags).await.serve(TempDir::new().unwrap()).await
    }

    async fn deliver_as(&self, delivery: &str, event: &str, mut payload: Value) {
        payload["repository"] = json!({ "full_name": REPOSITORY.to_uppercase() });
        let body = payload.to_string();
        let request = self.dev.public().request(Method::POST, "/webhooks/github");
        let request = request.header("x-github-event", event).header("x-github-delivery", delivery);
        let reply =
            Reply::to(request.header("x-hub-signature-256", signature(body.as_bytes())).body(body)).await;
        assert_eq!(reply.status, 202, "{reply:?}");
    }

    async fn deliver(&self, event: &str, payload: Value) {
        self.deliver_as(&rand::random::<u64>().to_string(), event, payload).await;
    }

    async fn announce(&self, number: u64, action: &str) {
        let pull = self.github.records().pulls[&number].clone();
        self.deliver("pull_request", json!({ "action": action, "pull_request": pull })).await;
    }

    /// Makes `files` over the branch a pull request's whole change, and returns its head.
    async fn propose(&self, number: u64, files: &Tree) -> String {
        let head = self.push(number, Remote::BRANCH, files, &[]);
        self.announce(number, "synchronize").await;
        head
    }

    /// Waits until the service has acted on every delivery.
    async fn settle(&self) {
        let (database, idle) = (self.dev.database().await, "SELECT WHERE NOT EXISTS (TABLE github_tasks)");
        eventually("no task is left", async || sqlx::query(idle).fetch_optional(&database).await.unwrap())
            .await;
    }

    /// The check that a run or a status links to.
    async fn check_of(&self, report: &Value) -> Value {
        let link = report["details_url"].as_str().or(report["target_url"].as_str()).unwrap();
        let id = link.strip_prefix("https://proofs.example.org/checks/").unwrap();
        self.dev.public().get(&format!("/api/v1/checks/{id}")).await.json()
    }

    /// Waits for a commit's run to begin, and for a step of it to run.
    async fn running(&self, head: &str) -> Value {
        let run = eventually("the run begins", async || self.runs(head).pop()).await;
        let submission = self.check_of(&run).await["submissions"][0].clone();
        crate::running_step(&self.dev, &crate::path_of(&submission)).await;
        submission
    }
}

impl std::ops::Deref for Scene {
    type Target = Hosted;

    fn deref(&self) -> &Hosted {
        &self.hosted
    }
}

#[track_caller]
fn assert_run(run: &Value, conclusion: &str, in_summary: &[&str]) {
    let summary = run["output"]["summary"].as_str().unwrap();
    assert!(
        run["conclusion"] == conclusion && in_summary.iter().all(|part| summary.contains(part)),
        "{run:#}"
    );
}
