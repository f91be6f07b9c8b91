use std::collections::BTreeSet;

use proofhouse_core::engine::Engine;
use proofhouse_core::format::Explanation;
use proofhouse_core::{Digest, EngineName, FormatName, Scrutiny, Statement, Status};
use proofhouse_go::{Go, Spec};

use super::{marks, reading};
use crate::library::format::Library;
use crate::library::language::Language;
use crate::library::walk;

pub const GO_MODULE: Library<Spec> =
    Library { name: "go-module", recognises: reading::is_found, read: reading::read };

impl Language for Spec {
    const ENGINE: EngineName = Go::NAME;
    const GIVES: Status = Status::SolverChecked;
    const TO_REPRODUCE: &str = "Or copy counterexample_test.go into the package's folder, and run `go test -run Counterexample` there.";
    const NEEDS_APPROVAL: &str = "adds or removes a lemma or a mark, and only the catalog can do that";

    fn is_source(path: &str) -> bool {
        proofhouse_go::is_source(path)
    }

    fn is_harmless(path: &str) -> bool {
        walk::is_a_document(path) || reading::is_for_tests(path)
    }

    fn needs_no_approval(before: &[u8], after: &[u8]) -> bool {
        let names = |bytes| {
            BTreeSet::from_iter(marks::find(bytes).into_iter().map(|mark| (mark.name, mark.is_lemma)))
        };
        names(before) == names(after)
    }

    fn format(&self) -> FormatName {
        FormatName::new(GO_MODULE.name)
    }

    fn code(&self) -> &BTreeSet<String> {
        &self.code
    }

    fn scrutiny(&self) -> &Scrutiny {
        &self.scrutiny
    }

    fn with_scrutiny(self, scrutiny: Scrutiny) -> Self {
        Self { scrutiny, ..self }
    }

    fn settings(&self) -> Digest {
        Digest::of_json(&(&self.tags, Vec::from_iter(self.targets.iter().map(|(name, it)| (name, it.bound)))))
    }

    fn explain(&self, statement: &Statement) -> Explanation {
        let target = self.targets.get(&statement.id.name).cloned().unwrap_or_default();
        let meaning = match target.is_lemma {
            true => "This function literal returns true, and does not panic.".into(),
            false => format!("{} does not panic, and nor does what it calls.", target.name),
        };
        Explanation {
            lines: target.lines.map(|(first, last)| first as usize..last as usize + 1),
            module: None,
            folder: None,
            loads: Vec::new(),
            file_to_send: "changed.go".into(),
            meaning: Some(meaning),
            conditions: vec![("Build tags", self.tags.join(", "))],
        }
    }
}
