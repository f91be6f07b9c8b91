//! Finds exports by name, and keeps track of which may use which.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use elsa::FrozenVec;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::api::{EXTENSION, Folders};
use crate::export::{Body, Head, PREAMBLE, head_length};
use crate::fault::{Fault, Result, Rule, malformed};
use crate::stack::deep;
use crate::universe::{Constraint, Hierarchy, Level, Quality};

/// From the most trusted. A library may load none of a later origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Image,
    Catalog,
    Submission,
}

pub struct Library {
    pub number: usize,
    pub origin: Origin,
    pub head: Head,
    /// The numbers of all that it loads, directly or not. Never its own.
    loads: FixedBitSet,
    path: PathBuf,
}

impl Library {
    pub fn loads(&self, other: &Self) -> bool {
        self.loads.contains(other.number)
    }

    pub fn read_body(&self) -> Result<Body> {
        Body::read(
            std::fs::read(&self.path).map_err(|error| unreadable(&self.head.library, error))?,
            &self.head,
        )
    }
}

pub struct Libraries {
    folders: Vec<(Origin, PathBuf)>,
    opened: FrozenVec<Box<Library>>,
    /// A library that is still being opened has no number.
    numbers: RefCell<FxHashMap<String, Option<usize>>>,
    owners: RefCell<IndexSet<String, FxBuildHasher>>,
    levels: RefCell<IndexSet<(u32, u64), FxBuildHasher>>,
    sorts: RefCell<IndexSet<String, FxBuildHasher>>,
}

impl Libraries {
    pub fn new(Folders { libraries, catalog, submitted }: Folders) -> Self {
        let image = libraries.into_iter().map(|folder| (Origin::Image, folder));
        let others = [(Origin::Catalog, catalog), (Origin::Submission, submitted)];
        Self {
            folders: image
                .chain(others.into_iter().filter_map(|(origin, folder)| Some((origin, folder?))))
                .collect(),
            opened: FrozenVec::new(),
            numbers: RefCell::default(),
            owners: RefCell::default(),
            levels: RefCell::default(),
            sorts: RefCell::default(),
        }
    }

    pub fn get(&self, number: usize) -> &Library {
        &self.opened[number]
    }

    pub fn if_opened(&self, name: &str) -> Option<&Library> {
        self.numbers.borrow().get(name).copied().flatten().map(|number| self.get(number))
    }

    /// Reads the head of a library, and of all that it loads.
    pub fn open(&self, name: &str) -> Result<&Library> {
        if let Some(known) = self.numbers.borrow().get(name) {
            return known
                .map(|number| self.get(number))
                .ok_or_else(|| malformed(format!("{name} loads itself")));
        }
        self.numbers.borrow_mut().insert(name.into(), None);
        let opened = deep(|| self.read(name));
        match &opened {
            Ok(library) => self.numbers.borrow_mut().insert(name.into(), Some(library.number)),
            Err(_) => self.numbers.borrow_mut().remove(name),
        };
        opened
    }

    fn read(&self, name: &str) -> Result<&Library> {
        let (origin, path) = self.find(name)?;
        let bytes = read_head(&path).map_err(|error| unreadable(name, error))?;
        let number_level = |owner: &str, level| {
            self.levels.borrow_mut().insert_full((intern(&self.owners, owner), level)).0 as u32
        };
        let head = Head::read(&bytes, number_level, |sort| intern(&self.sorts, sort))?;
        if head.library != name {
            return Err(malformed(format!("the export of {name} is that of {}", head.library)));
        }
        let mut loads = FixedBitSet::new();
        for required in &head.requires {
            let required = self.open(required)?;
            if required.origin > origin {
                return Err(malformed(format!(
                    "{name} loads {}, which is less trusted",
                    required.head.library
                )));
            }
            loads.union_with(&required.loads);
            loads.grow_and_insert(required.number);
        }
        Ok(self.opened.push_get(Box::new(Library { number: self.opened.len(), origin, head, loads, path })))
    }

    /// The most trusted folder wins, so that a submission cannot stand in for a library.
    fn find(&self, name: &str) -> Result<(Origin, PathBuf)> {
        if name.split('.').any(|part| part.is_empty() || part.contains(['/', '\0'])) {
            return Err(malformed(format!("{name:?} is no name of a library")));
        }
        let file = format!("{}.{EXTENSION}", name.replace('.', "/"));
        let mut paths = self.folders.iter().map(|(origin, folder)| (*origin, folder.join(&file)));
        paths.find(|(_, path)| path.is_file()).ok_or_else(|| unreadable(name, "there is none"))
    }

    /// The global levels under the constraints of `roots`, and of all that they load.
    pub fn hierarchy(&self, roots: &[&Library]) -> Result<Rc<Hierarchy>> {
        let mut all = FixedBitSet::new();
        for root in roots {
            all.union_with(&root.loads);
            all.grow_and_insert(root.number);
        }
        let hierarchy = Hierarchy::new(all.ones().map(|number| &self.get(number).head.constraints));
        hierarchy.map(Rc::new).map_err(|constraint| {
            Rule::Universes
                .broken(format!("{} contradicts the other constraints", self.show_constraint(constraint)))
        })
    }

    pub fn show_level(&self, level: Level) -> String {
        match level {
            Level::Set => "Set".into(),
            Level::Bound(index) => format!("u{index}"),
            Level::Global(level) => {
                let (owner, number) = self.levels.borrow()[level as usize];
                format!("{}.{number}", self.owners.borrow()[owner as usize])
            }
        }
    }

    pub fn show_quality(&self, quality: Quality) -> String {
        match quality {
            Quality::SProp | Quality::Prop | Quality::Type => format!("{quality:?}"),
            Quality::Bound(index) => format!("s{index}"),
            Quality::Global(sort) => self.sorts.borrow()[sort as usize].clone(),
        }
    }

    pub fn show_constraint(&self, Constraint { below, above, strict }: Constraint) -> String {
        format!("{} {} {}", self.show_level(below), if strict { "<" } else { "<=" }, self.show_level(above))
    }
}

fn intern(names: &RefCell<IndexSet<String, FxBuildHasher>>, name: &str) -> u32 {
    let mut names = names.borrow_mut();
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0) as u32
}

/// As much of an export as its head needs.
fn read_head(path: &Path) -> std::io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::with_capacity(4096));
    (&file).take(PREAMBLE as u64).read_to_end(&mut bytes)?;
    (&file).take(head_length(&bytes).unwrap_or(0) as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(library: &str, cause: impl ToString) -> Box<Fault> {
    Box::new(Fault::Unreadable { library: library.into(), cause: cause.to_string() })
}
