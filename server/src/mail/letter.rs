//! What a mail says, and its form on the wire.

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use lettre::Message;
use lettre::message::header::{ContentDisposition, ContentTransferEncoding, ContentType};
use lettre::message::{Attachment, Body, Mailbox, MultiPart, SinglePart};
use proofhouse_core::finding::{Finding, FindingState};
use proofhouse_core::{BlobLost, Digest, Files, HarnessId, printable};
use proofhouse_store::{Mail, Topic};

use crate::services::Recipients;
use crate::services::Service;

const BLAND_SUBJECT: &str = "A message from Proofhouse";
const SOURCES: &str = "sources.tar.gz";

pub struct Letter {
    subject: String,
    text: String,
    attachments: Vec<(String, Vec<u8>)>,
}

impl Service {
    /// With up to `room` bytes of attachments.
    pub(super) async fn letter(&self, mail: &Mail, room: usize) -> Result<Letter> {
        match &mail.topic {
            Topic::BuildProblem { problem } => Ok(Letter::of_build_problem(&mail.harness, problem)),
            Topic::Finding { finding } => {
                let finding = self.database.finding(*finding).await?.context("the finding is gone")?;
                self.letter_of_finding(&finding, room).await
            }
        }
    }

    async fn letter_of_finding(&self, finding: &Finding, mut room: usize) -> Result<Letter> {
        let (mut attachments, mut left_out) = (Vec::new(), Vec::new());
        let mut read = async |blob: Digest| match self.blobs.get(blob).await {
            Ok(bytes) => Ok(room.checked_sub(bytes.len()).inspect(|left| room = *left).map(|_| bytes)),
            // The project should hear of it all the same.
            Err(error) if error.is::<BlobLost>() => Ok(None),
            Err(error) => Err(error),
        };
        for (name, blob) in finding.report.files.iter().chain(&finding.report.patches) {
            match read(*blob).await? {
                Some(bytes) => attachments.push((name.replace('/', "-"), bytes)),
                None => left_out.push(printable(name)),
            }
        }
        let (mut sources, wanted) = (Vec::new(), self.sources_of(finding).await?);
        for (path, blob) in &wanted {
            let Some(bytes) = read(*blob).await? else { break };
            sources.push((path, bytes));
        }
        if sources.len() < wanted.len() {
            left_out.push(SOURCES.into());
        } else if !sources.is_empty() {
            attachments.push((SOURCES.into(), archive(sources)?));
        }

        let mut text =
            format!("Statement: {}\nFinding:   {}\n\n{}", finding.statement, finding.id, finding.report);
        if !left_out.is_empty() {
            text += &format!("\nPlease ask us for what could not be attached: {}\n", left_out.join(", "));
        }
        if finding.state == FindingState::Private {
            text += "\nThis is private, and there is no deadline. Please reply once it may be\npublished.\n";
        }
        Ok(Letter { subject: format!("A finding in {}", finding.statement), text, attachments })
    }

    /// The files that it rests on, unless its report has them all.
    async fn sources_of(&self, finding: &Finding) -> Result<Files> {
        let problem = proofhouse_catalog::problem(&self.database.job(finding.submission).await?)?;
        let records = self.database.records(finding.submission).await?;
        let record = records.iter().find(|record| record.statement == finding.statement);
        let library = record.map_or(&[][..], |record| &record.evidence.library);
        let claim = problem.claims.iter().find(|claim| claim.statement == finding.statement);
        let files = claim.map(|claim| problem.files_behind(claim, library)).unwrap_or_default();
        let is_reported = |blob: &Digest| finding.report.files.values().any(|reported| reported == blob);
        Ok(if files.values().all(is_reported) { Files::new() } else { files })
    }
}

fn archive(files: Vec<(&String, Vec<u8>)>) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, path, &bytes[..])?;
    }
    Ok(archive.into_inner()?.finish()?)
}

impl Letter {
    fn of_build_problem(harness: &HarnessId, problem: &str) -> Self {
        let text = format!(
            "Nothing can be checked against {harness}:\n\n{}\n\nYou will not be told of this problem again.\n",
            printable(problem)
        );
        Self { subject: format!("A build problem in {harness}"), text, attachments: Vec::new() }
    }

    /// With a key, nothing outside the encrypted part says what it is about.
    pub fn into_message(self, id: uuid::Uuid, from: &Mailbox, to: &Recipients) -> Result<Message> {
        let mut content = MultiPart::mixed().singlepart(SinglePart::plain(self.text));
        for (name, bytes) in self.attachments {
            // Any other encoding may change the ends of lines.
            let body = Body::new_with_encoding(bytes, ContentTransferEncoding::Base64)
                .ok()
                .context("cannot encode a file")?;
            content =
                content.singlepart(Attachment::new(name).body(body, "application/octet-stream".parse()?));
        }
        // A mail that is sent twice, after a crash, has the same id both times.
        let head = Message::builder().message_id(Some(format!("<{id}@{}>", from.email.domain())));
        let head = to
            .copies
            .iter()
            .cloned()
            .fold(head.from(from.clone()).to(to.primary.clone()), |head, copy| head.cc(copy));
        let Some(key) = &to.key else { return Ok(head.subject(self.subject).multipart(content)?) };

        // RFC 3156.
        let part = |kind: &str| anyhow::Ok(SinglePart::builder().header(ContentType::parse(kind)?));
        let sealed =
            part("application/octet-stream")?.header(ContentDisposition::inline_with_name("encrypted.asc"));
        let encrypted = MultiPart::encrypted("application/pgp-encrypted".into())
            .singlepart(part("application/pgp-encrypted")?.body(String::from("Version: 1\n")))
            .singlepart(sealed.body(key.encrypt(content.formatted())?));
        Ok(head.subject(BLAND_SUBJECT).multipart(encrypted)?)
    }
}
