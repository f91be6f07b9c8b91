use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::step::StepKind;

/// Where a submission's time went. Cached steps took none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Timing {
    /// The longest chain of dependent steps: no number of workers would have been faster.
    pub critical_path: Vec<StepTime>,
    pub slowest_files: Vec<StepTime>,
    pub peak_memory_bytes: u64,
    pub compile_ms: u64,
    pub recheck_ms: u64,
    pub judge_ms: u64,
    pub files_compiled: u32,
    pub files_cached: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct StepTime {
    pub kind: StepKind,
    pub subject: String,
    pub duration_ms: u64,
    pub peak_memory_bytes: u64,
}
