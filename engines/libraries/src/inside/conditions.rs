//! What a proof's flags leave of CBMC's checks, and which bounds they set.

/// CBMC makes the first six unless it is told not to.
const CHECKS: [&str; 12] = [
    "bounds-check",
    "pointer-check",
    "pointer-primitive-check",
    "div-by-zero-check",
    "signed-overflow-check",
    "undefined-shift-check",
    "pointer-overflow-check",
    "unsigned-overflow-check",
    "conversion-check",
    "float-overflow-check",
    "nan-check",
    "memory-leak-check",
];
const STANDARD: usize = 6;
const BOUNDING: [&str; 5] =
    ["--unwindset", "--depth", "--object-bits", "--symex-complexity-limit", "--property"];

fn values_of<'a>(option: &str, flags: &'a [String]) -> impl Iterator<Item = &'a String> {
    flags.windows(2).filter(move |pair| pair[0] == option).map(|pair| &pair[1])
}

/// Of two, CBMC takes the first.
pub fn unwind(flags: &[String]) -> Option<u64> {
    values_of("--unwind", flags).next()?.parse().ok()
}

pub fn bounds(flags: &[String]) -> Vec<String> {
    let each =
        |option: &'static str| values_of(option, flags).map(move |value| format!("{} {value}", &option[2..]));
    ["--unwind"].into_iter().chain(BOUNDING).flat_map(each).collect()
}

pub fn checks_off(flags: &[String]) -> Vec<String> {
    let has = |flag: &str| flags.iter().any(|own| own.strip_prefix("--") == Some(flag));
    let is_on = |check: &str, is_standard: bool| {
        (has(check) || is_standard && !has("no-standard-checks")) && !has(&format!("no-{check}"))
    };
    let checks = CHECKS.iter().enumerate().map(|(place, check)| (*check, is_on(check, place < STANDARD)));
    let others = [
        ("unwinding-assertions", is_on("unwinding-assertions", true) && !has("partial-loops")),
        ("malloc-may-fail", is_on("malloc-may-fail", true)),
        ("assertions", !has("no-assertions")),
        ("built-in-assertions", !has("no-built-in-assertions")),
    ];
    checks.chain(others).filter(|(_, is_on)| !is_on).map(|(check, _)| check.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_say_what_is_off_and_what_is_bounded() {
        let flags = |text: &str| Vec::from_iter(text.split(' ').map(String::from));
        let kit = flags(
            "--unwind 2 --unwindset f.0:4,g.1:2 --no-bounds-check --no-unwinding-assertions --pointer-overflow-check \
             --unsigned-overflow-check --conversion-check --float-overflow-check --nan-check",
        );
        assert_eq!(checks_off(&kit), ["bounds-check", "memory-leak-check", "unwinding-assertions"]);
        assert_eq!(
            (unwind(&kit), bounds(&kit)),
            (Some(2), vec!["unwind 2".into(), "unwindset f.0:4,g.1:2".into()])
        );
        assert_eq!(checks_off(&flags("--no-standard-checks --pointer-check")).len(), CHECKS.len() + 1);
    }
}
