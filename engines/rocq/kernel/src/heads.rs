//! The heads of all exports in one of the image's folders, from one file. A proof may load hundreds of libraries and use few.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::export::{PREAMBLE, head_length, library_of};

const FILE: &str = "heads";

#[derive(Default)]
pub struct Heads {
    bytes: Vec<u8>,
    places: FxHashMap<Box<str>, Range<usize>>,
}

impl Heads {
    /// A library that is not among them is read from its own file, so a folder need not have any.
    pub fn of(folder: &Path) -> Self {
        let bytes = std::fs::read(folder.join(FILE)).unwrap_or_default();
        let (mut places, mut start) = (FxHashMap::default(), 0);
        while let Ok(length) = head_length(&bytes[start..])
            && let end = start + PREAMBLE + length
            && let Some(Ok(name)) = bytes.get(start..end).map(library_of)
        {
            places.insert(name.into(), start..end);
            start = end;
        }
        Self { bytes, places }
    }

    pub fn get(&self, library: &str) -> Option<&[u8]> {
        Some(&self.bytes[self.places.get(library)?.clone()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_whole_head_is_found_by_its_name() {
        let (folder, first) = (tempfile::TempDir::new().unwrap(), b"PHEX\x01\0\0\0\x05\0\0\0\x03A.Bx");
        let (second, cut_short) = (b"PHEX\x01\0\0\0\x02\0\0\0\x01C", b"PHEX\x01\0\0\0\x03\0\0\0\x01D");
        assert_eq!(Heads::of(folder.path()).get("A.B"), None);
        std::fs::write(folder.path().join(FILE), [&first[..], second, cut_short].concat()).unwrap();
        let heads = Heads::of(folder.path());
        assert_eq!(
            ["A.B", "C", "D"].map(|name| heads.get(name)),
            [Some(&first[..]), Some(&second[..]), None]
        );
    }
}
