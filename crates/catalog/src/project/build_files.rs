//! What `_CoqProject`, `_RocqProject` and `dune` files say of how each file is compiled.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use proofhouse_core::catalog::CatalogError;
use proofhouse_rocq::{Binding, LoadPath, dune, is_logical_path, logical_path};
use regex::Regex;

use super::names::{file_of, folder_of, is_rocq};

/// Where a folder has several, the first is followed.
pub const BUILD_FILES: [&str; 3] = ["_RocqProject", "_CoqProject", "dune"];

/// The files that are built together.
struct Group {
    /// Where its build file is.
    folder: String,
    load_path: LoadPath,
    /// `None` if it has all that its bindings reach.
    listed: Option<Vec<String>>,
    unlisted: Vec<String>,
}

pub struct Groups {
    groups: Vec<Group>,
    pub problems: Vec<CatalogError>,
}

impl Groups {
    /// `texts` are by path from the catalog's root.
    pub fn of(texts: &BTreeMap<String, String>) -> Self {
        let (mut groups, mut problems, mut theories) = (Vec::new(), Vec::new(), Vec::new());
        for name in BUILD_FILES {
            let taken = BTreeSet::from_iter(groups.iter().map(|group: &Group| group.folder.clone()));
            for (path, text) in
                texts.iter().filter(|(path, _)| file_of(path) == name && !taken.contains(folder_of(path)))
            {
                if name == "dune" {
                    let stanzas = dune::stanzas(text);
                    theories.extend(
                        stanzas
                            .iter()
                            .filter_map(|it| Group::of_a_theory(folder_of(path), &dune::Theory::of(it)?)),
                    );
                    continue;
                }
                match Group::of_a_project_file(folder_of(path), text) {
                    Ok(group) => groups.push(group),
                    Err(cause) => problems.push(CatalogError::new(path, cause)),
                }
            }
        }
        // Beside dune's files, a project file is there for editors, and points into `_build`.
        groups.retain(|group| {
            theories.is_empty() || !group.load_path.bindings.iter().any(|it| it.folder.contains("_build/"))
        });
        groups.extend(theories);
        Self { groups, problems }
    }

    /// `None` for a file that its project leaves out.
    pub fn load_path_of(&self, path: &str) -> Option<LoadPath> {
        let is_around = |group: &&Group| path.starts_with(&group.folder);
        let reaching = self.groups.iter().filter(|group| group.load_path.binding_of(path).is_some());
        let group = reaching.rev().max_by_key(|group| is_around(group).then_some(group.folder.len()));
        let group =
            group.or_else(|| self.groups.iter().filter(is_around).max_by_key(|group| group.folder.len()));
        let names = |listed: &[String]| {
            listed.iter().any(|it| it == path || it.ends_with('/') && path.starts_with(it))
        };
        if group.is_some_and(|group| {
            is_around(&group) && (names(&group.unlisted) || !group.listed.as_deref().is_none_or(names))
        }) {
            return None;
        }

        let mut load_path = group.map(|group| group.load_path.clone()).unwrap_or_default();
        // Whoever compiles such a file does so in its folder, where its neighbours need no more than their names.
        if load_path.binding_of(path).is_none() && !folder_of(path).is_empty() {
            let folder = folder_of(path).to_owned();
            load_path.bindings.push(Binding { name: logical_path(&folder), folder, short_names: true });
        }
        Some(load_path)
    }
}

impl Group {
    fn of_a_project_file(folder: &str, text: &str) -> Result<Self, String> {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r##"#[^\n]*|"[^"]*"|[^\s"#]+"##).expect("the pattern is valid"));
        let words = WORD.find_iter(text).map(|word| word.as_str()).filter(|word| !word.starts_with('#'));
        let (mut words, mut load_path, mut listed) =
            (words.map(|word| word.trim_matches('"')).peekable(), LoadPath::default(), Vec::new());
        while let Some(word) = words.next() {
            let mut next = || words.next().ok_or(format!("{word} lacks an argument"));
            match word {
                "-Q" | "-R" => {
                    let (within, name) = (next()?, next()?.trim_matches('\''));
                    if !name.is_empty() && !is_logical_path(name) {
                        return Err(format!("{name:?} is not a logical path"));
                    }
                    let bind = |folder| Binding { folder, name: name.into(), short_names: word == "-R" };
                    load_path.bindings.extend(joined(folder, within).map(bind));
                }
                "-arg" => load_path.flags.extend(flags(next()?)),
                "-I" | "-docroot" | "-o" | "-f" | "-native-compiler" | "-generate-meta-for-package" => {
                    _ = next()?
                }
                _ if words.next_if_eq(&"=").is_some() => _ = words.next(),
                _ if word.starts_with('-') || word.contains('=') => {}
                // Anything else that has an extension belongs to a plugin.
                _ if is_rocq(word) || !file_of(word).trim_start_matches('.').contains('.') => {
                    let path = joined(folder, word);
                    listed.extend(
                        path.map(|path| if is_rocq(word) { path.trim_end_matches('/').into() } else { path }),
                    );
                }
                _ => {}
            }
        }
        let listed = Some(listed).filter(|listed| !listed.is_empty() && !listed.contains(&String::new()));
        Ok(Self { folder: folder.into(), load_path, listed, unlisted: Vec::new() })
    }

