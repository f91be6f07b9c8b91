//! What a client sends.

use std::collections::BTreeMap;
use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::Fraction;

pub const MAX_ATTEMPTS: usize = 10_000;
pub const MAX_ATTEMPT: ByteSize = ByteSize::mib(16);
pub const MAX_BATCH: ByteSize = ByteSize::mib(64);

/// Each attempt stays as it was written until its turn comes, so that a malformed one fails alone.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BatchRequest<Each> {
    /// For each attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Timeout>,
    pub attempts: Vec<Each>,
}

/// Other fields are passed over.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, expecting = "an object")]
pub struct Attempt {
    /// Any short value. It comes back with the result.
    #[schema(value_type = serde_json::Value)]
    pub label: Option<Box<RawValue>>,
    /// The id of one of the catalog's or, with `challenge`, the name of one of that file's.
    pub statement: Option<String>,
    /// A file with admitted theorems.
    pub challenge: Option<String>,
    /// The script that replaces `Admitted`.
    pub proof: Option<String>,
    /// The whole file.
    pub solution: Option<String>,
    /// Further files, or all, by their paths in a submission.
    pub files: Option<BTreeMap<String, String>>,
    pub bound: Option<Fraction>,
    /// In place of the batch's.
    pub timeout: Option<Timeout>,
}

/// Such as `"20s"`, or a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Box<RawValue>", into = "f64")]
pub struct Timeout(pub Duration);

/// As a tree, a value of the wrong kind could take a hundred times its size.
impl TryFrom<Box<RawValue>> for Timeout {
    type Error = String;

    fn try_from(json: Box<RawValue>) -> Result<Self, String> {
        let json = json.get();
        let time = match serde_json::from_str::<String>(json) {
            Ok(text) => humantime::parse_duration(&text).ok(),
            Err(_) => json.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        };
        time.map(Self).ok_or_else(|| format!("the timeout {json:.100} is not a time such as \"20s\""))
    }
}

impl From<Timeout> for f64 {
    fn from(timeout: Timeout) -> Self {
        timeout.0.as_secs_f64()
    }
}

impl utoipa::PartialSchema for Timeout {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        use utoipa::openapi::schema::{ObjectBuilder, SchemaType, Type};
        let either = ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::String, Type::Number]));
        either.description(Some("Such as `20s`, or a number of seconds")).into()
    }
}

impl ToSchema for Timeout {}
