//! The spelling of a submitted path.

use crate::upload::Refusal;

const MAX_PATH: usize = 600;
const MAX_COMPONENT: usize = 200;

/// Whether a file or folder is one that an operating system or git leaves behind.
pub fn is_litter(name: &str) -> bool {
    name.starts_with("._")
        || [
            "__MACOSX",
            ".DS_Store",
            "Thumbs.db",
            "desktop.ini",
            ".git",
            ".gitignore",
            ".gitattributes",
            ".gitkeep",
        ]
        .contains(&name)
}

/// A relative path with `/` between its components, or `None` for litter.
pub fn clean_path(sent: &str) -> Result<Option<String>, Refusal> {
    let refuse = |cause: &str| Err(Refusal::new(format!("the path {:?} {cause}", format!("{sent:.200}"))));
    // Some Windows tools write backslashes into zip archives.
    let parts: Vec<_> = sent.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if sent.starts_with(['/', '\\']) || parts.first().is_some_and(|first| first.ends_with(':')) {
        return refuse("is absolute; send paths from the repository's root");
    }
    if parts.contains(&"..") {
        return refuse("has a `..` in it");
    }
    if parts.iter().any(|part| is_litter(part)) {
        return Ok(None);
    }
    if parts.is_empty() {
        return refuse("names no file");
    }
    if sent.len() > MAX_PATH || parts.iter().any(|part| part.len() > MAX_COMPONENT) {
        return refuse(&format!(
            "is too long: the limits are {MAX_PATH} bytes, and {MAX_COMPONENT} for each name"
        ));
    }
    if sent.contains(|c: char| c.is_control() || c == '"') {
        return refuse("has a quote or a control character in it");
    }
    Ok(Some(parts.join("/")))
}

/// Whether a path of a repository means the same to every checkout, and tells git nothing about other files' bytes.
pub fn is_plain_path(path: &str) -> bool {
    let steers_git = |name| matches!(name, "." | ".." | ".git" | ".gitattributes" | ".gitmodules");
    // In disguise, litter has to meet the rules for paths too.
    let disguised = path.replace(['.', '_'], "x");
    clean_path(&disguised).is_ok_and(|clean| clean.as_ref() == Some(&disguised))
        && !path.contains('\u{fffd}')
        && !path.split('/').any(steers_git)
}

/// Whether `name` is safe as the last part of a path or a URL, and as a word of a command.
pub fn is_file_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_paths_are_not_plain() {
        let long = format!("docs/._{}", "a".repeat(300));
        for path in ["docs/.gitattributes", "docs/a\\b", "docs/a\nb", "docs/../a", "docs/\u{fffd}", &long] {
            assert!(!is_plain_path(path), "{path}");
        }
        assert!(["docs/.DS_Store", "docs/ü b.md", "docs/.gitkeep"].into_iter().all(is_plain_path));
    }

    #[test]
    fn ordinary_spellings_agree() {
        for sent in ["a/b.v", "./a/b.v", "a\\b.v", "a//b.v", ".\\a\\.\\b.v"] {
            assert_eq!(clean_path(sent).unwrap().as_deref(), Some("a/b.v"), "{sent}");
        }
    }

    #[test]
    fn litter_is_dropped() {
        for sent in ["__MACOSX/a/b.v", "a/._b.v", "a/.DS_Store", "a/Thumbs.db", ".git/config"] {
            assert_eq!(clean_path(sent).unwrap(), None, "{sent}");
        }
    }

    #[test]
    fn refusals_name_the_cause() {
        let long = "a".repeat(201);
        let cases = [
            ("/a.v", "absolute"),
            ("C:\\a.v", "absolute"),
            ("a/../b.v", ".."),
            ("__MACOSX\\..\\b.v", ".."),
            ("a\n.v", "control"),
            (".", "no file"),
            (&long, "too long"),
        ];
        for (sent, cause) in cases {
            assert!(clean_path(sent).unwrap_err().detail.contains(cause), "{sent}");
        }
    }
}
