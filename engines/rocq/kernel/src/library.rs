//! Finds exports by name, and keeps track of which may use which.

use std::cell::RefCell;
use std::cmp::Reverse;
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
use crate::heads::Heads;
use crate::stack::deep;
use crate::universe::{Constraint, Constraints, Hierarchy, Level, Quality};

/// From the most trusted. A library may load none of a later origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Image,
    Catalog,
    Submission,
}

/// Which library a name means, where several folders have one.
#[derive(Clone, Copy, PartialEq)]
pub enum Precedence {
    /// So a submission cannot stand in for a library.
    MostTrusted,
    /// The least trusted that the one who names it may load. So a solution has the name of the file that it fills
    /// in, and is another library all the same.
    Nearest,
}

pub struct Library {
    pub number: usize,
    pub origin: Origin,
    pub head: Head,
    /// The numbers of all that it loads, directly or not. Never its own.
    loads: FixedBitSet,
    path: Rc<Path>,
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

#[derive(Clone)]
struct Place {
    origin: Origin,
    /// An index into the folders.
    folder: usize,
    path: Rc<Path>,
}

type ByName<T> = RefCell<FxHashMap<String, T>>;

pub struct Libraries {
    folders: Vec<(Origin, PathBuf, Heads)>,
    precedence: Precedence,
    opened: FrozenVec<Box<Library>>,
    /// For each origin. A library that is still being opened has no number.
    numbers: [ByName<Option<usize>>; 3],
    /// For each origin: where the names that it uses are found.
    places: [ByName<Place>; 3],
    owners: RefCell<IndexSet<String, FxBuildHasher>>,
    levels: RefCell<IndexSet<(Origin, u32, u64), FxBuildHasher>>,
    sorts: RefCell<IndexSet<String, FxBuildHasher>>,
}

impl Libraries {
    pub fn new(Folders { libraries, catalog, submitted }: Folders, precedence: Precedence) -> Self {
        let image = libraries.into_iter().map(|folder| {
            let heads = Heads::of(&folder);
            (Origin::Image, folder, heads)
        });
        let others = [(Origin::Catalog, catalog), (Origin::Submission, submitted)];
        Self {
            folders: image
                .chain(
                    others
                        .into_iter()
                        .filter_map(|(origin, folder)| Some((origin, folder?, Heads::default()))),
                )
                .collect(),
            precedence,
            opened: FrozenVec::new(),
            numbers: Default::default(),
            places: Default::default(),
            owners: RefCell::default(),
            levels: RefCell::default(),
            sorts: RefCell::default(),
        }
    }

    pub fn get(&self, number: usize) -> &Library {
        &self.opened[number]
    }

    /// Those of this name that have been opened, from the most trusted.
    pub fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Library> {
        self.numbers.iter().filter_map(move |numbers| Some(self.get((*numbers.borrow().get(name)?)?)))
    }

    /// A library, and all that it loads.
    pub fn closure<'a>(&'a self, library: &'a Library) -> impl Iterator<Item = &'a Library> {
        library.loads.ones().map(|number| self.get(number)).chain([library])
    }

    /// Reads the head of a library, and of all that it loads.
    pub fn open(&self, name: &str) -> Result<&Library> {
        self.open_for(Origin::Submission, name)
    }

    /// The same for the library that `name` means in one of this origin.
    pub fn open_for(&self, user: Origin, name: &str) -> Result<&Library> {
        let place = self.find(user, name)?;
        let numbers = &self.numbers[place.origin as usize];
        if let Some(known) = numbers.borrow().get(name) {
            return known
                .map(|number| self.get(number))
                .ok_or_else(|| malformed(format!("{name} loads itself")));
        }
        numbers.borrow_mut().insert(name.into(), None);
        let opened = deep(|| self.read(name, place));
        match &opened {
            Ok(library) => numbers.borrow_mut().insert(name.into(), Some(library.number)),
            Err(_) => numbers.borrow_mut().remove(name),
        };
        opened
    }

    fn read(&self, name: &str, Place { origin, folder, path }: Place) -> Result<&Library> {
        let bytes = match self.folders[folder].2.get(name) {
            Some(head) => head.into(),
            None => read_head(&path).map_err(|error| unreadable(name, error))?,
        };
        let number_level = |owner: &str, level| {
            let level = (self.origin_of_levels(origin, owner), intern(&self.owners, owner), level);
            self.levels.borrow_mut().insert_full(level).0 as u32
        };
        let head = Head::read(&bytes, number_level, |sort| intern(&self.sorts, sort))?;
        if head.library != name {
            return Err(malformed(format!("the export of {name} is that of {}", head.library)));
        }
        let mut loads = FixedBitSet::new();
        for required in &head.requires {
            let required = self.open_for(origin, required)?;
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

    fn find(&self, user: Origin, name: &str) -> Result<Place> {
        let user = if self.precedence == Precedence::Nearest { user } else { Origin::Submission };
        let known = &self.places[user as usize];
        if let Some(place) = known.borrow().get(name) {
            return Ok(place.clone());
        }
        if name.split('.').any(|part| part.is_empty() || part.contains(['/', '\0'])) {
            return Err(malformed(format!("{name:?} is no name of a library")));
        }
        let mut folders =
            Vec::from_iter(self.folders.iter().enumerate().filter(|(_, (origin, ..))| *origin <= user));
        if self.precedence == Precedence::Nearest {
            folders.sort_by_key(|(_, (origin, ..))| Reverse(*origin));
        }
        let file = format!("{}.{EXTENSION}", name.replace('.', "/"));
        let place = folders.into_iter().find_map(|(folder, (origin, root, heads))| {
            let path = root.join(&file);
            (heads.get(name).is_some() || path.is_file()).then(|| Place {
                origin: *origin,
                folder,
                path: path.into(),
            })
        });
        let place = place.ok_or_else(|| unreadable(name, "there is none"))?;
        known.borrow_mut().insert(name.into(), place.clone());
        Ok(place)
    }

    /// Two libraries of one name number their levels alike, and mean other ones.
    fn origin_of_levels(&self, user: Origin, owner: &str) -> Origin {
        if self.precedence == Precedence::MostTrusted || user == Origin::Image {
            return Origin::Image;
        }
        self.find(user, owner.split('#').next().unwrap_or(owner)).map_or(user, |place| place.origin)
    }

    pub fn is_a_solutions(&self, level: Level) -> bool {
        matches!(level, Level::Global(level) if self.levels.borrow()[level as usize].0 == Origin::Submission)
    }

    /// The global levels under the constraints of `roots`, and of all that they load.
    pub fn hierarchy(&self, roots: &[&Library]) -> Result<Rc<Hierarchy>> {
        self.hierarchy_with(roots, &Constraints::default())
    }

    pub fn hierarchy_with(&self, roots: &[&Library], more: &Constraints) -> Result<Rc<Hierarchy>> {
        let mut all = FixedBitSet::new();
        for root in roots {
            all.union_with(&root.loads);
            all.grow_and_insert(root.number);
        }
        let hierarchy =
            Hierarchy::new(all.ones().map(|number| &self.get(number).head.constraints).chain([more]));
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
                let (_, owner, number) = self.levels.borrow()[level as usize];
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
