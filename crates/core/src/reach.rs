use std::collections::BTreeSet;

/// `roots`, and all that `next` leads to from them.
pub fn reached<T: Ord + Copy, Next: IntoIterator<Item = T>>(
    roots: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> Next,
) -> BTreeSet<T> {
    let (mut reached, mut to_visit) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(node) = to_visit.pop() {
        if reached.insert(node) {
            to_visit.extend(next(node));
        }
    }
    reached
}
