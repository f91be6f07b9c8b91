//! The one way in for a submission, whether it comes over HTTP or from `proofhouse check`.

mod archive;
mod storing;
mod submit;
mod turns;
mod upload;

pub use storing::{CONCURRENT_WRITES, Stored};
pub use turns::Turns;
pub use upload::Upload;
