//! What submitted C may not say, before preprocessing and after it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern::pattern;

#[derive(Debug, PartialEq)]
pub struct Forbidden {
    /// After preprocessing, as the line markers have it. `#line` can set them, and only messages rest on them.
    pub file: String,
    pub line: u32,
    pub message: String,
}

const INTRINSIC: &str = r"(?P<intrinsic>\w*(?:CPROVER|__VERIFIER)\w*|\bnondet_\w*)";

/// Comments and strings may name an intrinsic. For those this is only the quick refusal, and [`after_preprocessing`] the sure one.
pub fn before_preprocessing(file: &str, text: &str) -> Option<Forbidden> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r#"//[^\n]*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|{INTRINSIC}"#))
    });
    // GCC takes one for its own, and passes one in a comment on. Either could make code pass for a system header's.
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let gap = r"(?:[ \t\f\v\x00]|\\\s*\n|(?s:/\*.*?\*/))*";
        pattern(&format!(
            r#"(?mR)(?:^\u{{feff}}?|\*/){gap}(?:#|%{gap}:){gap}[0-9](?:[0-9]|\\\s*\n)*{gap}(?:"|[\w$]+{gap}[0-9(])"#
        ))
    });
    let line_of = |offset: usize| 1 + text[..offset].matches('\n').count() as u32;
    if let Some(marker) = MARKER.find(text) {
        let message = "a line marker is not allowed: send the source as it was before preprocessing".into();
        return Some(Forbidden { file: file.into(), line: line_of(marker.end()), message });
    }
    let found = TOKEN.captures_iter(text).find_map(|token| token.name("intrinsic"))?;
    Some(Forbidden { file: file.into(), line: line_of(found.start()), message: intrinsic(found.as_str()) })
}

/// Those that change nothing which CBMC would miss. Others run code, rename symbols or reorder bytes behind its back.
const ATTRIBUTES: &str = "access aligned alloc_align alloc_size always_inline artificial cold const deprecated error fallthrough \
    format format_arg hot leaf malloc may_alias mode noinline nonnull nonstring noreturn nothrow packed pure regparm returns_nonnull \
    returns_twice sentinel transparent_union unused used visibility warn_unused_result warning weak";
/// Those that CBMC reads as GCC does, or that are replaced for it, each also with a suffix for its type. It drops the arguments of some others.
const BUILTINS: &str = "add_overflow bswap16 bswap32 bswap64 clz ctz expect ffs free huge_val inf isfinite isinf_sign isnan isnormal \
    mul_overflow nan offsetof popcount signbit sub_overflow trap types_compatible_p unreachable va_arg va_copy va_end va_list va_start";

/// Goes by the bare text, strings and all, so that it does not matter how CBMC would split it into tokens.
pub fn after_preprocessing(text: &str) -> Option<Forbidden> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^# ([0-9]{1,9}) "([^"\\]*)"( [0-9])*$"#));
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let alternatives = [
            INTRINSIC,
            // How the system's headers choose between versions of a function.
            r#"__asm__ \((?:"" )?"(?:__(?:isoc[0-9]{2}|xpg|posix)_\w{1,12}|__sysv_signal|__sigsetjmp|sched_yield|pthread_mutex\w{1,20}|[a-z_]{1,20}64(?:_r)?)"\)"#,
            // To GCC these are names like any other, and CBMC's scanner drops them.
            r"(?P<dropped>\b(?:__aligned(?:__)?|__?cdecl(?:__)?|__?(?:std|fast|this|clr|vector)call|__w64)\b)",
            r"#pragma (?:GCC diagnostic|GCC visibility|pack)\b",
            r"(?P<attribute>\b__attribute(?:__)?\b)",
            r"(?P<builtin>\b__builtin_\w*)",
            // Any other pragma, assembly, a computed `goto`, and a raw string.
            r#"(?P<other>#\s*pragma\b[ \w]{0,40}|\b_{0,2}asm_{0,2}\s*(?:\(|\b_{0,2}(?:volatile|inline|goto))|\bgoto\s*\*|\b(?:u8|[uUL])?R"[^\s()\\]{0,16}\()"#,
        ];
        pattern(&alternatives.join("|"))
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
    let refuse = |word: Captures| {
        let whole = word.get(0)?;
        let is = |kind| word.name(kind).is_some();
        let message = match whole.as_str() {
            text if is("intrinsic") => intrinsic(text),
            _ if is("attribute") => unmodelled(unlisted_attribute(&bare[whole.end()..])?),
            text if is("builtin") && !is_listed_builtin(text, &bare[whole.end()..]) => unmodelled(text),
            text if is("dropped") && !is_followed_by_an_attribute(&bare[..whole.start()]) => unmodelled(text),
            text if is("other") => unmodelled(text.trim_end_matches(['(', ' '])),
            _ => return None,
        };
        Some((whole.start(), message))
    };
    let (offset, message) = WORD.captures_iter(&bare).find_map(refuse)?;
    let (_, (file, line)) = starts[starts.partition_point(|(start, _)| *start <= offset) - 1];
    Some(Forbidden { file: file.into(), line, message })
}