    fn of_a_theory(folder: &str, theory: &dune::Theory) -> Option<Self> {
        let name = theory.values("name").into_iter().find(|name| is_logical_path(name))?;
        let own = theory.values("flags").into_iter().filter(|flag| *flag != ":standard").map(Into::into);
        let binding = Binding { folder: folder.into(), name: name.into(), short_names: true };
        let files = |modules: &[&str]| {
            Vec::from_iter(modules.iter().map(|it| format!("{folder}{}.v", it.replace('.', "/"))))
        };
        let modules = theory.values("modules");
        let (wanted, unwanted) =
            modules.split_at(modules.iter().position(|it| *it == "\\").unwrap_or(modules.len()));
        Some(Self {
            folder: folder.into(),
            load_path: LoadPath { bindings: vec![binding], flags: own.collect() },
            listed: (!wanted.is_empty() && !wanted.contains(&":standard")).then(|| files(wanted)),
            unlisted: files(unwanted),
        })
    }
}

/// Those of one `-arg`. Single quotes keep words together.
fn flags(text: &str) -> impl Iterator<Item = String> {
    let parts = text.split('\'').enumerate();
    parts
        .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .map(Into::into)
}

/// As a folder. `None` if it lies outside the catalog.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::from_iter(folder.split_terminator('/'));
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop()? } else { parts.push(part) }
    }
    (!path.starts_with('/')).then(|| parts.iter().map(|part| format!("{part}/")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups(files: &[(&str, &str)]) -> Groups {
        Groups::of(&files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect())
    }

    #[test]
    fn each_file_is_named_by_the_project_that_it_belongs_to() {
        let groups = groups(&[
            (
                "lf/_CoqProject",
                "# no -Q . X\r\n-Q . LF -Q ../common Common -I src INSTALLDEFAULTROOT = X\r\n",
            ),
            ("listed/_RocqProject", "-R theories \"\" ./theories/A.v theories/deep plugin.mlg"),
            ("listed/_CoqProject", "-R theories Old"),
            (
                "d/theories/dune",
                "(include_subdirs qualified) (coq.theory (name D.E) (modules :standard \\ a.Draft))",
            ),
            ("d/_CoqProject", "-R _build/default/theories D.E"),
        ]);
        let cases = [
            ("lf/Basics.v", Some("LF.Basics")),
            ("common/a/B.v", Some("Common.a.B")),
            ("listed/theories/A.v", Some("A")),
            ("listed/theories/deep/C.v", Some("deep.C")),
            ("listed/theories/B.v", None),
            ("d/theories/a/B.v", Some("D.E.a.B")),
            ("d/theories/a/Draft.v", None),
            ("week-1/2.v", Some("week_1.f_2")),
        ];
        for (path, module) in cases {
            assert_eq!(groups.load_path_of(path).map(|it| it.module_of(path)).as_deref(), module, "{path}");
        }
    }

    #[test]
    fn flags_reach_rocq_as_it_would_get_them() {
        let groups = groups(&[
            ("_CoqProject", "-arg -w -arg -a,-b -arg \"-set 'Default Goal Selector=!'\""),
            ("b/_CoqProject", "-Q ."),
        ]);
        assert_eq!(
            groups.load_path_of("A.v").unwrap().flags,
            ["-w", "-a,-b", "-set", "Default Goal Selector=!"]
        );
        assert_eq!(groups.problems[0].to_string(), "b/_CoqProject: -Q lacks an argument");
    }
}
