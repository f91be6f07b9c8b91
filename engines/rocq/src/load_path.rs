//! How a project's files come by their names, and find each other.

use serde::{Deserialize, Serialize};

use crate::source::{Modules, Require, Visible};

/// What a file is compiled with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadPath {
    pub bindings: Vec<Binding>,
    /// Further options of Rocq's.
    pub flags: Vec<String>,
}

/// What `-Q` or `-R` says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    /// With a final slash, or empty for the root.
    pub folder: String,
    /// It may be empty.
    pub name: String,
    /// Whether the end of a name is enough, as under `-R`.
    pub short_names: bool,
}

impl LoadPath {
    /// The one with the innermost folder that holds the file.
    pub fn binding_of(&self, path: &str) -> Option<&Binding> {
        self.bindings.iter().filter(|it| path.starts_with(&it.folder)).max_by_key(|it| it.folder.len())
    }

    /// A file that is under no binding is named by its path.
    pub fn module_of(&self, path: &str) -> String {
        let (folder, name) = self.binding_of(path).map_or(("", ""), |it| (&it.folder, &it.name));
        let own = logical_path(path[folder.len()..].strip_suffix(".v").unwrap_or(path));
        if name.is_empty() { own } else { format!("{name}.{own}") }
    }
}

/// Rocq takes no file called `hw-1.v`, and so no other can require it. We compile it as `hw_1`.
pub fn logical_path(path: &str) -> String {
    let identifier = |name: &str| {
        let start = if name.starts_with(char::is_alphabetic) || name.starts_with('_') && name.len() > 1 {
            ""
        } else {
            "f_"
        };
        start.to_owned() + &name.replace(|c: char| !c.is_alphanumeric() && c != '\'', "_")
    };
    Vec::from_iter(path.split('/').filter(|name| !name.is_empty()).map(identifier)).join(".")
}

/// Finds what a file requires among some others.
pub struct Resolver<'a> {
    paths: Vec<&'a str>,
    modules: Modules<'a>,
}

impl<'a> Resolver<'a> {
    /// Each file has its path, and its module.
    pub fn new(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let (paths, modules): (_, Vec<_>) = files.into_iter().unzip();
        Self { paths, modules: Modules::new(modules) }
    }

    /// The files' indices, in order. Of several with a fitting name, one on the load path is meant, and then the nearest.
    pub fn needs(&self, path: &str, load_path: &LoadPath, requires: &[Require]) -> Vec<usize> {
        let short = load_path.bindings.iter().filter(|it| it.short_names);
        let prefixes = Vec::from_iter(
            short.map(|it| if it.name.is_empty() { String::new() } else { format!("{}.", it.name) }),
        );
        let short = prefixes.iter().map(|prefix| Visible { prefix, short_names: true });
        let visible = Vec::from_iter(short.chain([Visible { prefix: "", short_names: false }]));
        let best = |candidates: &mut dyn Iterator<Item = usize>| {
            candidates.filter(|index| self.paths[*index] != path).max_by_key(|&index| {
                let other = self.paths[index];
                let shared =
                    path.split('/').zip(other.split('/')).take_while(|(own, other)| own == other).count();
                (load_path.binding_of(other).is_some(), shared, std::cmp::Reverse(other.len()))
            })
        };
        let mut needs = Vec::from_iter(requires.iter().filter_map(|require| {
            best(&mut self.modules.exactly(require).map(|(_, index)| index))
                .or_else(|| best(&mut self.modules.by_its_end(require, &visible)))
        }));
        needs.sort_unstable();
        needs.dedup();
        needs
    }
}