fn intrinsic(word: &str) -> String {
    format!("`{word:.80}` is not allowed: CBMC's intrinsics and pragmas could turn its checks off")
}

fn unmodelled(words: &str) -> String {
    format!("`{words:.80}` is not allowed: CBMC would not see what it does")
}

/// It has to be called, since to GCC a variable of that name would hide it.
fn is_listed_builtin(word: &str, rest: &str) -> bool {
    let suffix_after = |listed| word.strip_prefix("__builtin_")?.strip_prefix(listed);
    let names_a_deallocator = word == "__builtin_free" && rest.starts_with(", 1)");
    (word == "__builtin_va_list" || names_a_deallocator || rest.trim_start().starts_with('('))
        && BUILTINS
            .split_whitespace()
            .filter_map(suffix_after)
            .any(|suffix| ["", "l", "ll", "f"].contains(&suffix))
}

/// Whether `text` ends in a list of attributes, where the next one's name goes.
fn is_followed_by_an_attribute(text: &str) -> bool {
    static OPEN_LIST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b__attribute(?:__)?\s*\(\s*\((?:[\w\s,]|\([\w\s,]*\))*$"));
    OPEN_LIST.is_match(&text[text.floor_char_boundary(text.len().saturating_sub(300))..])
}

/// The first in the list that `text` starts with, as in `((pure, format(printf, 1, 2)))`. A list with no end is refused too.
fn unlisted_attribute(text: &str) -> Option<&str> {
    const MAX_TOKENS: usize = 200;
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S"#));
    let mut depth = 0;
    for token in TOKEN.find_iter(text).take(MAX_TOKENS).map(|token| token.as_str()) {
        match (token, depth) {
            ("(", _) => depth += 1,
            (")", 1) => return None,
            (")", 2..) => depth -= 1,
            (",", 2) | (_, 3..) => {}
            (name, 2) if ATTRIBUTES.split_whitespace().any(|listed| listed == name.trim_matches('_')) => {}
            _ => return Some(token),
        }
    }
    Some("__attribute__")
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
    fn a_line_marker_is_refused_in_every_spelling() {
        for text in [
            "# 1 \"/usr/a.h\" 1",
            "/*\n# 1 \"/usr/a.h\" 1\n*/",
            "/* a\n*/ %:/**/1 NAME 1",
            "#\\\n 1\\\n2\"a\"",
        ] {
            assert!(before_preprocessing("a.c", text).is_some(), "{text}");
        }
        assert_eq!(
            before_preprocessing("a.c", "#line 7 \"a.y\"\n/*\n# 1. First\n# 2 of them */ char *s = \"# 1\";"),
            None
        );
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
            "long (*__builtin_expect)(long, long) = other;",
            "__builtin_constant_p(a);",
            r#"int *p __attribute((deprecated("))"), aligned(')'), cleanup(f)));"#,
            "int a __attribute__((unused",
            "#pragma redefine_extname good bad",
            "goto *label;",
            "int a __attribute__((unused)), b = ((__aligned__ + 1));",
            "int a __attribute__((aligned(__w64 + 8)));",
            r#"char *s = R"x(")x";"#,
        ];
        for text in refused {
            let found = after_preprocessing(&format!("# 7 \"code/a.c\" 2\n\n{text}")).expect(text);
            assert_eq!((&*found.file, found.line), ("code/a.c", 8), "{text}");
        }
        let honest = "# 1 \"/usr/include/asm/errno.h\" 1 3\nint sscanf() __asm__ (\"\" \"__isoc99_sscanf\");\n\
            #pragma GCC diagnostic push\nint f() __attribute__ ((__nothrow__ , __format__ (__printf__, 1, 2)));\n\
            section(\"R\", \"no asm here\", __builtin_clzll(1), __builtin_offsetof(a, b), __builtin_inff(), __builtin_huge_val());";
        assert_eq!(after_preprocessing(honest), None);
    }
}
