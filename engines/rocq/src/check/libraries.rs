//! The exports of the image's libraries. An image of ours holds them, and then there is nothing to do here.
//!
//! For any other, a trusted step exports each library that is required, with all that it loads.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{Finished, InputSet, Step, StepKey, StepKind, StepSpec, Steps};
use proofhouse_core::{Digest, Files, Judgement};

use crate::kernel::LIBRARIES;
use crate::names::is_logical_path;
use crate::specs::{EXPORTS, Specs};

/// An export says what it requires in its head, which is far shorter than this.
const MAX_HEAD: ByteSize = ByteSize::mib(8);
/// A forged export could name any number, and these steps count against nobody's time.
const MAX_LIBRARIES: usize = 1000;
const LONGEST_NAME: usize = 1000;

pub struct Libraries<'a> {
    specs: &'a Specs,
    /// Tells the names of the catalog's and the submitted libraries.
    is_own: Box<dyn Fn(&str) -> bool + Send + Sync + 'a>,
    /// For each library that was asked for: the inputs that its step has given, if any.
    exports: HashMap<String, Files>,
    running: HashMap<StepKey, String>,
}

impl<'a> Libraries<'a> {
    pub fn new(specs: &'a Specs, is_own: impl Fn(&str) -> bool + Send + Sync + 'a) -> Self {
        Self { specs, is_own: Box::new(is_own), exports: HashMap::new(), running: HashMap::new() }
    }

    /// Sees to the libraries that `export` requires, and returns their names. If it names too few, the kernel says so.
    pub async fn ask_for(&mut self, steps: &mut impl Steps, export: Digest) -> Result<BTreeSet<String>> {
        if self.specs.checker.exporter.is_none_or(|exporter| exporter.has_libraries) {
            return Ok(BTreeSet::new());
        }
        let required =
            proofhouse_kernel::requires(&steps.read_start(export, MAX_HEAD).await?).unwrap_or_default();
        let is_of_the_image =
            |name: &String| !(self.is_own)(name) && name.len() <= LONGEST_NAME && is_logical_path(name);
        let required = BTreeSet::from_iter(required.into_iter().filter(is_of_the_image).take(MAX_LIBRARIES));
        for library in &required {
            if self.exports.len() < MAX_LIBRARIES && !self.exports.contains_key(library) {
                let exporter =
                    steps.define(InputSet { files: self.specs.exporter_file(), ..InputSet::default() });
                let key =
                    steps.start(trusted_step(self.specs.export_library(library, exporter), library.clone()));
                self.running.insert(key, library.clone());
                self.exports.insert(library.clone(), Files::new());
            }
        }
        Ok(required)
    }

    pub fn are_awaited(&self) -> bool {
        !self.running.is_empty()
    }

    /// Takes note of a step's end, if it is one of these. Returns its failure, if it failed.
    pub async fn finished(&mut self, steps: &impl Steps, step: &Finished) -> Result<Option<Judgement>> {
        let Some(library) = self.running.remove(&step.key) else { return Ok(None) };
        let exports = Files::from_iter(
            step.outcome.tree(EXPORTS).map(|(path, blob)| (format!("{LIBRARIES}/{path}"), blob)),
        );
        if exports.is_empty() {
            let log = steps.read_text(step.outcome.log).await?;
            return Ok(Some(Judgement::of_our_step(&format!("exporting {library}"), &step.outcome, &log)));
        }
        self.exports.insert(library, exports);
        Ok(None)
    }

    /// What a step needs among its inputs to load `libraries`, once none is awaited.
    pub fn inputs<'n>(&self, libraries: impl IntoIterator<Item = &'n String>) -> Files {
        let exports =
            BTreeSet::from_iter(libraries).into_iter().filter_map(|library| self.exports.get(library));
        exports.flat_map(Files::clone).collect()
    }
}

/// No submitted file has a part in it, so all accounts share it.
pub fn trusted_step(spec: StepSpec, subject: String) -> Step {
    // Whole submissions wait for these.
    let remaining = std::time::Duration::from_hours(24 * 365);
    Step { spec, kind: StepKind::Statements, subject, remaining, expected_memory: ByteSize(0) }
}
