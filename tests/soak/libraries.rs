//! Our kernel refuses nothing in the image's libraries.

use serde_json::Value;

use crate::support::{proofhouse, run};

#[test]
fn every_declaration_of_the_images_libraries_passes() {
    let (status, output) =
        run(&mut proofhouse(&["kernel", "check", "--json", "Corelib", "Stdlib", "stdpp", "Flocq"]));
    let survey: Value = serde_json::from_str(&output).expect(&output);
    assert!(status == 0 && survey["refused"].as_array().unwrap().is_empty(), "{survey:#}");
    assert!(
        survey["files"].as_u64() > Some(700) && survey["declarations"].as_u64() > Some(25_000),
        "{survey}"
    );
}
