//! How the API's description shows the types that are written as text.

use utoipa::openapi::{KnownFormat, ObjectBuilder, RefOr, Schema, SchemaFormat, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::attempt::BatchId;
use crate::finding::FindingId;
use crate::pull_request::{CheckId, Subject};
use crate::{
    AccountName, CommitId, Digest, EngineName, Fraction, HarnessId, ImageId, Kind, Rules, StatementId,
    SubmissionId,
};

macro_rules! as_text {
    ($($name:ty: $description:literal $(as $format:ident)?,)*) => {$(
        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                let text = ObjectBuilder::new().schema_type(Type::String).description(Some($description));
                text$(.format(Some(SchemaFormat::KnownFormat(KnownFormat::$format))))?.into()
            }
        }

        impl ToSchema for $name {}
    )*};
}

as_text! {
    AccountName: "The name on a token, or `github:<login>`",
    BatchId: "The id of a batch of attempts" as Uuid,
    CheckId: "The id of a pull request's check" as Uuid,
    CommitId: "A git commit's full name",
    Digest: "A SHA-256, in hexadecimal",
    EngineName: "Such as `rocq`, `runs`, `unit-proof` or `smt`",
    FindingId: "A finding's id" as Uuid,
    Fraction: "Such as `1/1000`",
    HarnessId: "`project/harness`",
    ImageId: "A digest of an image's layers and environment",
    Kind: "`halts`, `agreement`, `bound`, `decidability`, `general`, `unit-proof`, `smt`, `theorem`, `definition`, or any other that the catalog has",
    Rules: "A digest of the checking rules",
    StatementId: "`project/harness/name`",
    Subject: "The git reference of a pull request or a merge group",
    SubmissionId: "A submission's id" as Uuid,
}
