//! What a function does to a proof, beside computing.

use std::collections::{BTreeSet, HashSet};

use proofhouse_core::Digest;

use super::node::Node;
use super::program::{Instruction, Kind};
use crate::exchange::Conduct;
use crate::places::Remark;

/// The operators that mean the same to CBMC and to a compiler.
const PLAIN: &str = "code arguments nil symbol constant string_constant typecast member index dereference address_of if \
    not and or = notequal < <= > >= + - * / mod unary- unary+ bitand bitor bitxor bitnot shl lshr ashr struct union array \
    array_of compound_literal byte_extract_little_endian byte_update_little_endian bswap popcount count_leading_zeros \
    count_trailing_zeros ieee_float_equal ieee_float_notequal abs isnan isinf overflow-+ overflow-- overflow-* \
    overflow_result-+ overflow_result-- overflow_result-*";

pub fn conduct(body: &[Instruction]) -> Conduct {
    let (assertions, others): (Vec<_>, Vec<_>) = body.iter().partition(|it| it.kind == Kind::Assert);
    let cut = |at: usize| Some(Remark { text: cut_at(body, at)?.into(), spot: body[at].location.spot() });
    let operands = others.iter().flat_map(|it| [&it.code, &it.condition]).flat_map(Node::operands);
    let assumed = |(at, it): (usize, &Instruction)| match (it.kind, it.callee()) {
        (Kind::Assume, _) => callees_behind(&body[..at], &it.condition),
        (_, Some(callee)) if callee.ends_with("assume") => callees_behind(&body[..at], &it.code),
        _ => BTreeSet::new(),
    };
    // The text counts too, since a condition with a call is a branch to `assert(0)`.
    let assertion = |it: &&Instruction| Digest::of_json(&(shape(&it.condition), it.location.text("comment")));
    Conduct {
        cut: (0..body.len()).find_map(cut),
        unchecked: body
            .iter()
            .find(turns_a_check_off)
            .map(|it| Remark { spot: it.location.spot(), text: "turns a check off".into() }),
        intrinsics: operands.filter_map(intrinsic).map(Into::into).collect(),
        assertions: assertions.iter().map(assertion).collect(),
        assumes_of: body.iter().enumerate().flat_map(assumed).collect(),
    }
}

fn turns_a_check_off(instruction: &&Instruction) -> bool {
    let has_a_pragma = |location: &Node| location.disabled_checks().next().is_some();
    let mut operands = [&instruction.code, &instruction.condition].into_iter().flat_map(Node::operands);
    has_a_pragma(&instruction.location)
        || operands.any(|it| it.get("#source_location").is_some_and(has_a_pragma))
}

fn cut_at(body: &[Instruction], at: usize) -> Option<&'static str> {
    let instruction = &body[at];
    // CBMC takes a loop that does nothing for an assumption that it ends.
    let mut idle =
        body[..=at].iter().rev().take_while(|it| matches!(it.kind, Kind::Goto | Kind::Skip | Kind::Location));
    match instruction.kind {
        Kind::Assume => Some("makes an assumption"),
        Kind::Goto if idle.any(|it| instruction.jumps_to.contains(&it.target)) => Some("has an empty loop"),
        Kind::Other if instruction.code.text("statement") == "expression" => None,
        Kind::Other | Kind::StartThread | Kind::EndThread | Kind::AtomicBegin | Kind::AtomicEnd => {
            Some("is not plain sequential C")
        }
        _ => None,
    }
}

fn intrinsic(node: &Node) -> Option<&str> {
    match node.symbol() {
        Some(name) => {
            (name.starts_with("__CPROVER_") && !name.starts_with("__CPROVER_file_local_")).then_some(name)
        }
        None => (!PLAIN.split_whitespace().any(|plain| *plain == *node.id)).then_some(&node.id),
    }
}

/// It stays the same when blocks and temporary variables are numbered anew.
fn shape(condition: &Node) -> Digest {
    let name = condition.text("identifier").rsplit("::").next().and_then(|name| name.split('$').next());
    let parts = Vec::from_iter(condition.parts.iter().map(shape));
    Digest::of_json(&(&*condition.id, name, condition.text("value"), condition.text("component_name"), parts))
}

/// The functions whose results go into a condition that follows `before`.
fn callees_behind(before: &[Instruction], condition: &Node) -> BTreeSet<String> {
    fn variables(node: &Node) -> impl Iterator<Item = &str> {
        node.operands().into_iter().filter_map(Node::symbol)
    }
    let (mut needed, mut callees) = (HashSet::<&str>::from_iter(variables(condition)), BTreeSet::new());
    for instruction in before.iter().rev() {
        let written =
            instruction.code.parts.first().and_then(Node::symbol).filter(|name| needed.contains(name));
        match (instruction.kind, written) {
            (Kind::Declare, Some(name)) => drop(needed.remove(name)),
            (Kind::Assign, Some(_)) => needed.extend(variables(&instruction.code)),
            (Kind::Call, Some(_)) => {
                callees.extend(instruction.callee().map(String::from));
                needed.extend(variables(&instruction.code))
            }
            // `&&`, `||` and `?:` around a call become jumps, between the assignments of such a variable.
            (Kind::Goto, _) if needed.iter().any(|name| name.contains("::$tmp::tmp_if_expr")) => {
                needed.extend(variables(&instruction.condition))
            }
            _ => {}
        }
    }
    callees
}
