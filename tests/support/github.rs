//! A GitHub that keeps state, and holds its callers to the documented limits.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use hmac::{Hmac, KeyInit, Mac};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{output_of, text};

pub const REPOSITORY: &str = "example/statements";
pub const SECRET: &str = "a webhook secret";
pub const PLAIN_TOKEN: &str = "ghp_plain";
pub const MAINTAINER: &str = "maintainer";
const APP_ID: u64 = 7;

/// What becomes of a write.
#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    /// It is refused with this status, and a `retry-after` of two seconds.
    Limited(StatusCode),
    /// It takes effect, and the answer is an error all the same.
    AnswerLost,
}

#[derive(Default)]
pub struct Records {
    pub pulls: BTreeMap<u64, Value>,
    pub reviews: BTreeMap<u64, Vec<Value>>,
    pub events: BTreeMap<u64, Vec<Value>>,
    /// The files of the one release, which has any tag.
    pub assets: Vec<(String, Vec<u8>)>,
    /// Oldest first, as are the statuses.
    pub runs: Vec<Value>,
    pub statuses: Vec<Value>,
    pub tokens: HashSet<String>,
    pub tokens_issued: usize,
    /// For the next writes.
    pub mishaps: VecDeque<Mishap>,
    pub refuses_writes: bool,
    /// Each thing that GitHub's documentation says not to do.
    pub offences: Vec<String>,
    quiet_until: Option<Instant>,
    public_key: Vec<u8>,
}

pub struct GitHub {
    url: String,
    records: Arc<Mutex<Records>>,
    keys: TempDir,
}

pub fn signature(body: &[u8]) -> String {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap().chain_update(body);
    format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
}

impl GitHub {
    pub async fn start() -> Self {
        let keys = TempDir::new().unwrap();
        let key = keys.path().join("app.pem");
        output_of("openssl", &["genrsa", "-traditional", "-out", text(&key), "2048"]);
        let public_key = output_of("openssl", &["rsa", "-in", text(&key), "-pubout"]).into();
        let records = Arc::new(Mutex::new(Records { public_key, ..Records::default() }));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(answer).with_state(records.clone())).into_future(),
        );
        Self { url, records, keys }
    }

    pub fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap()
    }

    pub fn flags(&self, as_app: bool) -> Vec<String> {
        let mut flags = vec![
            format!("--github-repo={REPOSITORY}"),
            format!("--github-webhook-secret={SECRET}"),
            format!("--github-api-url={}/", self.url),
            "--public-url=https://proofs.example.org".into(),
        ];
        flags.extend(match as_app {
            true => vec![
                format!("--github-app-id={APP_ID}"),
                format!("--github-app-key={}/app.pem", self.keys.path().display()),
            ],
            false => vec![format!("--github-token={PLAIN_TOKEN}")],
        });
        flags
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        assert!(
            std::thread::panicking() || self.records().offences.is_empty(),
            "{:#?}",
            self.records().offences
        );
    }
}

type Parameters = BTreeMap<String, String>;
type Answer = Result<Value, (StatusCode, String)>;

fn require(holds: bool, status: StatusCode, message: &str) -> Result<(), (StatusCode, String)> {
    holds.then_some(()).ok_or((status, message.into()))
}

fn valid(holds: bool, message: &str) -> Result<(), (StatusCode, String)> {
    require(holds, StatusCode::UNPROCESSABLE_ENTITY, message)
}

async fn answer(
    State(records): State<Arc<Mutex<Records>>>,
    method: Method,
    uri: Uri,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut records = records.lock().unwrap();
    if !headers.contains_key("user-agent") || records.quiet_until.is_some_and(|until| Instant::now() < until)
    {
        records
            .offences
            .push(format!("{method} {uri} has no user agent, or came before retry-after had passed"));
    }
    let is_write = method != Method::GET && uri.path().starts_with("/repos/");
    if is_write && records.refuses_writes {
        return StatusCode::BAD_GATEWAY.into_response();
    }
    let mishap = is_write.then(|| records.mishaps.pop_front()).flatten();
    if let Some(Mishap::Limited(status)) = mishap {
        records.quiet_until = Some(Instant::now() + Duration::from_secs(2));
        return (status, [("retry-after", "2")], Json(json!({ "message": "Slow down" }))).into_response();
    }
    let bearer = headers.get("authorization").and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let body = serde_json::from_slice(&body).unwrap_or_default();
    match records.route(method.as_str(), uri.path(), &query, bearer.unwrap_or_default(), body) {
        _ if mishap.is_some() => StatusCode::BAD_GATEWAY.into_response(),
        Ok(body) if headers["accept"] == "application/octet-stream" => {
            records.assets[body["asset"].as_u64().unwrap() as usize].1.clone().into_response()
        }
        Ok(body) => Json(body).into_response(),
        Err((status, message)) => {
            if !matches!(status, StatusCode::UNAUTHORIZED | StatusCode::NOT_FOUND) {
                records.offences.push(format!("{method} {uri}: {message}"));
            }
            (status, Json(json!({ "message": message }))).into_response()
        }
    }
}

fn page<'a>(items: impl Iterator<Item = &'a Value>, query: &Parameters) -> Value {
    let number = |name, default| query.get(name).map_or(default, |text| text.parse().unwrap());
    let size = number("per_page", 30_usize).min(100);
    items.skip((number("page", 1) - 1) * size).take(size).cloned().collect()
}

