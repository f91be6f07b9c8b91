use reqwest::header::HeaderMap;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use super::Tree;

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub token: Option<String>,
    http: reqwest::Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().await.unwrap(),
        }
    }

    /// The body of a reply that must be a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{self:?}");
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn assert_problem(&self, status: u16, cause: &str) {
        assert_eq!(self.headers["content-type"], "application/problem+json", "{self:?}");
        let problem: Value = serde_json::from_str(&self.text).unwrap();
        assert!(
            self.status == status && problem["detail"].as_str().unwrap().contains(cause),
            "wanted {status} and {cause:?}: {problem}"
        );
        assert_eq!(problem["reason"].is_string(), matches!(status, 413 | 422), "{problem}");
    }
}

impl Client {
    pub fn new(url: &str, token: Option<&str>) -> Self {
        Self {
            url: url.into(),
            token: token.map(Into::into),
            http: reqwest::Client::builder()
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .build()
                .unwrap(),
        }
    }

    pub fn public(&self) -> Self {
        Self::new(&self.url, None)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::POST, path)).await
    }

    pub async fn post_json(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    /// Has the service read its catalog, and returns the catalog's state.
    pub async fn sync(&self) -> Value {
        self.post("/api/v1/catalog/sync").await.json()
    }

    pub async fn statement(&self, id: &str) -> Value {
        self.public().get(&format!("/api/v1/statements/{id}")).await.json()
    }

    pub async fn wait_for_status(&self, id: &str, status: &str) {
        let reached = async || (self.status_of(id).await == status).then_some(());
        super::eventually(&format!("{id} is {status}"), reached).await;
    }

    /// Each as its kind and its message.
    pub async fn alarms(&self) -> Vec<String> {
        let alarms = self.get("/api/v1/alarms").await.json();
        let line = |alarm: &Value| {
            format!("{}: {}", alarm["kind"].as_str().unwrap(), alarm["message"].as_str().unwrap())
        };
        alarms["items"].as_array().unwrap().iter().map(line).collect()
    }

    /// Newest first.
    pub async fn findings(&self) -> Vec<Value> {
        self.get("/api/v1/findings").await.json()["items"].as_array().unwrap().clone()
    }

    pub async fn publish(&self, finding: &Value) -> Reply {
        self.post(&format!("/api/v1/findings/{}/publish", finding["id"].as_str().unwrap())).await
    }

    pub fn archive(bytes: Vec<u8>) -> Form {
        Form::new().part("archive", Part::bytes(bytes).file_name("upload"))
    }

    /// A form that has each file as a part of its own.
    pub fn files(tree: Tree) -> Form {
        let add = |form: Form, (path, content)| form.part("file", Part::bytes(content).file_name(path));
        tree.0.into_iter().fold(Form::new().percent_encode_noop(), add)
    }

    /// Submits, and waits for the verdict.
    pub async fn send(&self, form: Form) -> Reply {
        Reply::to(self.request(Method::POST, "/api/v1/submissions?wait=1800").multipart(form)).await
    }

    pub async fn check(&self, tree: &Tree) -> Value {
        self.send(Self::archive(tree.tar_gz())).await.json()
    }

    /// Submits without waiting, and returns the submission's URL path.
    pub async fn enqueue(&self, tree: &Tree) -> String {
        let reply = Reply::to(
            self.request(Method::POST, "/api/v1/submissions").multipart(Self::archive(tree.tar_gz())),
        )
        .await;
        assert_eq!(reply.status, 201, "{reply:?}");
        reply.headers["location"].to_str().unwrap().into()
    }

    pub async fn finished(&self, submission: &str) -> Value {
        self.get(&format!("{submission}?wait=1800")).await.json()
    }

    /// The steps that ran, or are to run, for a submission.
    pub async fn steps(&self, submission: &Value) -> Vec<Value> {
        let steps = self
            .get(&format!("/api/v1/submissions/{}/steps", submission["id"].as_str().unwrap()))
            .await
            .json();
        steps["items"].as_array().unwrap().clone()
    }

    pub async fn status_of(&self, statement: &str) -> String {
        self.statement(statement).await["status"].as_str().unwrap().into()
    }
}
