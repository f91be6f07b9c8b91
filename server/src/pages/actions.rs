//! The one target of all the forms that change something.

use axum::body::Bytes;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use proofhouse_core::attempt::BatchId;
use proofhouse_core::finding::FindingId;
use proofhouse_core::pull_request::CheckId;
use proofhouse_core::{AccountName, Priority, Role, StatementId, SubmissionId};
use proofhouse_store::Identity;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_with::{DisplayFromStr, serde_as};
use uuid::Uuid;

use super::operations;
use super::session::{Visitor, go_to};
use crate::services::Failure;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    csrf: String,
    /// The page that the form was on.
    back: String,
}

#[serde_as]
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
enum Action {
    SignOut,
    Cancel {
        id: SubmissionId,
    },
    CancelBatch {
        id: BatchId,
    },
    Retry {
        id: SubmissionId,
    },
    Priority {
        id: SubmissionId,
        priority: Priority,
    },
    Revoke {
        id: SubmissionId,
        statement: StatementId,
        reason: String,
    },
    Restore {
        id: SubmissionId,
        statement: StatementId,
    },
    Drain {
        id: Uuid,
    },
    Resume {
        id: Uuid,
    },
    Sync,
    Sweep,
    RetireCache,
    ClaimStorage,
    Preview {
        id: String,
    },
    Apply {
        id: String,
        allow_unscreened: Option<String>,
    },
    Approve {
        id: CheckId,
    },
    Rerun {
        id: CheckId,
    },
    Publish {
        id: FindingId,
    },
    Dismiss {
        #[serde_as(as = "DisplayFromStr")]
        id: i64,
    },
    CreateToken {
        account: AccountName,
        role: Role,
    },
    RevokeToken {
        #[serde_as(as = "DisplayFromStr")]
        id: i64,
    },
}

fn parse<T: DeserializeOwned>(form: &[u8]) -> Result<T, Failure> {
    serde_urlencoded::from_bytes(form)
        .map_err(|cause| Failure::bad_request(format!("{:.500}", cause.to_string())))
}

pub async fn perform(mut visitor: Visitor, headers: HeaderMap, form: Bytes) -> Result<Response, Failure> {
    let Envelope { csrf, mut back } = parse(&form)?;
    let caller = visitor.signed_in()?;
    visitor.check_form(&headers, &csrf)?;
    let maintainer = visitor.maintainer();
    match parse(&form)? {
        Action::SignOut => return visitor.sign_out().await,
        Action::Cancel { id } => drop(caller.cancel(id).await?),
        Action::CancelBatch { id } => _ = caller.cancel_batch(id).await?,
        Action::Retry { id } => back = format!("/submissions/{}", maintainer?.retry(id).await?),
        Action::Priority { id, priority } => maintainer?.set_priority(id, priority).await?,
        Action::Revoke { id, statement, reason } => maintainer?.revoke(id, Some(&statement), &reason).await?,
        Action::Restore { id, statement } => maintainer?.restore(id, Some(&statement)).await?,
        Action::ClaimStorage => {
            back = maintainer?.claim_storage().await.map(|()| "/operations/audit".into())?
        }
        Action::Drain { id } => maintainer?.set_draining(id, true).await?,
        Action::Resume { id } => maintainer?.set_draining(id, false).await?,
        Action::Sync => drop(maintainer?.sync().await?),
        Action::Sweep => back = maintainer?.sweep().await.map(|_| "/submissions?purpose=sweep".into())?,
        Action::RetireCache => back = maintainer?.retire_cache().await.map(|_| "/operations/audit".into())?,
        Action::Preview { id } => {
            back = format!("/operations/previews/{}", maintainer?.start_preview(&id).await?.image)
        }
        Action::Apply { id, allow_unscreened } => {
            drop(maintainer?.apply_preview(&id, allow_unscreened.is_some()).await?)
        }
        Action::Approve { id } => maintainer?.approve(id).await?,
        Action::Rerun { id } => maintainer?.rerun(id).await?,
        Action::Publish { id } => maintainer?.publish(id).await?,
        Action::Dismiss { id } => maintainer?.dismiss_alarm(id).await?,
        Action::RevokeToken { id } => maintainer?.revoke_token(id).await?,
        Action::CreateToken { account, role } => {
            let token = maintainer?.create_token(&Identity { account, role }).await?;
            visitor.here = back;
            return Ok(operations::tokens_with(&visitor, Some(token)).await?.into_response());
        }
    }
    Ok(go_to(&back).into_response())
}
