//! A proof sees only one branch of each `#if`, and the code can tell which. So it cannot vouch for a change to any of them.

use std::sync::LazyLock;

use proofhouse_core::decode_text;
use proofhouse_units::pattern;
use regex::{Captures, Regex};

/// Whether two versions of a C file have the same conditional parts, pragmas and line markers.
pub fn are_the_same(before: &[u8], after: &[u8]) -> bool {
    let (old, new) = (conditional_parts(before), conditional_parts(after));
    // A macro that only a proof's build defines is not named like a header.
    let is_a_guard = |line: &str| {
        let name = line.strip_prefix("# ifndef ").filter(|name| !name.starts_with("__"));
        name.is_some_and(|name| {
            ["_H", "_INL", "_INCLUDED"].iter().any(|end| name.trim_end_matches('_').ends_with(end))
        })
    };
    old == new
        || before.is_empty()
            && matches!(&new[..], [guard, define, _] if is_a_guard(guard) && define.starts_with("# define"))
}

/// As the preprocessor sees them, with no comments and with single blanks. A directive starts with `# `.
fn lines(source: &[u8]) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"\\[ \t]*\n",
            r#"//[^\n]*|(?s:/\*.*?\*/)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"#,
            r"^(?:#|%:|\?\?=) ?",
        ]
        .map(pattern)
    });
    let [continuation, comment_or_string, hash] = &*PATTERNS;
    let text = decode_text(source).replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ");
    let text = continuation.replace_all(&text, "");
    let text = comment_or_string
        .replace_all(&text, |found: &Captures| found.get(1).map_or(" ", |it| it.as_str()).to_owned());
    let lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    lines.filter(|line| !line.is_empty()).map(|line| hash.replace(&line, "# ").into()).collect()
}

fn conditional_parts(source: &[u8]) -> Vec<String> {
    let (lines, mut depth, mut parts) = (lines(source), 0_usize, Vec::new());
    let guard = lines.first().and_then(|first| first.strip_prefix("# ifndef "));
    let is_guarded = guard.is_some_and(|guard| {
        lines.get(1).is_some_and(|next| next.split(' ').take(3).eq(["#", "define", guard]))
    });
    let mut is_in_the_guard = is_guarded;
    for (place, line) in lines.iter().enumerate() {
        let directive = line
            .strip_prefix("# ")
            .map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(rest));
        let is_plain = directive.is_none_or(|it| ["include", "define", "undef", "error"].contains(&it))
            || line == "# pragma once";
        if !is_plain || depth > usize::from(is_in_the_guard) || is_guarded && (place < 2 || !is_in_the_guard)
        {
            parts.push(line.clone());
        }
        match directive {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") => depth = depth.saturating_sub(1),
            Some(other) if other.starts_with("el") && depth == 1 => is_in_the_guard = false,
            _ => {}
        }
        is_in_the_guard &= depth > 0;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "#ifndef A_H\n#define A_H\n#define N 1\nint a;\n#ifdef CBMC\nint b;\n#else\nint c;\n#endif\nint d;\n#endif\n";

    #[test]
    fn plain_code_comments_and_line_ends_may_change() {
        let changes = [
            ("int a;", "long a; /*\n#if 0\n*/"),
            ("N 1", "N 2"),
            ("int b;", "int  b; // b"),
            ("\n", "\r\n"),
            ("#ifndef", "\u{feff}#ifndef"),
        ];
        for (old, new) in changes {
            assert!(are_the_same(FILE.as_bytes(), FILE.replace(old, new).as_bytes()), "{new}");
        }
    }

    #[test]
    fn a_new_header_may_have_a_guard_and_no_other_condition() {
        let header = "#ifndef A_H\n#define A_H\nint a;\n#endif\n";
        assert!(are_the_same(b"", header.as_bytes()));
        for other in [header.replace("A_H", "CBMC"), header.replace("int a;", "#else"), FILE.into()] {
            assert!(!are_the_same(b"", other.as_bytes()), "{other}");
        }
    }

    #[test]
    fn nothing_may_move_into_a_branch_or_change_there() {
        let changes = [
            ("int c;", "long c;"),
            ("#endif\nint d;", "int d;\n#endif"),
            ("int d;", "#else\nint d;"),
            ("A_H", "CBMC"),
            ("int a;", "/**/ %:\\\n if !defined CBMC\nint a;\n%:endif"),
            ("int a;", "char *a = \"/*\";\r#if 0\r#endif\r/**/"),
            ("int a;", "#pragma CPROVER check disable \"bounds\""),
            ("int a;", "# 1 \"harness.c\""),
        ];
        for (old, new) in changes {
            assert!(!are_the_same(FILE.as_bytes(), FILE.replace(old, new).as_bytes()), "{new}");
        }
    }
}
