#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofhouse_catalog::upstream::properties::of_paths(bytes));
