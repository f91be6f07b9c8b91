//! How our types are written in Postgres: digests as `bytea`, and names and words as `text`.

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArgumentBuffer, PgHasArrayType, PgTypeInfo, PgValueRef};
use sqlx::{Decode, Encode, Postgres, Type};
use uuid::Uuid;

use crate::attempt::BatchId;
use crate::finding::{DeliveryState, FindingId, FindingState};
use crate::pull_request::{CheckId, Subject};
use crate::step::{InputsId, StepKey, StepKind};
use crate::warm::WarmKey;
use crate::{
    AccountName, ClaimKind, CommitId, Digest, EngineName, FormatName, Fraction, HarnessId, ImageId, Purpose,
    Reason, Role, Rules, State, StatementId, Status, SubmissionId, Verdict,
};

macro_rules! stored_as {
    ($stored:ty, $to:expr, $from:expr, for $($name:ty),*) => {$(
        impl Type<Postgres> for $name {
            fn type_info() -> PgTypeInfo {
                <$stored as Type<Postgres>>::type_info()
            }
        }

        impl PgHasArrayType for $name {
            fn array_type_info() -> PgTypeInfo {
                <$stored as PgHasArrayType>::array_type_info()
            }
        }

        impl Encode<'_, Postgres> for $name {
            fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
                let to: fn(&Self) -> $stored = $to;
                <$stored as Encode<Postgres>>::encode(to(self), buffer)
            }
        }

        impl Decode<'_, Postgres> for $name {
            fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
                let from: fn($stored) -> Result<Self, BoxDynError> = $from;
                from(<$stored as Decode<Postgres>>::decode(value)?)
            }
        }
    )*};
}

stored_as!([u8; 32], |digest| digest.bytes(), |bytes| Ok(bytes.into()), for Digest);
stored_as!(Digest, |id| id.0, |digest| Ok(Self(digest)), for ImageId, InputsId, Rules, StepKey, WarmKey);
stored_as!(Uuid, |id| id.0, |id| Ok(Self(id)), for BatchId, CheckId, FindingId, SubmissionId);
stored_as!(String, ToString::to_string, |text| Ok(text.parse()?), for
    AccountName, ClaimKind, CommitId, DeliveryState, EngineName, FindingState, FormatName, Fraction, HarnessId, Purpose, Reason, Role, State,
    StatementId, Status, StepKind, Subject, Verdict);
