use std::collections::BTreeSet;

use proofhouse_core::engine::Engine;
use proofhouse_core::format::Explanation;
use proofhouse_core::{Digest, EngineName, FormatName, Scrutiny, Statement, Status};
use proofhouse_libraries::{Layout, Libraries, Spec, is_c};

use super::reading::read;
use super::{conditionals, layouts};
use crate::library::format::Library;
use crate::library::language::Language;
use crate::library::walk;

pub const STARTER_KIT: Library<Spec> = Library {
    name: "starter-kit",
    recognises: |root| layouts::is_found(Layout::StarterKit, root),
    read: |root, problems| read(Layout::StarterKit, root, problems),
};
pub const JOBS: Library<Spec> = Library {
    name: "jobs",
    recognises: |root| layouts::is_found(Layout::Jobs, root),
    read: |root, problems| read(Layout::Jobs, root, problems),
};

impl Language for Spec {
    const ENGINE: EngineName = Libraries::NAME;
    const GIVES: Status = Status::ModelChecked;
    const TO_REPRODUCE: &str =
        "If reproduce.sh is among the files, run it there too. It shows the failure under the sanitizers.";
    const NEEDS_APPROVAL: &str =
        "differs from the catalog's in an #if or a #pragma, and a proof sees only one side of those";

    fn is_source(path: &str) -> bool {
        is_c(path)
    }

    fn is_harmless(path: &str) -> bool {
        walk::is_a_document(path)
    }

    fn needs_no_approval(before: &[u8], after: &[u8]) -> bool {
        conditionals::are_the_same(before, after)
    }

    fn format(&self) -> FormatName {
        FormatName::new(if self.layout == Layout::Jobs { JOBS.name } else { STARTER_KIT.name })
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
        Digest::of_json(&(self.layout, &self.options))
    }

    fn explain(&self, statement: &Statement) -> Explanation {
        Explanation {
            lines: None,
            module: None,
            folder: None,
            loads: Vec::new(),
            file_to_send: "changed.c".into(),
            meaning: Some("The repository's code passes this harness, within the proof's own bounds.".into()),
            conditions: vec![("Built in", self.folders.get(&statement.id.name).cloned().unwrap_or_default())],
        }
    }
}
