//! The multipart form of a new submission.

use std::fs::File;
use std::io::{Read, Write};
use std::pin::pin;
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use bytesize::ByteSize;
use futures::FutureExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use multer::{Field, Multipart};
use proofhouse_core::upload::{Intake, MAX_FILE, MAX_FILES, MAX_UNPACKED, Refusal, Request};
use proofhouse_core::{Files, decode_text};
use tokio::runtime::Handle;
use utoipa::ToSchema;

use crate::services::{Service, Upload};

/// The files, and room for their headers.
pub const MAX_BODY: ByteSize = ByteSize(MAX_UNPACKED.as_u64() + (64 << 20));
pub const MAX_MANIFEST: ByteSize = ByteSize::mib(16);
const MAX_FIELD: ByteSize = ByteSize::kib(4);
const MAX_PARTS: usize = 2 * MAX_FILES;
const CHUNK: u64 = 64 << 10;
/// How many chunks the parser may take with nothing to show for them.
const MAX_CHUNKS: usize = 4;

#[derive(ToSchema)]
#[schema(as = SubmissionForm)]
#[expect(dead_code, reason = "it describes what `read` takes piece by piece")]
pub struct Fields {
    /// `project/harness/name`. The default is what the `proof.yaml` files claim, or all that a filled-in file had open.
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
    /// A shorter time limit for each step than the service's, such as `30s`.
    #[schema(required = false)]
    timeout: String,
    /// JSON, from each path of the submission to its SHA-256. Files that were sent before may be left out.
    #[schema(required = false)]
    manifest: String,
}

/// This blocks.
pub fn read(service: &Service, body: File, boundary: String) -> Intake<(Request, Upload)> {
    let (parser, chunks) = unbounded();
    let (mut form, mut feed) = (Multipart::new(chunks, boundary), Feed { body, parser });
    let (mut request, mut upload) = (Request::default(), Upload::new()?);
    let mut has_archive = false;
    for _ in 0..MAX_PARTS {
        let Some(field) = feed.until(form.next_field())? else { return Ok((request, upload)) };
        match field.name().unwrap_or_default() {
            "statement" => {
                let id = feed.text(field)?;
                match id.parse() {
                    Ok(citation) => request.add(citation),
                    Err(_) => {
                        return Err(
                            Refusal::new(Handle::current().block_on(service.describe_unknown(&id))?).into()
                        );
                    }
                }
            }
            "bound" if request.bound.is_none() => {
                request.bound = Some(feed.text(field)?.parse().map_err(Refusal::new)?)
            }
            "timeout" if request.timeout.is_none() => {
                let time = humantime::parse_duration(&feed.text(field)?);
                let time = time
                    .map_err(|cause| Refusal::new(format!("`timeout` must be such as 30s or 5m: {cause}")))?;
                request.timeout = Some(Duration::from_secs(time.as_secs()));
            }
            "manifest" => upload.add_manifest(parse_manifest(&feed.bytes(field, MAX_MANIFEST)?)?)?,
            "file" => {
                let name = field.file_name().map(str::to_owned);
                let name = name.ok_or_else(|| {
                    Refusal::new("a `file` part has no file name; with curl, write -F file=@Proof.v")
                })?;
                upload.add_file(&name, &feed.bytes(field, MAX_FILE)?[..])?;
            }
            "archive" if !std::mem::replace(&mut has_archive, true) => {
                let mut archive = tempfile::tempfile().context("cannot create a temporary file")?;
                feed.copy(field, MAX_BODY, &mut archive)?;
                upload.add_archive(archive)?;
            }
            name @ ("archive" | "bound" | "timeout") => {
                return Err(Refusal::new(format!("the form has more than one `{name}`")).into());
            }
            name => {
                let known = "`statement`, `bound`, `timeout`, `archive`, `file` and `manifest`";
                return Err(Refusal::new(format!(
                    "the form has a field `{name:.60}`; the fields are {known}"
                ))
                .into());
            }
        }
    }
    Err(Refusal::too_large(format!("there are more than {MAX_FILES} files")).into())
}

pub fn parse_manifest(json: &[u8]) -> Result<Files, Refusal> {
    serde_json::from_str(&decode_text(json)).map_err(|cause| {
        Refusal::new(format!("the manifest must be a JSON object from each path to its SHA-256: {cause}"))
    })
}

/// Gives the parser bytes only when it is stuck. Left to itself, it takes all that it can get into memory.
struct Feed {
    body: File,
    parser: UnboundedSender<std::io::Result<Bytes>>,
}

impl Feed {
    fn until<T>(&mut self, parsed: impl Future<Output = multer::Result<T>>) -> Intake<T> {
        let mut parsed = pin!(parsed);
        for _ in 0..=MAX_CHUNKS {
            if let Some(parsed) = parsed.as_mut().now_or_never() {
                return Ok(parsed.map_err(|cause| Refusal::new(format!("the form is malformed: {cause}")))?);
            }
            let mut chunk = Vec::new();
            match (&self.body).take(CHUNK).read_to_end(&mut chunk).context("cannot read a temporary file")? {
                0 => self.parser.close_channel(),
                _ => self.parser.unbounded_send(Ok(chunk.into())).context("the parser is gone")?,
            }
        }
        Err(Refusal::new("the form is malformed: its boundary is missing, or a part's headers do not end")
            .into())
    }

    fn copy(&mut self, mut field: Field<'_>, limit: ByteSize, to: &mut impl Write) -> Intake<()> {
        let mut size = 0;
        while let Some(chunk) = self.until(field.chunk())? {
            size += chunk.len() as u64;
            if size > limit.as_u64() {
                let name = field.file_name().or(field.name()).unwrap_or_default();
                return Err(Refusal::too_large(format!("{name:.200} is larger than {limit}")).into());
            }
            to.write_all(&chunk).context("cannot write a temporary file")?;
        }
        Ok(())
    }

    fn bytes(&mut self, field: Field<'_>, limit: ByteSize) -> Intake<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(field, limit, &mut bytes).map(|()| bytes)
    }

    fn text(&mut self, field: Field<'_>) -> Intake<String> {
        Ok(decode_text(&self.bytes(field, MAX_FIELD)?).trim().into())
    }
}
