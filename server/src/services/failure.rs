use std::time::Duration;

use proofhouse_core::upload::{IntakeError, Refusal};
use proofhouse_core::{BlobLost, Reason};
use proofhouse_queue::DatabaseError;

/// Why a request is not carried out.
#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// Names the cause.
    pub detail: String,
}

#[derive(Clone, Copy, Debug)]
pub enum FailureKind {
    BadRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    Stalled,
    Conflict,
    Gone,
    /// A submission is turned away before it is queued.
    Refused {
        reason: Reason,
        too_large: bool,
    },
    /// With how long to hold back.
    TooMany(Duration),
    Unavailable,
}

macro_rules! constructors {
    ($($name:ident: $kind:ident),*) => {$(
        pub fn $name(detail: impl Into<String>) -> Self {
            Self { kind: FailureKind::$kind, detail: detail.into() }
        }
    )*};
}

impl Failure {
    constructors! {
        bad_request: BadRequest, unauthorized: Unauthorized, forbidden: Forbidden, not_found: NotFound,
        stalled: Stalled, conflict: Conflict, gone: Gone, unavailable: Unavailable
    }

    pub fn too_many(detail: String, wait: Duration) -> Self {
        Self { kind: FailureKind::TooMany(wait), detail }
    }
}

impl From<Refusal> for Failure {
    fn from(Refusal { reason, detail, too_large }: Refusal) -> Self {
        Self { kind: FailureKind::Refused { reason, too_large }, detail }
    }
}

impl From<anyhow::Error> for Failure {
    /// The cause goes to the log, and not to the client.
    fn from(error: anyhow::Error) -> Self {
        if let Some(lost) = error.downcast_ref::<BlobLost>() {
            return Self::gone(format!(
                "{lost}, and has to be sent again; old submissions keep their files only if accepted"
            ));
        }
        tracing::error!("a request failed: {error:#}");
        Self::unavailable("the service could not answer; please try again")
    }
}

impl From<DatabaseError> for Failure {
    fn from(error: DatabaseError) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl From<IntakeError> for Failure {
    fn from(error: IntakeError) -> Self {
        match error {
            IntakeError::Refused(refusal) => refusal.into(),
            IntakeError::Failed(error) => error.into(),
        }
    }
}
