//! Our kernel refuses nothing in the images' libraries.

use serde_json::Value;

use crate::support::{IMAGE, MATHCOMP_IMAGE, proofhouse, run};

#[test]
fn every_declaration_of_the_images_libraries_passes() {
    assert_all_pass(IMAGE, &["Corelib", "Stdlib", "stdpp", "Flocq"], 700, 25_000);
}

#[test]
fn every_declaration_of_coqs_standard_library_mathcomp_and_coquelicot_passes() {
    assert_all_pass(MATHCOMP_IMAGE, &["Coq", "mathcomp", "Coquelicot"], 600, 40_000);
}

fn assert_all_pass(image: &str, prefixes: &[&str], files: u64, declarations: u64) {
    let (status, output) = run(proofhouse(&["kernel", "check", "--json", "--image", image]).args(prefixes));
    let survey: Value = serde_json::from_str(&output).expect(&output);
    assert!(status == 0 && survey["refused"].as_array().unwrap().is_empty(), "{survey:#}");
    assert!(
        survey["files"].as_u64() > Some(files) && survey["declarations"].as_u64() > Some(declarations),
        "{survey}"
    );
}
