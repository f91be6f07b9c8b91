//! Where Amazon's S3 answers otherwise than the store that the tests can run.

use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use proofhouse_core::Digest;
use proofhouse_store::Blobs;

use crate::support::{proofhouse, run, text};

/// It lists one blob, answers 403 for it, and fails each part of an upload.
struct Bucket {
    endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Bucket {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let bucket =
            Self { endpoint: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = bucket.requests.clone();
        let answer = async move |request: Request| {
            let (method, uri, lost) =
                (request.method().clone(), request.uri().to_string(), Digest::of("lost").to_string());
            axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap();
            requests.lock().unwrap().push(format!("{method} {uri}"));
            let listing = format!(
                "<ListBucketResult><Contents><Key>{}/{lost}</Key><Size>4</Size>\
                 <LastModified>2026-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>",
                &lost[..2]
            );
            match method {
                Method::GET if uri.contains("list-type") => listing.into_response(),
                Method::GET if uri.ends_with(&lost) => StatusCode::FORBIDDEN.into_response(),
                Method::POST => "<Result><UploadId>7</UploadId></Result>".into_response(),
                Method::PUT if uri.contains("partNumber") => StatusCode::BAD_REQUEST.into_response(),
                _ => ([("etag", "\"1\""), ("last-modified", "Thu, 01 Jan 2026 00:00:00 GMT")], "")
                    .into_response(),
            }
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        bucket
    }

    async fn copy(&self, from: &str, to: &str) -> (i32, String) {
        let mut copy = proofhouse(&["blobs", "copy", from, to]);
        copy.env("AWS_ENDPOINT", &self.endpoint).env("AWS_ALLOW_HTTP", "true");
        copy.env("AWS_ACCESS_KEY_ID", "a").env("AWS_SECRET_ACCESS_KEY", "b");
        tokio::task::spawn_blocking(move || run(&mut copy)).await.unwrap()
    }
}

#[tokio::test]
async fn a_forbidden_blob_counts_as_lost_and_a_failed_upload_is_aborted() {
    let (bucket, folder) = (Bucket::start().await, tempfile::TempDir::new().unwrap());
    let (status, output) = bucket.copy("s3://bucket", text(folder.path())).await;
    assert!(status == 2 && output.contains("were left out"), "{output}");

    Blobs::in_folder(folder.path()).unwrap().put(vec![0; 35 << 20]).await.unwrap();
    assert_eq!(bucket.copy(text(folder.path()), "s3://bucket").await.0, 2);
    let requests = bucket.requests.lock().unwrap();
    assert!(
        requests.iter().any(|request| request.starts_with("DELETE") && request.ends_with("uploadId=7")),
        "{requests:#?}"
    );
}

#[test]
fn a_profile_is_refused_with_what_to_do_instead() {
    let mut copy = proofhouse(&["blobs", "copy", "s3://from", "s3://to"]);
    copy.env("AWS_PROFILE", "staging")
        .env_remove("AWS_ACCESS_KEY_ID")
        .env("AWS_ENDPOINT", "http://127.0.0.1:9");
    let (status, output) = run(&mut copy);
    assert!(status == 2 && output.contains("export-credentials"), "{output}");
}
