//! What compilers, sanitizers and libFuzzer print.

use std::borrow::Cow;
use std::sync::LazyLock;

use proofhouse_core::Figures;
use regex::Regex;

use crate::pattern::pattern;

/// Each `file:line` in a text, in order.
pub fn places(text: &str) -> impl Iterator<Item = (&str, u32)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"((?:code|catalog)/[^\s:]+):([0-9]{1,9})"));
    PLACE.captures_iter(text).filter_map(|place| Some((place.get(1)?.as_str(), place[2].parse().ok()?)))
}

/// A compiler's first error, and its whole line. `None` if it names none.
pub fn first_error(log: &str) -> Option<(&str, &str)> {
    log.lines().find_map(|line| Some((line.split_once("error: ")?.1, line)))
}

/// What a sanitizer or libFuzzer calls a crash, with no value in it, and its report from there on.
pub fn crash(log: &str) -> Option<(Cow<'_, str>, &str)> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?\b[0-9](?:e[+-]|[\w.])*"));
    static HEADLINE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)^.*(?:: runtime error: (?P<what>.*)|ERROR: (?P<tool>(?:AddressSanitizer|libFuzzer): [\w -]*?)(?: on .*|:.*| \(.*)?)$",
        )
    });
    let found = HEADLINE.captures(log)?;
    let what = found.name("what").or(found.name("tool"))?.as_str();
    let what = if what.starts_with("assertion ") { what.into() } else { VALUE.replace_all(what, "N") };
    Some((what, &log[found.get(0)?.start()..]))
}

/// From libFuzzer's last words, and from gcov, which starts a line with its count, with `#####` for none, or with `-` if it has no code.
pub fn figures(log: &str, coverage: &str) -> Figures {
    let stat = |name: &str| log.lines().rev().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
    let counts =
        Vec::from_iter(coverage.lines().filter_map(|line| line.split_once(':')?.0.trim().chars().next()));
    let lines = |wanted: fn(&&char) -> bool| {
        (!counts.is_empty()).then(|| counts.iter().filter(wanted).count() as u64)
    };
    let figures = [
        ("fuzz_runs", stat("stat::number_of_executed_units:")),
        ("fuzz_runs_completed", stat("stat::complete_runs:")),
        ("lines", lines(|count| count.is_ascii_digit() || **count == '#')),
        ("lines_fuzzed", lines(|count| count.is_ascii_digit())),
    ];
    figures.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_is_named_without_its_addresses_or_values() {
        let log = "INFO: code/b.c:1\n==9==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x5 at pc 0x6\n #1 0x7 in f /in/code/a.c:12:5\n";
        let (what, report) = crash(log).unwrap();
        assert_eq!(
            (&*what, places(report).next()),
            ("AddressSanitizer: heap-buffer-overflow", Some(("code/a.c", 12)))
        );
        assert_eq!(
            crash("catalog/a.c:3: runtime error: assertion a < b\n==1== ERROR: libFuzzer: deadly signal\n")
                .unwrap()
                .0,
            "assertion a < b"
        );
        let overflow =
            "code/a.c:2:9: runtime error: signed integer overflow: -2147483647 - 2 in type 'int32_t'";
        assert_eq!(crash(overflow).unwrap().0, "signed integer overflow: N - N in type 'int32_t'");
    }
}
