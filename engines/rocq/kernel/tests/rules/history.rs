//! Keeps `docs/kernel-history.md` in step with the tests.

use std::fs::read_to_string;

#[test]
fn each_test_that_the_history_names_exists() {
    let read = |path: &str| read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let page = read("../../../docs/kernel-history.md");
    let named = Vec::from_iter(page.split('`').skip(1).step_by(2).filter_map(|code| code.split_once("::")));
    assert!(!named.is_empty());
    for (module, test) in named {
        let source = read(&format!("tests/rules/{module}.rs"));
        let is_declared = source.contains(&format!(" {test}:")) || source.contains(&format!("fn {test}("));
        assert!(is_declared, "{module}::{test}");
    }
}
