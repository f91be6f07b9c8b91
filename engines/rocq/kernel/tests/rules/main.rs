//! The kernel's rules, through its public interface. Most tests are pairs: a source that is accepted, and one
//! with a small change that is refused. `docs/kernel-history.md` relates them to Rocq's past bugs.

#[macro_use]
mod support;

mod conversion;
mod format;
mod guard_calls;
mod guard_inner_fixpoints;
mod guard_sizes;
mod history;
mod inductives;
mod judge_axioms;
mod judge_statements;
mod judge_universes;
mod mutation;
mod primitives;
mod productivity;
mod scale;
mod seals;
mod templates;
mod typing;
mod universes;
mod variance;

/// The largest tests spend most of their time allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
