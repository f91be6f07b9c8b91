//! Bodies and queries, as people and forms send them.

use std::str::FromStr;

use proofhouse_core::decode_text;
use serde::de::DeserializeOwned;

use super::Problem;

/// Takes JSON under any content type, since `curl -d` names another.
pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    serde_json::from_str(&decode_text(body)).map_err(|cause| {
        Problem::bad_request(format!("the body is not the JSON that this route takes: {cause}"))
    })
}

/// A query's parameter. A form sends its empty fields too.
pub fn given<T: FromStr>(value: &str, expected: &str) -> Result<Option<T>, Problem> {
    if value.contains('\0') {
        return Err(Problem::bad_request("the query has a NUL character in it"));
    }
    let value = Some(value.trim()).filter(|value| !value.is_empty());
    value
        .map(|value| {
            value
                .parse()
                .map_err(|_| Problem::bad_request(format!("{:?} is not {expected}", format!("{value:.100}"))))
        })
        .transpose()
}

pub fn page_size(limit: Option<u32>) -> u32 {
    limit.unwrap_or(100).clamp(1, 1000)
}
