//! The multipart form of a new submission.

use std::time::Duration;

use anyhow::Context;
use axum::extract::multipart::{Field, Multipart, MultipartError};
use axum::http::StatusCode;
use proofhouse_model::upload::{MAX_FILE, MAX_FILES, MAX_UNPACKED, Refusal, Request};
use proofhouse_model::{Files, decode_text};
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use crate::Service;
use crate::intake::{IntakeError, Upload};

/// The files, and room for their headers.
pub const MAX_BODY: usize = MAX_UNPACKED.as_u64() as usize + (64 << 20);
pub const MAX_MANIFEST: usize = 16 << 20;
const MAX_FIELD: usize = 4096;
const MAX_PARTS: usize = 2 * MAX_FILES;
const DRAINING: Duration = Duration::from_secs(2);

type Result<T> = std::result::Result<T, IntakeError>;

#[derive(ToSchema)]
#[schema(as = SubmissionForm)]
#[expect(dead_code, reason = "it describes what `read` takes piece by piece")]
pub struct Fields {
    /// `project/harness/name`. The default is what the `proof.yaml` files claim.
    #[schema(required = false)]
    statement: Vec<String>,
    /// A tar, tar.gz, tar.zst or zip file.
    #[schema(format = Binary, required = false)]
    archive: String,
    /// Each is named by its path.
    #[schema(value_type = Vec<String>, format = Binary, required = false)]
    file: Vec<String>,
    /// Such as `1/1000`, for a statement of kind `bound`.
    #[schema(required = false)]
    bound: String,
    /// JSON, from each path of the submission to its SHA-256. Files that were sent before may be left out.
    #[schema(required = false)]
    manifest: String,
}

pub async fn read(service: &Service, form: &mut Multipart) -> Result<(Request, Upload)> {
    let (mut request, mut upload) = (Request::default(), Upload::new()?);
    let mut has_archive = false;
    for _ in 0..MAX_PARTS {
        let Some(field) = form.next_field().await.map_err(malformed)? else { return Ok((request, upload)) };
        match field.name().unwrap_or_default() {
            "statement" => {
                let id = text(field).await?;
                match id.parse() {
                    Ok(citation) => request.add(citation),
                    Err(_) => return Err(Refusal::new(service.describe_unknown(&id).await?).into()),
                }
            }
            "bound" if request.bound.is_none() => {
                request.bound = Some(text(field).await?.parse().map_err(Refusal::new)?)
            }
            "manifest" => upload.add_manifest(parse_manifest(&bytes(field, MAX_MANIFEST).await?)?)?,
            "file" => {
                let name = field.file_name().map(str::to_owned);
                let name = name.ok_or_else(|| {
                    Refusal::new("a `file` part has no file name; with curl, write -F file=@Proof.v")
                })?;
                let content = bytes(field, MAX_FILE.as_u64() as usize).await?;
                upload = blocking(upload, move |upload| upload.add_file(&name, &content[..])).await?;
            }
            "archive" if !std::mem::replace(&mut has_archive, true) => {
                let archive = spool(field).await?;
                upload = blocking(upload, move |upload| upload.add_archive(archive)).await?;
            }
            name @ ("archive" | "bound") => {
                return Err(Refusal::new(format!("the form has more than one `{name}`")).into());
            }
            name => {
                let known = "`statement`, `bound`, `archive`, `file` and `manifest`";
                return Err(Refusal::new(format!(
                    "the form has a field `{name:.60}`; the fields are {known}"
                ))
                .into());
            }
        }
    }
    Err(Refusal::too_large(format!("there are more than {MAX_FILES} files")).into())
}

/// Reads on for a moment after a refusal. A client that is still sending would otherwise see a
/// broken connection, and not the cause.
pub async fn drain(form: &mut Multipart) {
    let _ =
        tokio::time::timeout(DRAINING, async { while let Ok(Some(_)) = form.next_field().await {} }).await;
}

pub fn parse_manifest(json: &[u8]) -> std::result::Result<Files, Refusal> {
    serde_json::from_str(&decode_text(json)).map_err(|cause| {
        Refusal::new(format!("the manifest must be a JSON object from each path to its SHA-256: {cause}"))
    })
}

async fn blocking(
    mut upload: Upload,
    add: impl FnOnce(&mut Upload) -> Result<()> + Send + 'static,
) -> Result<Upload> {
    spawn_blocking(move || add(&mut upload).map(|()| upload)).await.context("unpacking broke off")?
}

async fn text(field: Field<'_>) -> Result<String> {
    Ok(decode_text(&bytes(field, MAX_FIELD).await?).trim().into())
}

async fn bytes(mut field: Field<'_>, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(malformed)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > limit {
            let name = field.file_name().or(field.name()).unwrap_or_default();
            return Err(Refusal::too_large(format!(
                "{name:.200} is larger than {}",
                bytesize::ByteSize(limit as u64)
            ))
            .into());
        }
    }
    Ok(bytes)
}

async fn spool(mut field: Field<'_>) -> Result<std::fs::File> {
    const FAILED: &str = "cannot write a temporary file";
    let mut file = tokio::fs::File::from_std(tempfile::tempfile().context(FAILED)?);
    while let Some(chunk) = field.chunk().await.map_err(malformed)? {
        file.write_all(&chunk).await.context(FAILED)?;
    }
    file.flush().await.context(FAILED)?;
    Ok(file.into_std().await)
}

fn malformed(error: MultipartError) -> Refusal {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(),
        _ => Refusal::new(format!("the form is malformed: {}", error.body_text())),
    }
}

pub fn too_large() -> Refusal {
    Refusal::too_large(format!("the upload is larger than {MAX_UNPACKED}"))
}
