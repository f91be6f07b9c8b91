//! One version of the repository, and which of its files a step gets.

use std::collections::BTreeSet;

use anyhow::Result;
use proofhouse_core::step::{InputsId, Steps};
use proofhouse_core::{Files, decode_text};

use super::steps::{Asker, under};
use crate::places::{REPOSITORY, file_name};
use crate::spec::{is_c, is_source};

pub struct Tree {
    pub files: Files,
    pub whole: InputsId,
    /// All but the sources that no file includes, so that an edit to one of those leaves other steps cached.
    shared: InputsId,
}

impl Tree {
    pub async fn new(files: Files, asker: &mut Asker<'_, impl Steps>) -> Result<Self> {
        let mut included = BTreeSet::new();
        for (_, blob) in files.iter().filter(|(path, _)| is_c(path)) {
            let bytes = asker.rounds.steps.read(*blob).await?;
            let text = decode_text(&bytes);
            let directives = text.lines().filter(|line| line.trim_start().starts_with('#'));
            let names =
                directives.flat_map(|line| line.split(['"', '<', '>', '/'])).filter(|name| is_source(name));
            included.extend(names.map(String::from));
        }
        let mut part = |wanted: &dyn Fn(&str) -> bool| {
            let chosen =
                files.iter().map(|(path, blob)| (path.as_str(), *blob)).filter(|(path, _)| wanted(path));
            asker.define(under(REPOSITORY, chosen), [])
        };
        let (whole, shared) =
            (part(&|_| true), part(&|path| !is_source(path) || included.contains(file_name(path))));
        Ok(Self { files, whole, shared })
    }

    /// What is shared, the sources that are `wanted`, and `more`.
    pub fn with_sources(
        &self,
        wanted: impl Fn(&str) -> bool,
        more: Option<InputsId>,
        asker: &mut Asker<'_, impl Steps>,
    ) -> InputsId {
        let all = self.files.iter().map(|(path, blob)| (path.as_str(), *blob));
        let sources = all.filter(|(path, _)| is_source(path) && wanted(path));
        asker.define(under(REPOSITORY, sources), [self.shared].into_iter().chain(more))
    }
}
