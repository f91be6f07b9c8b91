//! The evaluator's memory: one vector of words, with a copying collector (Cheney's).
//!
//! Allocating never collects. Only [`Heap::collect`] moves cells, and it outdates each word that is no root.

use std::mem;

use super::program::Program;
use super::word::{Class, Word};
use crate::value::Val;

/// In words. A small heap stays in the processor's cache. The evaluator's tests collect all the time.
const LEAST_LIMIT: usize = if cfg!(test) { 0 } else { 1 << 16 };
/// Roughly the words that a value of the lazy machine takes outside the heap.
const FOREIGN_WEIGHT: usize = 32;

/// The cells of a foreign value, after its index in [`Heap::foreign`]. Each is `NONE` until it is known.
#[derive(Clone, Copy)]
pub enum Note {
    /// Its weak head normal form.
    Forced = 1,
    /// What a cofixpoint unrolls to.
    Unrolled = 2,
}

#[derive(Default)]
pub struct Heap {
    pub cells: Vec<Word>,
    foreign: Vec<Val>,
    /// The length of `cells` that calls for a collection.
    limit: usize,
    /// The cells before the last collection, kept for their memory.
    spare: Vec<Word>,
}

impl Heap {
    /// `head` gives the class and the tag.
    #[inline(always)]
    pub fn allocate(&mut self, head: Word, cells: impl IntoIterator<Item = Word>) -> Word {
        let address = self.cells.len();
        self.cells.extend(cells);
        head.at(address)
    }

    /// For the classes whose tag is their size.
    #[inline(always)]
    pub fn sized(&mut self, class: Class, cells: &[Word]) -> Word {
        self.allocate(Word::new(class, cells.len() as u32, 0), cells.iter().copied())
    }

    #[inline(always)]
    pub fn read(&self, word: Word, count: usize) -> &[Word] {
        &self.cells[word.address()..][..count]
    }

    #[inline(always)]
    pub fn float(&mut self, value: f64) -> Word {
        let bits = value.to_bits();
        self.sized(Class::Float, &[Word::int(bits >> 32), Word::int(bits & 0xffff_ffff)])
    }

    #[inline(always)]
    pub fn as_float(&self, word: Word) -> Option<f64> {
        let halves = word.is(Class::Float).then(|| self.read(word, 2))?;
        Some(f64::from_bits(halves[0].number() << 32 | halves[1].number()))
    }

    /// A value of the lazy machine, which may be delayed.
    pub fn foreign(&mut self, value: Val) -> Word {
        let index = Word::int(self.foreign.len() as u64);
        self.foreign.push(value);
        self.weigh(FOREIGN_WEIGHT);
        self.sized(Class::Foreign, &[index, Word::NONE, Word::NONE])
    }

    /// One that is in weak head normal form, and that no other class can hold.
    pub fn stuck(&mut self, value: Val) -> Word {
        let word = self.foreign(value);
        self.set_note(word, Note::Forced, word);
        word
    }

    pub fn as_foreign(&self, word: Word) -> Option<&Val> {
        word.is(Class::Foreign).then(|| &self.foreign[self.cells[word.address()].number() as usize])
    }

    pub fn note(&self, foreign: Word, note: Note) -> Option<Word> {
        self.cells[foreign.address() + note as usize].known()
    }

    pub fn set_note(&mut self, foreign: Word, note: Note, value: Word) {
        self.cells[foreign.address() + note as usize] = value;
    }

    /// Counts memory that only a collection can free.
    pub fn weigh(&mut self, words: usize) {
        self.limit = self.limit.saturating_sub(words);
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.cells.len() > self.limit
    }

    /// Keeps what the roots reach. `visit` must give each root to [`Collection::keep`].
    pub fn collect(&mut self, program: &Program, visit: impl FnOnce(&mut Collection)) {
        let old = mem::replace(&mut self.cells, mem::take(&mut self.spare));
        let old_foreign = mem::take(&mut self.foreign);
        let mut collection = Collection { heap: self, program, old, old_foreign, roots: 0, scanned: 0 };
        visit(&mut collection);
        collection.finish();
        let Collection { mut old, roots, .. } = collection;
        // So the cost of collecting is in step with what is allocated.
        self.limit = LEAST_LIMIT + 4 * (self.cells.len() + FOREIGN_WEIGHT * self.foreign.len()) + roots;
        old.clear();
        old.shrink_to(4 * self.limit);
        self.spare = old;
    }
}

pub struct Collection<'c> {
    heap: &'c mut Heap,
    program: &'c Program,
    old: Vec<Word>,
    old_foreign: Vec<Val>,
    roots: usize,
    /// The new cells before this one hold new addresses.
    scanned: usize,
}

impl Collection<'_> {
    pub fn keep(&mut self, root: &mut Word) {
        self.roots += 1;
        *root = self.evacuate(*root);
    }

    /// What has become of a word, if the roots so far reach it.
    pub fn survivor(&mut self, word: Word) -> Option<Word> {
        self.finish();
        if self.program.size_of(word) == 0 {
            return Some(word);
        }
        let first = self.old[word.address()];
        first.is(Class::Moved).then(|| word.at(first.address()))
    }

    fn finish(&mut self) {
        while let Some(&word) = self.heap.cells.get(self.scanned) {
            self.heap.cells[self.scanned] = self.evacuate(word);
            self.scanned += 1;
        }
    }

    #[inline(always)]
    fn evacuate(&mut self, word: Word) -> Word {
        let size = self.program.size_of(word);
        if size == 0 {
            return word;
        }
        let cells = &mut self.old[word.address()..][..size];
        if !cells[0].is(Class::Moved) {
            if word.is(Class::Foreign) {
                self.heap.foreign.push(self.old_foreign[cells[0].number() as usize].clone());
                cells[0] = Word::int(self.heap.foreign.len() as u64 - 1);
            }
            cells[0] = self.heap.allocate(Word::new(Class::Moved, 0, 0), cells.iter().copied());
        }
        word.at(cells[0].address())
    }
}
