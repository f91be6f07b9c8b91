//! What the evaluator has handed over is remembered by address, so it must follow a collection.

use crate::compiled::heap::Heap;
use crate::compiled::program::Program;

#[test]
fn only_a_root_survives_a_collection_and_it_has_its_new_address() {
    let mut heap = Heap::default();
    let (garbage, before) = (heap.float(1.0), heap.float(2.0));
    let mut root = before;
    heap.collect(&Program::new(), |collection| {
        collection.keep(&mut root);
        assert!(collection.survivor(garbage).is_none() && collection.survivor(before) == Some(root));
    });
    assert!(root != before && heap.as_float(root) == Some(2.0));
}
