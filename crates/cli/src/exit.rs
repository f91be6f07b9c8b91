pub const REJECTED: u8 = 1;
/// The status of every failure that is not a rejection.
pub const NOT_JUDGED: u8 = 2;
