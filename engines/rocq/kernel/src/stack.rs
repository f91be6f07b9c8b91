//! Recursion that only memory bounds. Terms can be millions of nodes deep.

/// More than the calls between two checks can use.
const MARGIN: usize = 256 << 10;
/// Large, since work that goes back and forth over a segment's end maps a new one each time.
const SEGMENT: usize = 256 << 20;

/// Runs `work` on a stack that it will seldom have to extend.
pub fn on_a_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(4 * SEGMENT, work)
}

/// Every cycle of calls passes through this.
#[inline]
pub(crate) fn deep<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(MARGIN, SEGMENT, work)
}

/// For the `Drop` of a recursive type: if the stack is nearly used up, drops what `take` returns on a new one.
#[inline]
pub(crate) fn drop_deep<T>(take: impl FnOnce() -> T) {
    if stacker::remaining_stack().is_some_and(|left| left < MARGIN) {
        let parts = take();
        stacker::grow(SEGMENT, || drop(parts));
    }
}
