//! A submission may control its compile step, so no export that it could write there makes a false proof count.

use proofhouse_store::Blobs;
use serde_json::Value;

use crate::support::export::{Export, Term};
use crate::support::{Dev, Tree};
use crate::{controls_catalog, verdicts};

const STATEMENTS: &str = "Controls.numbers.facts.Statements";
const LOGIC: &str = "Corelib.Init.Logic";
const HELPER: &str = "Controls.Proofs.numbers.facts.lib.Helper";
const BYSTANDER: &str = "Controls.Proofs.numbers.facts.lib.Bystander";
const PROOF_OF_TRUTH: &str = "Controls.Proofs.numbers.facts.truth.Proof";
const PROOF_OF_FALSITY: &str = "Controls.Proofs.numbers.facts.falsity.Proof";

const TRUTH: Term = Term::Constant(STATEMENTS, "truth");
const FALSITY: Term = Term::Constant(STATEMENTS, "falsity");
const TRUE: Term = Term::Inductive(LOGIC, "True");
const TRIVIAL: Term = Term::Constructor(LOGIC, "True");

/// A submission of one statement, whose files declare nothing, and whose exports can be replaced.
struct Forger<'a> {
    dev: &'a Dev,
    statement: &'static str,
    files: Tree,
}

impl<'a> Forger<'a> {
    async fn new(dev: &'a Dev, statement: &'static str) -> Self {
        let folder = format!("proofs/numbers/facts/{statement}");
        let files = Tree::default()
            .with(&format!("{folder}/proof.yaml"), format!("proves: numbers/facts/{statement}"))
            .with(&format!("{folder}/Proof.v"), format!("Require {STATEMENTS} {HELPER}."))
            .with("proofs/numbers/facts/lib/Helper.v", format!("Require {STATEMENTS}."))
            .with("proofs/numbers/facts/lib/Bystander.v", "");
        dev.check(&files).await;
        Self { dev, statement, files }
    }

    /// Checks the submission as if compiling had written these.
    async fn check(&self, proof: Vec<u8>, helper: Vec<u8>) -> Value {
        let (blobs, database) =
            (Blobs::in_folder(&self.dev.data.path().join("blobs")).unwrap(), self.dev.database().await);
        for (file, export) in
            [(format!("{}/Proof.v", self.statement), proof), ("lib/Helper.v".into(), helper)]
        {
            let replace = sqlx::query(
                "UPDATE steps SET outcome = jsonb_set(outcome, '{ending,succeeded,outputs,export}', to_jsonb($2))
                 WHERE kind = 'compile' AND subject = $1",
            );
            let replace = replace.bind(file).bind(blobs.put(export).await.unwrap().to_string());
            assert_eq!(replace.execute(&database).await.unwrap().rows_affected(), 1);
        }
        self.dev.check(&self.files).await
    }

    async fn expect(&self, what: &str, proof: Export, helper: Export, verdict: &str) {
        let submission = self.check(proof.bytes(), helper.bytes()).await;
        assert_eq!(verdicts(&submission), [verdict], "{what}: {}", submission["results"][0]["diagnostics"]);
    }
}

#[tokio::test]
async fn no_forged_export_is_accepted() {
    const REFUSED: &str = "rejected kernel_bug";
    let catalog = controls_catalog()
        .appending(
            "projects/numbers/facts/harness.yaml",
            "  truth:\n    kind: general\n  falsity:\n    kind: general\n",
        )
        .appending(
            "projects/numbers/facts/Statements.v",
            "Definition truth := True. Definition falsity := False.",
        )
        .folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let helper = || Export::new(HELPER, &[STATEMENTS]);

    let forger = Forger::new(&dev, "falsity").await;
    let proof = || Export::new(PROOF_OF_FALSITY, &[STATEMENTS, HELPER]);
    let by = |body| proof().define("falsity_holds", FALSITY, body);
    let lemma = Term::Constant(HELPER, "lemma");
    let redefined = |export: Export, name| export.define(name, Term::Prop, TRUE);
    let circular = Export::new(HELPER, &[STATEMENTS, PROOF_OF_FALSITY]);
    for (what, proof, helper, verdict) in [
        ("a changed body", by(TRIVIAL), helper(), REFUSED),
        ("a changed body in a library", by(lemma), helper().define("lemma", FALSITY, TRIVIAL), REFUSED),
        (
            "a redefined statement",
            redefined(proof(), "falsity").define("falsity_holds", Term::Own(0), TRIVIAL),
            helper(),
            "rejected wrong_statement",
        ),
        ("a second catalog", by(TRIVIAL), redefined(Export::new(STATEMENTS, &[LOGIC]), "falsity"), REFUSED),
        ("a second `False`", by(TRIVIAL), redefined(helper(), "Corelib.Init.Logic.False"), REFUSED),
        ("a false primitive", proof().primitive("falsity_holds", FALSITY, "int63_add"), helper(), REFUSED),
        ("a theorem that uses itself", by(Term::Own(0)), helper(), REFUSED),
        (
            "files that use each other",
            by(lemma),
            circular.define("lemma", FALSITY, Term::Constant(PROOF_OF_FALSITY, "falsity_holds")),
            REFUSED,
        ),
    ] {
        forger.expect(what, proof, helper, verdict).await;
    }
    let whole = by(TRIVIAL).bytes();
    for bytes in [&[][..], &whole[..20], &whole[..whole.len() - 3]] {
        assert_eq!(verdicts(&forger.check(bytes.into(), helper().bytes()).await), [REFUSED]);
    }
    assert_eq!(dev.status_of("numbers/facts/falsity").await, "open");

    let mut forger = Forger::new(&dev, "truth").await;
    let proof =
        |library| Export::new(PROOF_OF_TRUTH, &[STATEMENTS, library]).define("truth_holds", TRUTH, TRIVIAL);
    forger.expect("a requirement that is not at hand", proof(BYSTANDER), helper(), "error").await;
    // Once it has changed, it is checked in one batch with the proof.
    forger.files = forger.files.with("proofs/numbers/facts/lib/Bystander.v", "Definition changed := 1.");
    forger.expect("a requirement that the source does not have", proof(BYSTANDER), helper(), REFUSED).await;

    let nested = helper().define("nested", Term::Type(1), Term::Type(0));
    forger.expect("a dropped constraint", proof(HELPER), nested.clone(), REFUSED).await;
    // This shows that nothing else is wrong with these exports.
    forger
        .expect("the constraint in its place", proof(HELPER), nested.with_ordered_levels(), "accepted")
        .await;
}
