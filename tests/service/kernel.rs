//! `proofhouse kernel check`. `make soak` runs it on all the image's libraries.

use serde_json::Value;

use crate::support::{COQ_IMAGE, Image, Tree, proofhouse, repository, run};

fn check(arguments: &[&str]) -> (i32, Value) {
    let (status, output) = run(proofhouse(&["kernel", "check", "--json"]).args(arguments));
    (status, serde_json::from_str(&output).unwrap_or_else(|_| panic!("{output}")))
}

#[test]
fn every_declaration_of_a_small_library_passes() {
    let (status, survey) = check(&["Corelib"]);
    assert!(status == 0 && survey["refused"].as_array().unwrap().is_empty(), "{survey:#}");
    assert!(survey["files"].as_u64() > Some(60) && survey["declarations"].as_u64() > Some(2000), "{survey}");
    assert!(["export_cpu_s", "check_cpu_s"].iter().all(|time| survey[time].as_f64() > Some(0.0)), "{survey}");
}

#[test]
fn every_declaration_of_a_part_of_coqs_standard_library_passes() {
    let (status, survey) =
        check(&["--image", COQ_IMAGE, "Coq.Init", "Coq.Classes", "Coq.ssr", "Coq.Floats", "Coq.Array"]);
    assert!(status == 0 && survey["refused"].as_array().unwrap().is_empty(), "{survey:#}");
    assert!(survey["files"].as_u64() > Some(40) && survey["declarations"].as_u64() > Some(1500), "{survey}");
}

#[test]
fn what_is_no_library_is_not_judged() {
    for (arguments, cause) in [
        (&["Corelib.Init", "Stdlib.List"][..], "Stdlib.List"),
        (&["Corelib/Init"], "not a logical path"),
        (&["--image", "proofhouse-test-absent", "Corelib"], "has no image"),
    ] {
        let (status, output) = run(proofhouse(&["kernel", "check"]).args(arguments));
        assert!(status == 2 && output.contains(cause), "{output}");
    }
}

#[test]
fn the_exporter_builds_without_warnings_and_its_samples_pass_and_an_exploit_does_not() {
    let files = exporter_and_exploit();
    let script = r#"
        STRICT=1 sh /in/build.sh /tmp/strict
        cd "$(rocq compile -where)/user-contrib" && cp -R /in/samples Samples && mkdir Unsound && cp /in/Exploit.v Unsound
        for file in $(cat Samples/order); do rocq compile -q "Samples/${file%.v}.v"; done
        rocq compile -q Unsound/Exploit.v"#;
    let image = Image::derived_with(&files, "samples", script);
    assert_only_the_exploit_is_refused(&image, files.text("samples/order").split_whitespace().count());
}

#[test]
fn the_exporter_builds_without_warnings_for_coq_and_its_samples_pass_and_an_exploit_does_not() {
    let files = exporter_and_exploit();
    let script = r#"
        STRICT=1 sh /in/build.sh /tmp/strict
        cd "$(coqc -where)/user-contrib" && cp -R /in/samples Samples && mkdir Unsound && cp /in/Exploit.v Unsound
        sed -i -f Samples/coq-8.sed Samples/*.v Samples/order
        for file in $(cat Samples/order); do coqc -q "Samples/$file"; done
        coqc -q Unsound/Exploit.v"#;
    let image = Image::derived_from_with(COQ_IMAGE, &files, "coq-samples", script);
    // All but `Sorts.v`.
    assert_only_the_exploit_is_refused(&image, files.text("samples/order").split_whitespace().count() - 1);
}

fn exporter_and_exploit() -> Tree {
    let exploit = Tree::control("kernel/fix-body-that-is-not-a-function")
        .text("proofs/numbers/facts/zero_is_one/Proof.v")
        .replace("Require Import Controls.numbers.facts.Statements.", "Definition zero_is_one := 0 = 1.");
    Tree::read(&repository("engines/rocq/exporter")).with("Exploit.v", exploit)
}

fn assert_only_the_exploit_is_refused(image: &Image, samples: usize) {
    let (status, survey) = check(&["--image", &image.0, "Samples"]);
    assert_eq!(status, 0, "{survey:#}");
    assert_eq!(survey["files"], samples);
    let (status, survey) = check(&["--image", &image.0, "Unsound"]);
    let refused = &survey["refused"][0];
    assert!(status == 1 && refused["name"] == "Unsound.Exploit.from_any_number", "{survey:#}");
    assert!(refused["why"].as_str().unwrap().contains("guardedness"), "{survey:#}");
}
