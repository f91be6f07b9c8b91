//! Keeps one edge into each class of an order, so that a chain of those is found with no search.

use std::ops::Range;

pub struct Forest(Vec<Place>);

#[derive(Clone, Default)]
struct Place {
    /// The numbers of the class and of all that its chains lead to. Its own is the first.
    span: Range<u32>,
    /// On the chain from its root.
    strict_edges: u32,
}

impl Forest {
    /// `above` has the edges from each class, and all lead to classes with lower numbers.
    pub fn new(above: &[Vec<(u32, bool)>]) -> Self {
        let mut parents = vec![None; above.len()];
        for (class, edges) in above.iter().enumerate().rev() {
            edges.iter().for_each(|&(child, is_strict)| parents[child as usize] = Some((class, is_strict)));
        }
        let mut sizes = vec![1; above.len()];
        for (class, parent) in parents.iter().enumerate() {
            if let Some((parent, _)) = parent {
                sizes[*parent] += sizes[class];
            }
        }
        let (mut places, mut next_root) = (vec![Place::default(); above.len()], 0);
        let mut next_child = vec![0; above.len()];
        for (class, parent) in parents.into_iter().enumerate().rev() {
            let next = parent.map_or(&mut next_root, |(parent, _)| &mut next_child[parent]);
            let span = *next..*next + sizes[class];
            *next = span.end;
            next_child[class] = span.start + 1;
            let strict_edges =
                parent.map_or(0, |(parent, is_strict)| places[parent].strict_edges + u32::from(is_strict));
            places[class] = Place { span, strict_edges };
        }
        Self(places)
    }

    /// If not, other edges may still form a chain.
    pub fn has_chain(&self, low: u32, high: u32, strict: bool) -> bool {
        let (low, high) = (&self.0[low as usize], &self.0[high as usize]);
        low.span.contains(&high.span.start) && (!strict || low.strict_edges < high.strict_edges)
    }
}
