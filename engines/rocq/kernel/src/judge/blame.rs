//! How judging fails.

use crate::api::{Finding, Name, Refusal};
use crate::fault::Fault;

/// Anything but a success.
pub type Judged<T> = Result<T, Box<Finding>>;

/// For `map_err`: puts a fault down to `name`.
pub fn blame(name: &Name) -> impl Fn(Box<Fault>) -> Box<Finding> {
    |fault| Box::new(Finding::Refused(Refusal { name: name.clone(), fault: *fault }))
}

pub fn wrong(why: String) -> Box<Finding> {
    Box::new(Finding::WrongStatement { why })
}
