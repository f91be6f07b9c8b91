//! Lets the declarations of one library stand for those of another that has its name.

use crate::declaration::{Constant, Declaration, Declared};
use crate::environment::{Environment, Slot};
use crate::export;
use crate::fault::Result;
use crate::library::Library;
use crate::term::{Global, Term};

impl Environment {
    /// The declaration that has the same name in `other`. Hidden ones may share a name, and are paired in order.
    /// It is never an alias, so no two have the same namesake.
    pub fn namesake(&self, global: Global, other: &Library) -> Result<Option<Global>> {
        let (_, own, index) = self.place(global);
        let (entry, theirs) = (&own.body.entries[index as usize], self.contents(other)?);
        let rank =
            own.body.named(&entry.name, entry.is_hidden).take_while(|earlier| *earlier < index).count();
        Ok(theirs
            .body
            .named(&entry.name, entry.is_hidden)
            .nth(rank)
            .map(|index| Global(theirs.first + index)))
    }

    /// Whether it implements a sealed module.
    pub fn is_hidden(&self, global: Global) -> bool {
        let (_, contents, index) = self.place(global);
        contents.body.entries[index as usize].is_hidden
    }

    /// What the source declares as `path`: within a sealed module, that is hidden.
    pub fn as_written(&self, library: &Library, path: &str) -> Result<Option<Global>> {
        let contents = self.contents(library)?;
        let mut declared = contents.body.named(path, true).chain(contents.body.named(path, false));
        Ok(declared.next().map(|index| Global(contents.first + index)))
    }

    /// The names of the leading products of a constant's type. They are only hints.
    pub fn binder_names(&self, global: Global) -> Vec<&str> {
        let (_, contents, index) = self.place(global);
        export::binder_names(contents.body.strategies(index)).unwrap_or_default()
    }

    /// Makes whatever is read from now on name `by` in place of `global`.
    pub fn replace(&self, global: Global, by: Global) {
        self.slot(global).replacement.set(Some(by));
    }

    pub fn replacement(&self, global: Global) -> Global {
        self.slot(global).replacement.get().unwrap_or(global)
    }

    /// A new transparent constant, which is shown under the name of `like`.
    pub fn define(&self, like: Global, constant: Constant, body: Term) -> Global {
        let declaration = Declaration { unchecked: None, realized: None, kind: Declared::Constant(constant) };
        let blank = Slot::new(self.slot(like).library, self.slot(like).index);
        self.slots.push(Box::new(Slot {
            declaration: Box::new(declaration).into(),
            body: body.into(),
            ..blank
        }));
        Global(self.slots.len() as u32 - 1)
    }
}
