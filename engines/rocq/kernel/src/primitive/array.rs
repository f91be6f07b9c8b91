//! Persistent arrays, after Baker: the version last used holds the items, and each other version is a
//! difference from a neighbour.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

pub const MAX_ARRAY_LENGTH: u64 = 4_194_303;

#[derive(Clone)]
pub struct Array<T>(Rc<Version<T>>);

struct Version<T>(RefCell<State<T>>);

enum State<T> {
    Current(Box<Contents<T>>),
    /// As `base`, but for one item.
    Differs {
        index: usize,
        item: T,
        base: Array<T>,
    },
    /// Only while a version is being changed or dropped.
    Vacant,
}

#[derive(Clone)]
struct Contents<T> {
    items: Vec<T>,
    default: T,
}

impl<T: Clone> Array<T> {
    pub fn new(items: Vec<T>, default: T) -> Self {
        Self::of(Box::new(Contents { items, default }))
    }

    /// A length past the maximum is the maximum.
    pub fn make(length: u64, default: T) -> Self {
        Self::new(vec![default.clone(); length.min(MAX_ARRAY_LENGTH) as usize], default)
    }

    /// The default, if the index is out of bounds.
    pub fn get(&self, index: u64) -> T {
        self.with(|contents| {
            contents.position(index).map_or(&contents.default, |i| &contents.items[i]).clone()
        })
    }

    /// The same array, if the index is out of bounds.
    pub fn set(&self, index: u64, item: T) -> Self {
        let mut contents = self.take();
        let Some(index) = contents.position(index) else {
            self.0.0.replace(State::Current(contents));
            return self.clone();
        };
        let item = mem::replace(&mut contents.items[index], item);
        let base = Self::of(contents);
        self.0.0.replace(State::Differs { index, item, base: base.clone() });
        base
    }

    pub fn default(&self) -> T {
        self.with(|contents| contents.default.clone())
    }

    pub fn length(&self) -> u64 {
        self.with(|contents| contents.items.len() as u64)
    }

    /// An equal array that shares no versions with this one.
    pub fn copy(&self) -> Self {
        Self::of(Box::new(self.with(Contents::clone)))
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.with(|contents| contents.items.clone())
    }

    fn of(contents: Box<Contents<T>>) -> Self {
        Self(Rc::new(Version(RefCell::new(State::Current(contents)))))
    }

    fn with<R>(&self, read: impl FnOnce(&Contents<T>) -> R) -> R {
        if let State::Current(contents) = &*self.0.0.borrow() {
            return read(contents);
        }
        let contents = self.take();
        let result = read(&contents);
        self.0.0.replace(State::Current(contents));
        result
    }

    /// Moves the items to this version by reversing the differences that lead to them, and leaves it vacant.
    fn take(&self) -> Box<Contents<T>> {
        let mut path = Vec::new();
        let mut holder = self.clone();
        let mut contents = loop {
            match holder.0.0.replace(State::Vacant) {
                State::Current(contents) => break contents,
                State::Differs { index, item, base } => {
                    path.push((mem::replace(&mut holder, base), index, item))
                }
                State::Vacant => unreachable!("no version is left vacant"),
            }
        };
        for (version, index, item) in path.into_iter().rev() {
            let item = mem::replace(&mut contents.items[index], item);
            holder.0.0.replace(State::Differs { index, item, base: version.clone() });
            holder = version;
        }
        contents
    }
}

impl<T> Contents<T> {
    fn position(&self, index: u64) -> Option<usize> {
        (index < self.items.len() as u64).then_some(index as usize)
    }
}

/// A loop, since a chain of versions can be longer than the stack is deep.
impl<T> Drop for Version<T> {
    fn drop(&mut self) {
        let mut state = self.0.replace(State::Vacant);
        while let State::Differs { base, .. } = state {
            let Some(next) = Rc::into_inner(base.0) else { return };
            state = next.0.replace(State::Vacant);
        }
    }
}
