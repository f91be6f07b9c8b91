//! A receipt with exports is checked by the one binary, against the digest of a statement that the reader trusts.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::assert_accepted;
use crate::support::export::{Export, Term};
use crate::support::{Dev, Tree, proofhouse, repository, run, text};

const SQUARE: &str = "numbers/facts/square_nonnegative";
const STATEMENTS: &str = "Controls.numbers.facts.Statements";
const PROOF: &str = "Controls.Proofs.numbers.facts.square_nonnegative.Proof";
const THEOREM: &str = "square_nonnegative_holds";
const OF_AN_AXIOM: &str = "Stdlib.Logic.Classical_Prop";

const CLAIMED: Term = Term::Constant(STATEMENTS, "square_nonnegative");
const TRIVIAL: Term = Term::Constructor("Corelib.Init.Logic", "True");

/// With no Docker, and no other program.
fn verify(receipt: &Value, digest: &str) -> (i32, String) {
    let folder =
        Tree::default().with("receipt.json", format!("\u{feff}{receipt:#}").replace('\n', "\r\n")).folder();
    let mut command = proofhouse(&["verify", "receipt.json", "--statement-digest", digest]);
    run(command.current_dir(folder.path()).env("PATH", "").env("DOCKER_HOST", "unix://./none"))
}

fn encoded(export: Export) -> Value {
    BASE64_STANDARD.encode(export.bytes()).into()
}

#[tokio::test]
async fn a_packed_receipt_needs_no_docker_and_no_change_to_it_passes() {
    let (catalog, folder) = (repository("tests/controls/catalog"), Tree::default().folder());
    let dev = Dev::start(&[]).await;
    assert_accepted(&dev.check(&Tree::control("cases/real-numbers")).await);
    let (url, file) =
        (format!("{}/api/v1/statements/{SQUARE}/receipt", dev.url), folder.path().join("packed"));
    let (status, from_sources) =
        run(&mut proofhouse(&["verify", &url, "--catalog", text(&catalog), "--pack", text(&file)]));
    assert!(status == 0 && from_sources.ends_with("\nreproduced\n"), "{from_sources}");
    drop(dev);

    let (status, digest) = run(&mut proofhouse(&["digest", SQUARE, "--catalog", text(&catalog)]));
    assert_eq!(status, 0, "{digest}");
    let packed: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(verify(&packed, digest.trim()), (0, from_sources));

    let refuses = |expected_status, words: &str, forge: &dyn Fn(&mut Value)| {
        let mut forged = packed.clone();
        forge(&mut forged);
        let (status, output) = verify(&forged, digest.trim());
        assert!(status == expected_status && output.contains(words), "{words}: {output}");
    };
    let trivial = || {
        Export::new(STATEMENTS, &["Corelib.Init.Logic"]).define(
            "square_nonnegative",
            Term::Prop,
            Term::Inductive("Corelib.Init.Logic", "True"),
        )
    };
    let proof =
        |requires: &[&str], body| encoded(Export::new(PROOF, requires).define(THEOREM, CLAIMED, body));

    refuses(1, "another digest", &|it| it["exports"]["stated"]["catalog"][STATEMENTS] = encoded(trivial()));
    refuses(1, "another digest", &|it| it["exports"]["stated"]["allowed_axioms"] = json!(["Any.axiom"]));
    refuses(1, "another digest", &|it| {
        assert!(it["exports"]["stated"]["image"][OF_AN_AXIOM].is_string());
        it["exports"]["stated"]["image"][OF_AN_AXIOM] = encoded(Export::new(OF_AN_AXIOM, &[]));
    });
    refuses(1, "the digest is that of", &|it| {
        it["statement"] = json!("numbers/facts/zero_is_one");
        it["files"] = json!({ "zero_is_one/Proof.v": it["basis"] });
    });
    refuses(1, "square_nonnegative_refuted is not declared", &|it| {
        it["kind"] = json!("refutes");
        it["files"] = json!({ "square_nonnegative/Refutation.v": it["basis"] });
    });
    refuses(1, "other axioms", &|it| it["axioms"] = json!([]));
    refuses(1, "our kernel refuses", &|it| {
        it["exports"]["others"][STATEMENTS] = encoded(trivial());
        it["exports"]["others"][PROOF] = proof(&[STATEMENTS], TRIVIAL);
    });
    // A library that only the proof loads is no more believed than the proof.
    refuses(1, "our kernel refuses Stdlib.Reals.Reals.lemma", &|it| {
        const REALS: &str = "Stdlib.Reals.Reals";
        assert!(it["exports"]["others"][REALS].is_string());
        it["exports"]["others"] = json!({
            REALS: encoded(Export::new(REALS, &[STATEMENTS]).define("lemma", CLAIMED, TRIVIAL)),
            PROOF: proof(&[REALS], Term::Constant(REALS, "lemma")),
        });
    });
    refuses(2, "no name of a library", &|it| it["exports"]["others"]["/tmp/stray"] = json!(""));
    refuses(2, "has no exports", &|it| it["exports"] = Value::Null);
}