impl Records {
    fn route(&mut self, method: &str, path: &str, query: &Parameters, bearer: &str, body: Value) -> Answer {
        let not_found = (StatusCode::NOT_FOUND, "Not Found".to_owned());
        if (method, path) == ("POST", "/app/installations/11/access_tokens") {
            return self.issue_token(bearer);
        }
        let path = path.strip_prefix(&format!("/repos/{REPOSITORY}/")).ok_or(not_found.clone())?;
        if path == "installation" {
            return self.check_jwt(bearer).map(|()| json!({ "id": 11 }));
        }
        let is_app = self.tokens.contains(bearer);
        require(is_app || bearer == PLAIN_TOKEN, StatusCode::UNAUTHORIZED, "Bad credentials")?;
        require(
            is_app || !path.starts_with("check-runs"),
            StatusCode::FORBIDDEN,
            "only Apps write check runs",
        )?;
        match (method, &Vec::from_iter(path.split('/'))[..]) {
            ("GET", ["pulls"]) => {
                let is_wanted =
                    |pull: &&Value| pull["state"] == query["state"] && pull["base"]["ref"] == query["base"];
                Ok(page(self.pulls.values().filter(is_wanted), query))
            }
            ("GET", ["pulls", number]) => self.pulls.get(&number.parse().unwrap()).cloned().ok_or(not_found),
            ("GET", ["pulls", number, "reviews"]) => {
                Ok(page(self.reviews.entry(number.parse().unwrap()).or_default().iter(), query))
            }
            ("GET", ["issues", number, "events"]) => {
                Ok(page(self.events.entry(number.parse().unwrap()).or_default().iter(), query))
            }
            ("GET", ["releases", "tags", _]) => Ok(json!({ "id": 5 })),
            ("GET", ["releases", "5", "assets"]) => {
                let assets =
                    self.assets.iter().enumerate().map(|(id, (name, _))| json!({ "id": id, "name": name }));
                Ok(page(Vec::from_iter(assets).iter(), query))
            }
            ("GET", ["releases", "assets", id]) => Ok(json!({ "asset": id.parse::<usize>().unwrap() })),
            ("GET", ["collaborators", login, "permission"]) => {
                Ok(json!({ "permission": if *login == MAINTAINER { "write" } else { "read" } }))
            }
            ("GET", ["commits", head, "check-runs"]) => Ok(
                json!({ "check_runs": page(self.runs.iter().rev().filter(|run| run["head_sha"] == *head), query) }),
            ),
            ("POST", ["check-runs"]) => {
                valid(
                    body["name"].is_string() && body["head_sha"].is_string(),
                    "a run needs a name and a commit",
                )?;
                self.runs.push(json!({ "id": self.runs.len(), "status": "queued", "annotations": [] }));
                self.update_run(self.runs.len() - 1, body)
            }
            ("PATCH", ["check-runs", id]) => self.update_run(id.parse().unwrap(), body),
            ("POST", ["statuses", head]) => self.add_status(head, body),
            _ => Err(not_found),
        }
    }

    fn check_jwt(&self, jwt: &str) -> Result<(), (StatusCode, String)> {
        let key = DecodingKey::from_rsa_pem(&self.public_key).unwrap();
        let claims = jsonwebtoken::decode::<Value>(jwt, &key, &Validation::new(Algorithm::RS256));
        let claims = claims.map_err(|cause| (StatusCode::FORBIDDEN, cause.to_string()))?.claims;
        let now = chrono::Utc::now().timestamp();
        let is_timely = claims["iat"].as_i64() < Some(now) && claims["exp"].as_i64() <= Some(now + 600);
        require(claims["iss"] == APP_ID && is_timely, StatusCode::FORBIDDEN, "the JWT's claims are wrong")
    }

    fn issue_token(&mut self, jwt: &str) -> Answer {
        self.check_jwt(jwt)?;
        self.tokens_issued += 1;
        let token = format!("ghs_{APP_ID}_{}.{}", "a-_".repeat(170), self.tokens_issued);
        self.tokens.insert(token.clone());
        Ok(json!({ "token": token, "expires_at": chrono::Utc::now() + chrono::TimeDelta::hours(1) }))
    }

    fn update_run(&mut self, id: usize, body: Value) -> Answer {
        let fits = |text: &Value, bytes| text.as_str().is_some_and(|text| (1..=bytes).contains(&text.len()));
        let output = &body["output"];
        valid(
            fits(&output["title"], 255) && fits(&output["summary"], 65_535),
            "the title or summary is missing or too long",
        )?;
        valid(
            (body["status"] == "completed") == body["conclusion"].is_string(),
            "a conclusion goes with completion",
        )?;
        let annotations = output["annotations"].as_array().cloned().unwrap_or_default();
        valid(annotations.len() <= 50, "too many annotations")?;
        for note in &annotations {
            let is_placed = note["path"].is_string()
                && note["start_line"].as_u64() >= Some(1)
                && note["end_line"].is_u64();
            valid(
                is_placed && fits(&note["title"], 255) && fits(&note["message"], 65_536),
                "a bad annotation",
            )?;
        }
        let run = &mut self.runs[id];
        run["annotations"].as_array_mut().unwrap().extend(annotations);
        run.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
        Ok(run.clone())
    }

    fn add_status(&mut self, head: &str, mut status: Value) -> Answer {
        valid(
            ["pending", "success", "failure", "error"].iter().any(|state| status["state"] == *state),
            "a bad state",
        )?;
        valid(
            status["description"].as_str().unwrap_or_default().chars().count() <= 140,
            "the description is too long",
        )?;
        valid(
            self.statuses.iter().filter(|status| status["sha"] == head).count() < 1000,
            "too many statuses",
        )?;
        status["sha"] = json!(head);
        self.statuses.push(status.clone());
        Ok(status)
    }
}
