//! `proofhouse mcp`: a service's statements and attempts, as tools for a coding agent.

use anyhow::{Context, Result};
use proofhouse_core::attempt::{BatchId, BatchRequest};
use proofhouse_core::{Citation, Submission};
use proofhouse_store::{Page, StatementRow};
use reqwest::Method;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, Implementation, ServerCapabilities, ServerConfig};
use rmcp::schemars::JsonSchema;
use rmcp::{ServerHandler, ServiceExt, schemars, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::batch::SentBatch;
use crate::client::{Client, patiently, within_limits};
use crate::login::ServerOptions;

const INSTRUCTIONS: &str = "Proofhouse checks Rocq (Coq) proofs of named statements. List the open statements, read one, \
    and try proofs of it: tries are private, and a failure shows the error and the goals there. Then submit an accepted try.";
/// Many agents give up on a tool after a minute.
const SUBMITTING_SECONDS: u32 = 30;

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Part of the id, in any case.
    search: Option<String>,
    /// `open` by default. `proved` is another, and `any` lists all.
    status: Option<String>,
    /// 50 by default, and at most 1000.
    limit: Option<u32>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Reading {
    /// Its id, which is project/harness/name.
    statement: String,
    /// One of the `paths` that an earlier call gave. The default is the file that states it.
    path: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Try {
    /// The id of a statement of the catalog. With `challenge`, the name of one of its theorems.
    statement: Option<String>,
    /// A Rocq file of your own whose theorems end in `Admitted`, in place of the catalog.
    challenge: Option<String>,
    /// The script that replaces `Admitted`, such as `intros. lia.`
    proof: Option<String>,
    /// In place of `proof`: the whole file, which may add imports and lemmas.
    solution: Option<String>,
    /// The fraction that is proved, such as 1/1000, for a statement of the kind `bound`.
    bound: Option<String>,
    /// Such as 30s. The default is 5m.
    timeout: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Accepted {
    /// The `attempt` of an accepted result of try_proof.
    attempt: String,
}

struct Tools {
    client: Client,
}

/// A failure is the tool's answer too, for the agent to read.
async fn answer(work: impl Future<Output = Result<Value>>) -> Result<CallToolResult, String> {
    work.await.map(CallToolResult::structured).map_err(|error| format!("{error:#}"))
}

#[tool_router]
impl Tools {
    /// Lists the catalog's statements that have no proof yet.
    #[tool(annotations(read_only_hint = true))]
    async fn list_statements(
        &self,
        Parameters(search): Parameters<Search>,
    ) -> Result<CallToolResult, String> {
        answer(self.list(search)).await
    }

    /// Gives a statement's status, and the text of its file. `paths` are the files that it is made from, which can be read too.
    #[tool(annotations(read_only_hint = true))]
    async fn read_statement(
        &self,
        Parameters(reading): Parameters<Reading>,
    ) -> Result<CallToolResult, String> {
        answer(self.read(reading)).await
    }

    /// Checks a proof in private. A rejection has the error, its line and column, and the goals at that point.
    #[tool(annotations(read_only_hint = true))]
    async fn try_proof(
        &self,
        Parameters(attempt): Parameters<Try>,
        stop: CancellationToken,
    ) -> Result<CallToolResult, String> {
        answer(self.check(attempt, stop)).await
    }

    /// Submits an accepted try of a catalog's statement. Once it counts in the table, its text is public.
    #[tool(annotations(destructive_hint = false, idempotent_hint = true))]
    async fn submit_proof(
        &self,
        Parameters(accepted): Parameters<Accepted>,
    ) -> Result<CallToolResult, String> {
        answer(self.submit(accepted)).await
    }
}

impl Tools {
    async fn list(&self, Search { search, status, limit, cursor }: Search) -> Result<Value> {
        let status = Some(status.unwrap_or("open".into())).filter(|status| status != "any");
        let query = [
            ("q", search),
            ("status", status),
            ("cursor", cursor),
            ("limit", Some(limit.unwrap_or(50).to_string())),
        ];
        let get = || self.client.call(self.client.request(Method::GET, "/api/v1/statements").query(&query));
        let Page { items, next } = within_limits(get).await?;
        let brief =
            |StatementRow { statement: it, .. }| json!({ "id": it.id, "kind": it.kind, "status": it.status });
        Ok(json!({ "statements": Vec::from_iter(items.into_iter().map(brief)), "next": next }))
    }

    async fn read(&self, Reading { statement, path }: Reading) -> Result<Value> {
        let route = format!("/api/v1/statements/{}", statement.parse::<Citation>()?.id);
        let StatementRow { statement, .. } = self.client.json(&route).await?;
        let get = || {
            self.client
                .call(self.client.request(Method::GET, &format!("{route}/source")).query(&[("path", &path)]))
        };
        let mut source: serde_json::Map<_, _> = within_limits(get).await?;
        let facts = [
            ("id", json!(statement.id)),
            ("name", json!(statement.name)),
            ("kind", json!(statement.kind)),
            ("status", json!(statement.status)),
        ];
        source.extend(facts.map(|(name, value)| (name.into(), value)));
        Ok(source.into())
    }

    async fn check(&self, attempt: Try, stop: CancellationToken) -> Result<Value> {
        let mut batch =
            SentBatch::send(&self.client, &BatchRequest { timeout: None, attempts: vec![attempt] }).await?;
        let Some(result) = stop.run_until_cancelled(batch.next()).await else {
            batch.cancel().await;
            anyhow::bail!("cancelled");
        };
        let mut outcome = result?.context("the service gave no result")?.outcome;
        // They are all in `diagnostics` too.
        outcome.results.iter_mut().for_each(|theorem| theorem.diagnostics.clear());
        let mut outcome = serde_json::to_value(outcome)?;
        outcome["attempt"] = json!(batch.id);
        Ok(outcome)
    }

    async fn submit(&self, Accepted { attempt }: Accepted) -> Result<Value> {
        let batch: BatchId = attempt.parse().context("`attempt` must be that of a result of try_proof")?;
        let route = &format!("/api/v1/attempts/{batch}/0/submit?wait={SUBMITTING_SECONDS}");
        let post = || self.client.call(self.client.request(Method::POST, route));
        let Submission { id, state, results, .. } = patiently(|| within_limits(post)).await?;
        Ok(json!({ "submission": id, "state": state, "results": results }))
    }
}

#[tool_handler]
impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("proofhouse", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

/// Until standard input ends.
pub async fn run(options: &ServerOptions) -> Result<()> {
    Tools { client: options.client()? }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
