//! An export's head, and the index of its body.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::reader::Reader;
use crate::fault::{Result, malformed};
use crate::universe::{Constraint, Constraints, Level, Quality};

/// The length of what comes before the head.
pub const PREAMBLE: usize = 12;
const MAGIC_AND_VERSION: &[u8] = b"PHEX\x01\0\0\0";

pub fn head_length(export: &[u8]) -> Result<usize> {
    let length = export.strip_prefix(MAGIC_AND_VERSION).and_then(|rest| rest.first_chunk());
    Ok(u32::from_le_bytes(*length.ok_or_else(|| malformed("it is no export of version 1"))?) as usize)
}

pub fn library_of(export: &[u8]) -> Result<&str> {
    let length = head_length(export)?;
    Reader::new(Reader::new(&export[PREAMBLE..]).take(length)?).text()
}

pub struct Head {
    pub library: String,
    pub requires: Vec<String>,
    pub owners: Vec<String>,
    pub numbering: Numbering,
    pub constraints: Constraints,
}

/// From an export's own numbers for global levels and sorts to those that all libraries share.
pub struct Numbering {
    levels: Vec<u32>,
    sorts: Vec<u32>,
}

/// How many sorts and levels are bound.
pub(super) type Bounds = (u32, u32);

impl Head {
    /// `export` need not go on after the head.
    pub fn read(
        export: &[u8],
        mut number_level: impl FnMut(&str, u64) -> u32,
        mut number_sort: impl FnMut(&str) -> u32,
    ) -> Result<Self> {
        let length = head_length(export)?;
        let reader = &mut Reader::new(Reader::new(&export[PREAMBLE..]).take(length)?);
        let library = reader.text()?.into();
        let requires = reader.list(|reader| reader.text().map(String::from))?;
        let owners = reader.list(|reader| reader.text().map(String::from))?;
        let levels = reader
            .list(|reader| Ok(number_level(&owners[reader.below(owners.len())? as usize], reader.nat()?)))?;
        let numbering =
            Numbering { levels, sorts: reader.list(|reader| reader.text().map(&mut number_sort))? };
        let constraints = numbering.constraints(reader, (0, 0))?;
        reader.finish()?;
        Ok(Self { library, requires, owners, numbering, constraints })
    }
}

impl Numbering {
    pub(super) fn level(&self, reader: &mut Reader, bounds: Bounds) -> Result<Level> {
        let level = match reader.small()?.checked_sub(1) {
            None => Some(Level::Set),
            Some(code) if code % 2 == 0 => (code / 2 < bounds.1).then_some(Level::Bound(code / 2)),
            Some(code) => self.levels.get(code as usize / 2).copied().map(Level::Global),
        };
        level.ok_or_else(|| malformed("a level is not bound"))
    }

    pub(super) fn quality(&self, reader: &mut Reader, bounds: Bounds) -> Result<Quality> {
        let quality = match reader.small()? {
            0 => Some(Quality::SProp),
            1 => Some(Quality::Prop),
            2 => Some(Quality::Type),
            code if code % 2 == 1 => {
                Some((code - 3) / 2).filter(|index| *index < bounds.0).map(Quality::Bound)
            }
            code => self.sorts.get((code as usize - 4) / 2).copied().map(Quality::Global),
        };
        quality.ok_or_else(|| malformed("a sort is not bound"))
    }

    pub(super) fn constraints(&self, reader: &mut Reader, bounds: Bounds) -> Result<Constraints> {
        let mut levels = Vec::new();
        for _ in 0..reader.length()? {
            let (below, relation, above) =
                (self.level(reader, bounds)?, reader.below(3)?, self.level(reader, bounds)?);
            levels.push(Constraint { below, above, strict: relation == 1 });
            levels.extend((relation == 2).then_some(Constraint {
                below: above,
                above: below,
                strict: false,
            }));
        }
        let eliminations =
            reader.list(|reader| Ok((self.quality(reader, bounds)?, self.quality(reader, bounds)?)))?;
        Ok(Constraints { levels, eliminations })
    }
}

/// An index into a [`Body`]'s declarations, or into its foreign names.
#[derive(Clone, Copy)]
pub enum Reference {
    Own(u32),
    Foreign(u32),
}

impl Reference {
    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        reader.small().map(|code| if code % 2 == 0 { Self::Own(code / 2) } else { Self::Foreign(code / 2) })
    }
}

pub struct Body {
    bytes: Vec<u8>,
    /// Each with the index of its owner.
    pub foreign: Vec<(u32, Box<str>)>,
    pub entries: Vec<Entry>,
    /// Of the declarations that are not hidden, and the aliases.
    pub names: FxHashMap<Box<str>, Reference>,
    hidden: FxHashMap<Box<str>, Vec<u32>>,
}

/// A declaration that has not been read.
pub struct Entry {
    pub name: Box<str>,
    pub is_hidden: bool,
    strategies: Range<usize>,
    content: Range<usize>,
}

impl Body {
    pub fn read(bytes: Vec<u8>, head: &Head) -> Result<Self> {
        let reader = &mut Reader::new(&bytes);
        reader.take(PREAMBLE + head_length(&bytes)?)?;
        let foreign = reader.list(|reader| Ok((reader.below(head.owners.len())?, reader.text()?.into())))?;
        let (mut entries, mut names) = (Vec::new(), FxHashMap::default());
        let mut hidden: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut declare = |name: &str, reference| match names.insert(name.into(), reference) {
            Some(_) => Err(malformed(format!("{name} is declared twice"))),
            None => Ok(()),
        };
        for index in 0..reader.length()? {
            let (name, is_hidden) = (reader.text()?, reader.flag()?);
            if is_hidden {
                hidden.entry(name.into()).or_default().push(index as u32);
            } else {
                declare(name, Reference::Own(index as u32))?;
            }
            entries.push(Entry {
                name: name.into(),
                is_hidden,
                strategies: reader.skip_bytes()?,
                content: reader.skip_bytes()?,
            });
        }
        for _ in 0..reader.length()? {
            declare(reader.text()?, Reference::read(reader)?)?;
        }
        reader.finish()?;
        Ok(Self { bytes, foreign, entries, names, hidden })
    }

    /// The declarations that have this name themselves, in order.
    pub fn named(&self, name: &str, is_hidden: bool) -> impl Iterator<Item = u32> {
        let visible = match self.names.get(name) {
            Some(&Reference::Own(index)) if !is_hidden => Some(index).filter(|index| {
                self.entries
                    .get(*index as usize)
                    .is_some_and(|entry| !entry.is_hidden && *entry.name == *name)
            }),
            _ => None,
        };
        self.hidden.get(name).filter(|_| is_hidden).into_iter().flatten().copied().chain(visible)
    }

    pub fn strategies(&self, index: u32) -> &[u8] {
        &self.bytes[self.entries[index as usize].strategies.clone()]
    }

    pub fn content(&self, index: u32) -> &[u8] {
        &self.bytes[self.entries[index as usize].content.clone()]
    }
}
