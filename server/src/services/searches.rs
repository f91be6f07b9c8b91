//! The queries of lists, as programs and forms send them.

use std::str::FromStr;

use proofhouse_core::Status;
use proofhouse_store::{Filter, SubmissionFilter, SubmissionPage};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::{Caller, Failure};

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct StatementSearch {
    /// Part of the id, in any case
    pub q: String,
    /// Such as `open` or `proved`
    pub status: String,
    pub kind: String,
    pub project: String,
    /// The `next` of the page before
    #[serde(alias = "after")]
    pub cursor: String,
    /// 100 by default, and at most 1000
    pub limit: Option<u32>,
}

impl StatementSearch {
    pub fn filter(&self) -> Result<Filter, Failure> {
        Ok(Filter {
            status: given(
                &self.status,
                &format!("a `status`, which must be one of {}", Status::names().join(", ")),
            )?,
            project: given(&self.project, "text")?,
            kind: given(&self.kind, "text")?,
            text: given(&self.q, "text")?,
            after: given(&self.cursor, "text")?,
            ..Filter::default()
        })
    }
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct SubmissionSearch {
    /// `queued`, `running` or `done`
    pub state: String,
    /// `accepted`, `rejected`, `error` or `cancelled`
    pub verdict: String,
    /// `request`, `pull_request`, `upkeep`, `preview` or `sweep`
    pub purpose: String,
    /// The id of a statement, a harness or a project
    pub statement: String,
    /// Only a maintainer sees the submissions of other accounts
    pub account: String,
    /// The `next` of the page before
    pub cursor: String,
    /// 100 by default, and at most 1000
    pub limit: Option<u32>,
}

impl SubmissionSearch {
    pub async fn run(&self, caller: &Caller) -> Result<SubmissionPage, Failure> {
        let mut filter = SubmissionFilter {
            account: given(&self.account, "an account's name")?,
            state: given(&self.state, "a state: queued, running or done")?,
            purpose: given(&self.purpose, "a purpose: request, pull_request, upkeep, preview or sweep")?,
            verdict: given(&self.verdict, "a verdict: accepted, rejected, error or cancelled")?,
            statement: given(&self.statement, "text")?,
            after: given(&self.cursor, "a cursor")?,
        };
        let own = &caller.identity.account;
        if !caller.is_maintainer() && filter.account.get_or_insert_with(|| own.clone()) != own {
            return Ok(SubmissionPage::default());
        }
        Ok(caller.service.database.submissions(&filter, page_size(self.limit)).await?)
    }
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct FindingSearch {
    /// `private`, `published`, `committed` or `revoked`
    pub state: String,
    /// The `next` of the page before
    pub cursor: String,
    /// 100 by default, and at most 1000
    pub limit: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Older {
    /// The `next` of the page before
    pub cursor: Option<i64>,
}

/// A query's parameter. A form sends its empty fields too.
pub fn given<T: FromStr>(value: &str, expected: &str) -> Result<Option<T>, Failure> {
    if value.contains('\0') {
        return Err(Failure::bad_request("the query has a NUL character in it"));
    }
    let value = Some(value.trim()).filter(|value| !value.is_empty());
    value
        .map(|value| {
            value
                .parse()
                .map_err(|_| Failure::bad_request(format!("{:?} is not {expected}", format!("{value:.100}"))))
        })
        .transpose()
}

pub fn page_size(limit: Option<u32>) -> u32 {
    limit.unwrap_or(100).clamp(1, 1000)
}
