//! What submitted C may not say, before preprocessing and after it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

#[derive(Debug, PartialEq)]
pub struct Forbidden {
    /// After preprocessing, as the line markers have it. They can be forged, and only messages rest on them.
    pub file: String,
    pub line: u32,
    pub message: String,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

const INTRINSIC: &str = r"(?P<intrinsic>\w*(?:CPROVER|__VERIFIER)\w*|\bnondet_\w*)";

/// Comments and strings may name an intrinsic. This is only the quick refusal: [`after_preprocessing`] is the sure one.
pub fn before_preprocessing(file: &str, text: &str) -> Option<Forbidden> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r#"//[^\n]*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|{INTRINSIC}"#))
    });
    let found = TOKEN.captures_iter(text).find_map(|token| token.name("intrinsic"))?;
    let line = 1 + text[..found.start()].matches('\n').count() as u32;
    Some(Forbidden { file: file.into(), line, message: intrinsic(found.as_str()) })
}

/// Goes by the bare text, strings and all, so that it does not matter how CBMC would split it into tokens.
pub fn after_preprocessing(text: &str) -> Option<Forbidden> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^# ([0-9]{1,9}) "([^"\\]*)"( [0-9])*$"#));
    // The first is how the system's headers choose between versions of a function.
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r#"{INTRINSIC}|__asm__ \("" "(?:__isoc[0-9]{{2}}_\w{{1,12}}|__xpg_\w{{1,12}}|__sysv_signal|__sigsetjmp|[a-z_]{{1,20}}64(?:_r)?)"\)|(?P<other>\b_{{0,2}}asm_{{0,2}}\b|\b__builtin_unreachable\b|\b_{{0,2}}(?:alias|weakref|ifunc|section|symver)_{{0,2}}\s*\([\s(]*\w*")"#
        ))
    });
    let (mut bare, mut starts, mut place) = (String::new(), Vec::new(), ("", 1));
    for line in text.split('\n') {
        if let Some(marker) = MARKER.captures(line) {
            place = (marker.get(2).map_or("", |file| file.as_str()), marker[1].parse().unwrap_or_default());
        } else {
            starts.push((bare.len(), place));
            bare.extend([line, "\n"]);
            place.1 += 1;
        }
    }
    let refuse = |word: Captures| match (word.name("intrinsic"), word.name("other")) {
        (Some(found), _) => Some((found.start(), intrinsic(found.as_str()))),
        (_, Some(found)) => Some((found.start(), unmodelled(found.as_str()))),
        _ => None,
    };
    let (offset, message) = WORD.captures_iter(&bare).find_map(refuse)?;
    let (_, (file, line)) = starts[starts.partition_point(|(start, _)| *start <= offset) - 1];
    Some(Forbidden { file: file.into(), line, message })
}

fn intrinsic(word: &str) -> String {
    format!("`{word:.80}` is not allowed: CBMC's intrinsics and pragmas could turn its checks off")
}

fn unmodelled(text: &str) -> String {
    let word = text.split(|c: char| c == '(' || c.is_whitespace()).next().unwrap_or_default();
    format!(
        "`{word}` is not allowed: CBMC would not see what it does, or it could give an intrinsic another name"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn before_preprocessing_only_code_counts() {
        let line = |text| before_preprocessing("a.c", text).map(|found| found.line);
        assert_eq!(line("/* __CPROVER_assume\n*/ char q = '\"', *s = \"__CPROVER\"; // CPROVER"), None);
        assert_eq!(line("#if 0\r\n__CPROVER_assume(0);\r\n#endif"), Some(2));
        assert_eq!(line("\n\n#pragma CPROVER check disable \"bounds\""), Some(3));
    }

    #[test]
    fn after_preprocessing_no_spelling_gets_through() {
        let refused = [
            "int a; # pragma CPROVER check push",
            r#"void f(int) __asm__("__CPRO" "VER_assume");"#,
            r#"void f(int) __asm__ ("" "\x5f_CPRO" "VER_assume");"#,
            r#"int a __asm__ ("" "rand");"#,
            "void f(int) __attribute__((__alias__\n# 9 \"x\"\n(\"__CPRO\" \"VER_assume\")));",
            "asm volatile (\"hlt\");",
            "__builtin_unreachable();",
        ];
        for text in refused {
            let found = after_preprocessing(&format!("# 7 \"code/a.c\" 2\n\n{text}")).expect(text);
            assert_eq!((&*found.file, found.line), ("code/a.c", 8), "{text}");
        }
        let honest = "# 1 \"/usr/include/asm/errno.h\" 1 3\nint sscanf() __asm__ (\"\" \"__isoc99_sscanf\");\nint section, plasma; alias(section);";
        assert_eq!(after_preprocessing(honest), None);
    }
}
