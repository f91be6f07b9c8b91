//! What follows from some inequalities between numbered points.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::forest::Forest;

/// From a point to one that is at least as high, or strictly higher.
pub type Edge = (u32, u32, bool);

pub struct Order {
    /// Points that must be equal have one class. No edge leads to a class with a higher number.
    class: Vec<u32>,
    above: Vec<Vec<(u32, bool)>>,
    forest: OnceCell<Forest>,
    answers: RefCell<FxHashMap<Edge, bool>>,
}

impl Order {
    /// The error is a strict edge that lies on a cycle.
    pub fn new(edges: &[Edge]) -> Result<Self, Edge> {
        let graph = DiGraph::<(), ()>::from_edges(edges.iter().map(|edge| (edge.0, edge.1)));
        let classes = kosaraju_scc(&graph);
        let mut class = vec![0; graph.node_count()];
        for (points, number) in classes.iter().zip(0..) {
            points.iter().for_each(|point| class[point.index()] = number);
        }
        let mut above = vec![Vec::new(); classes.len()];
        for &edge @ (low, high, strict) in edges {
            let (low, high) = (class[low as usize], class[high as usize]);
            if low != high {
                above[low as usize].push((high, strict));
            } else if strict {
                return Err(edge);
            }
        }
        Ok(Self { class, above, forest: OnceCell::new(), answers: RefCell::default() })
    }

    pub fn implies(&self, low: u32, high: u32, strict: bool) -> bool {
        match (self.class.get(low as usize), self.class.get(high as usize)) {
            (Some(&low), Some(&high)) if low > high => *self
                .answers
                .borrow_mut()
                .entry((low, high, strict))
                .or_insert_with(|| self.search(low, high, strict)),
            (Some(low), Some(high)) => low == high && !strict,
            _ => low == high && !strict,
        }
    }

    fn search(&self, low: u32, high: u32, strict: bool) -> bool {
        let forest = self.forest.get_or_init(|| Forest::new(&self.above));
        let (mut to_visit, mut seen) = (VecDeque::from([(low, strict)]), FxHashSet::default());
        while let Some((class, needs_strict)) = to_visit.pop_front() {
            if forest.has_chain(class, high, needs_strict) {
                return true;
            }
            for &(next, is_strict) in &self.above[class as usize] {
                let state = (next, needs_strict && !is_strict);
                if state == (high, false) {
                    return true;
                }
                if next > high && seen.insert(state) {
                    to_visit.push_back(state);
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const POINTS: u32 = 7;

    fn closure(edges: &[Edge]) -> FxHashSet<Edge> {
        let mut known: FxHashSet<_> = (0..POINTS).map(|point| (point, point, false)).collect();
        for _ in 0..2 * POINTS {
            for (low, middle, strict) in known.clone() {
                for edge in edges.iter().filter(|edge| edge.0 == middle) {
                    known.extend([(low, edge.1, strict || edge.2), (low, edge.1, false)]);
                }
            }
        }
        known
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_order_is_the_transitive_closure_of_its_edges(
            edges in prop::collection::vec((0..POINTS, 0..POINTS, prop::bool::weighted(0.25)), 0..10)
        ) {
            let known = closure(&edges);
            let order = Order::new(&edges);
            prop_assert_eq!(order.is_err(), (0..POINTS).any(|point| known.contains(&(point, point, true))));
            for (order, pair) in order.iter().flat_map(|order| (0..POINTS * POINTS).map(move |pair| (order, pair))) {
                let (low, high) = (pair / POINTS, pair % POINTS);
                for strict in [false, true] {
                    prop_assert_eq!(order.implies(low, high, strict), known.contains(&(low, high, strict)));
                }
            }
        }
    }
}
