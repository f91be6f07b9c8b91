//! GitHub's deliveries: whether one is genuine, and what it asks of us.

use hmac::{Hmac, KeyInit, Mac};
use proofhouse_core::pull_request::Subject;
use proofhouse_store::Notice;
use serde::Deserialize;
use sha2::Sha256;

use super::Repository;

/// `signature` is the header `X-Hub-Signature-256`.
pub fn is_signed(secret: &str, body: &[u8], signature: &[u8]) -> bool {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
    let tag = signature.strip_prefix(b"sha256=").and_then(|digits| hex::decode(digits).ok());
    tag.is_some_and(|tag| mac.chain_update(body).verify_slice(&tag).is_ok())
}

#[derive(Deserialize)]
struct Form {
    payload: String,
}

/// The content type is not signed, so the body has to tell which kind it is.
pub fn payload(body: &[u8]) -> Option<serde_json::Value> {
    let in_form = || serde_json::from_str(&serde_urlencoded::from_bytes::<Form>(body).ok()?.payload).ok();
    serde_json::from_slice(body).ok().or_else(in_form)
}

/// `None` for an event that is not ours, or that changes nothing.
pub fn notice(event: &str, payload: &serde_json::Value, repository: &Repository) -> Option<Notice> {
    let text = |pointer| payload.pointer(pointer)?.as_str();
    text("/repository/full_name").filter(|name| name.eq_ignore_ascii_case(&repository.0))?;
    let pull = || Some(Subject::PullRequest(payload.pointer("/pull_request/number")?.as_u64()?));
    let group = || text("/merge_group/head_ref")?.parse().ok();
    Some(match (event, text("/action").unwrap_or_default()) {
        ("pull_request", "opened" | "synchronize" | "ready_for_review" | "closed")
        | ("pull_request_review", "submitted" | "dismissed") => Notice::Changed(pull()?),
        ("pull_request", "edited") if payload.pointer("/changes/base").is_some() => Notice::Changed(pull()?),
        ("pull_request", "reopened") => Notice::Reopened(pull()?),
        ("merge_group", "checks_requested") => Notice::Changed(group()?),
        ("merge_group", "destroyed") => {
            Notice::Dropped(group()?, text("/merge_group/head_sha")?.parse().ok()?)
        }
        ("check_run", "rerequested") => Notice::Rerun(text("/check_run/head_sha")?.parse().ok()?),
        ("check_suite", "rerequested") => Notice::Rerun(text("/check_suite/head_sha")?.parse().ok()?),
        // A sync that finds nothing new is cheap, so any branch will do.
        ("push", _) if text("/ref")?.starts_with("refs/heads/") => Notice::Pushed,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_match_githubs_test_vector() {
        let signature = b"sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        assert!(is_signed("It's a Secret to Everybody", b"Hello, World!", signature));
        assert!(!is_signed("It's a Secret to Everybody", b"Hello, World?", signature));
        assert!(!is_signed("It's a Secret to Everybody", b"Hello, World!", &signature[..39]));
    }
}
