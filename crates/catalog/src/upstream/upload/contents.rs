//! The lint's rules on the kinds and sizes of files, whatever their language.

use bytesize::ByteSize;
use proofhouse_core::Owner;
use proofhouse_core::upload::MAX_FILE;
use proofhouse_rocq::OwnedFile;

const MAX_CLASSIFIER_FILE: ByteSize = ByteSize::mib(1);
const MAX_STATEMENT_FOLDER: ByteSize = ByteSize::mib(5);

/// What is wrong with a file, after which its owner's come to `folder_size`.
pub fn vet(OwnedFile { path, owner, .. }: &OwnedFile, bytes: &[u8], folder_size: u64) -> Option<String> {
    let is_shared = *owner == Owner::Library;
    let is_classifier = !is_shared && path.split('/').nth(1) == Some("classifier");
    if bytes.len() as u64 > MAX_FILE.as_u64() {
        Some(format!("a file can be at most {MAX_FILE}"))
    } else if bytes.starts_with(b"version https://git-lfs.github.com/spec/") {
        Some("this is a Git LFS pointer; send the file itself".into())
    } else if bytes.starts_with(b"\x7fELF") && !is_classifier {
        Some("an ELF program belongs only in a statement's classifier/ folder".into())
    } else if is_classifier && bytes.len() as u64 > MAX_CLASSIFIER_FILE.as_u64() {
        Some(format!("a classifier's file can be at most {MAX_CLASSIFIER_FILE}"))
    } else if !is_shared && folder_size > MAX_STATEMENT_FOLDER.as_u64() {
        Some(format!("a statement's folder can hold at most {MAX_STATEMENT_FOLDER}; lib/ has no such limit"))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::upstream::names::owner_of;

    #[test]
    fn each_rule_applies_only_where_it_should() {
        let (elf, large) = (&b"\x7fELF\x02"[..], &vec![b' '; 3 << 20][..]);
        let files = [
            ("s/classifier/a", elf, None),
            ("lib/classifier/a", elf, Some("ELF")),
            ("lib/A.v", b"version https://git-lfs.github.com/spec/v1\n", Some("LFS")),
            ("t/classifier/a", large, Some("1.0 MiB")),
            ("lib/B.v", large, None),
            ("lib/C.v", large, None),
            ("s/B.v", large, None),
            ("s/C.v", large, Some("5.0 MiB")),
        ];
        let mut sizes = HashMap::new();
        for (path, bytes, expected) in files {
            let file = OwnedFile { path: path.into(), owner: owner_of(path).unwrap(), is_compiled: false };
            let size = sizes.entry(file.owner.clone()).or_default();
            *size += bytes.len() as u64;
            let found = vet(&file, bytes, *size);
            assert_eq!(
                found.as_ref().map(|found| found.contains(expected.unwrap_or("?"))),
                expected.map(|_| true),
                "{path}"
            );
        }
    }
}
