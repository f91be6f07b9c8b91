//! Any bytes may be an export. They get an answer, and no panic.
#![no_main]

use std::sync::LazyLock;

use proofhouse_kernel::{Folders, Kernel};

/// The library `A`, with two levels and a sort, and then the start of a body that uses no other library.
const START: &[u8] = b"PHEX\x01\0\0\0\x10\0\0\0\x01A\0\x01\x01A\x02\0\0\0\x01\x01\x01s\0\0\0";

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Each part of the input is one declaration's content, so that a change to it breaks no length.
fn export_of(input: &[u8]) -> Vec<u8> {
    let contents =
        Vec::from_iter(input.split(|byte| *byte == 0xff).take(26).map(|part| &part[..part.len().min(127)]));
    let mut export = [START, &[contents.len() as u8]].concat();
    for (content, name) in contents.into_iter().zip(b'a'..) {
        export.extend([1, name, 0, 1, 0, content.len() as u8].iter().chain(content));
    }
    export.push(0);
    export
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for export in [input, &export_of(input)] {
        std::fs::write(FOLDER.path().join("A.export"), export).unwrap();
        let folders = Folders { submitted: Some(FOLDER.path().into()), ..Folders::default() };
        Kernel::new(folders).with_fuel(10_000).check("A");
    }
});
