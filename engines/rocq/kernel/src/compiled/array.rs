//! Persistent arrays in the heap, by the method of [`crate::primitive::Array`], whose items the collector
//! could not reach.
//!
//! A version has three cells: the `Items`, or else another version, and the index and item that differ.

use std::mem;

use super::heap::Heap;
use super::word::{Class, Word};
use crate::primitive::MAX_ARRAY_LENGTH;

/// The cells before the items: the type and the default.
const HEADER: usize = 2;

pub struct Contents<'h> {
    pub ty: Word,
    pub default: Word,
    pub items: &'h [Word],
}

impl Heap {
    /// Items past the greatest length are left out.
    pub fn array(&mut self, ty: Word, default: Word, items: impl Iterator<Item = Word>) -> Word {
        let address = self.cells.len();
        self.cells.extend([ty, default]);
        self.cells.extend(items.take(MAX_ARRAY_LENGTH as usize));
        self.version(Word::new(Class::Items, (self.cells.len() - address) as u32, address))
    }

    #[inline]
    pub fn contents(&mut self, array: Word) -> Option<Contents<'_>> {
        let items = self.items(array)?;
        let cells = self.read(items, items.tag() as usize);
        Some(Contents { ty: cells[0], default: cells[1], items: &cells[HEADER..] })
    }

    #[inline]
    pub fn set(&mut self, array: Word, index: u64, item: Word) -> Option<Word> {
        let items = self.items(array)?;
        if index >= u64::from(items.tag()) - HEADER as u64 {
            return Some(array);
        }
        let new = self.version(items);
        self.hand_over(items, array, new, Word::int(index), item);
        Some(new)
    }

    #[inline]
    fn version(&mut self, items: Word) -> Word {
        self.sized(Class::Array, &[items, Word::NONE, Word::NONE])
    }

    /// Changes one item, and makes `from`, which held the items, a difference from `to`.
    #[inline]
    fn hand_over(&mut self, items: Word, from: Word, to: Word, index: Word, item: Word) {
        let before = mem::replace(&mut self.cells[items.address() + HEADER + index.number() as usize], item);
        self.cells[from.address()..][..3].copy_from_slice(&[to, index, before]);
    }

    /// `None` if the word is no array.
    #[inline]
    fn items(&mut self, array: Word) -> Option<Word> {
        let first = array.is(Class::Array).then(|| self.cells[array.address()])?;
        Some(if first.is(Class::Items) { first } else { self.fetch_items(array) })
    }

    #[cold]
    fn fetch_items(&mut self, array: Word) -> Word {
        let mut path = vec![array];
        let mut items = self.cells[array.address()];
        while items.is(Class::Array) {
            path.push(items);
            items = self.cells[items.address()];
        }
        for step in path.windows(2).rev() {
            let (to, from) = (step[0], step[1]);
            self.hand_over(items, from, to, self.cells[to.address() + 1], self.cells[to.address() + 2]);
        }
        self.cells[array.address()..][..3].copy_from_slice(&[items, Word::NONE, Word::NONE]);
        items
    }
}
