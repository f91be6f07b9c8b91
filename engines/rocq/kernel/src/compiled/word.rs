//! The evaluator's values. Each is one word: an integer, or a class, a tag and an address in the heap.

/// From the lowest bit: 1 and an integer, or else 0, three bits of class, 24 of tag and 36 of address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word(u64);

/// What a word's cells hold. Unless a class says otherwise, its tag is their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The fields of the constructor that the tag names.
    Built = 0,
    /// The free variables of the routine that the tag names.
    Closure = 1,
    /// A closure, and fewer arguments than it takes.
    Partial = 2,
    /// The high and the low half of its bits, as integers.
    Float = 3,
    /// A value of the lazy machine. See [`super::heap::Note`].
    Foreign = 4,
    /// A version of an array. See [`super::array`].
    Array = 5,
    /// An array's type and default, and then its items.
    Items = 6,
    /// While garbage is collected: where the cells that began here have gone.
    Moved = 7,
    Int,
}

pub const TAGS: usize = 1 << 24;

impl Word {
    /// No value: one that is not known yet, or a slot that is not in use.
    pub const NONE: Self = Self::new(Class::Items, 0, 0);

    #[inline(always)]
    pub const fn new(class: Class, tag: u32, address: usize) -> Self {
        Self((address as u64) << 28 | (tag as u64) << 4 | (class as u64) << 1)
    }

    #[inline(always)]
    pub fn int(value: u64) -> Self {
        Self(value << 1 | 1)
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<u64> {
        (self.0 & 1 == 1).then_some(self.number())
    }

    /// Of a word that is known to be an integer.
    #[inline(always)]
    pub fn number(self) -> u64 {
        self.0 >> 1
    }

    #[inline(always)]
    pub fn is(self, class: Class) -> bool {
        if class == Class::Int { self.0 & 1 == 1 } else { self.0 & 15 == (class as u64) << 1 }
    }

    #[inline(always)]
    pub fn class(self) -> Class {
        match self.0 & 15 {
            0 => Class::Built,
            2 => Class::Closure,
            4 => Class::Partial,
            6 => Class::Float,
            8 => Class::Foreign,
            10 => Class::Array,
            12 => Class::Items,
            14 => Class::Moved,
            _ => Class::Int,
        }
    }

    #[inline(always)]
    pub fn tag(self) -> u32 {
        (self.0 >> 4) as u32 & (TAGS as u32 - 1)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        (self.0 >> 28) as usize
    }

    /// The same class and tag, with other cells.
    #[inline(always)]
    pub fn at(self, address: usize) -> Self {
        Self((address as u64) << 28 | self.0 & ((1 << 28) - 1))
    }

    pub fn known(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}
