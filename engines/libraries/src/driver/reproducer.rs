//! Writes the script that builds a native program from the repository, and has it fail under the sanitizers.

use std::collections::BTreeSet;
use std::fmt::Write;

use proofhouse_units::MODELLED;

use super::footprint::Footprint;
use super::steps::{COUNTING, JOBS, SEAHORN};
use crate::exchange::{Choice, Chosen, Failure, Fuzzer, Plan, Unit};
use crate::places::{BUILD, REPOSITORY, file_name, working};
use crate::spec::{Layout, Spec};

const OPENING: &str = r#"#!/bin/sh
# Builds a native program under the sanitizers, and runs it on the values with which a unit proof fails.
# Run it in the repository's root. It needs Clang, and leaves nothing behind. It ends with status 0 if nothing fails.
set -e
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
ours=$work/ours
put() { mkdir -p "$(dirname "$1")" && printf %s "$2" >"$1"; }
"#;
const FOR_A_REPLAY: [(&str, &str); 5] = [
    SEAHORN,
    ("assert.h", include_str!("../../c/assert.h")),
    ("replay.h", include_str!("../../c/replay.h")),
    ("replay.c", include_str!("../../c/replay.c")),
    ("replay.sh", include_str!("../../sh/replay.sh")),
];
/// Less what CBMC does not check, and so is not the failure.
const SANITIZERS: &str =
    "-fsanitize=address,undefined -fno-sanitize=alignment,function,nonnull-attribute,bool,enum";
/// What a job's `main` is called, so that ours can call it.
const MAIN: &str = "proofhouse_harness";

fn quoted(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).expect("it has no NUL").into()
}

/// With the step's folders as the script has them.
fn argument(word: &str) -> String {
    let within =
        |(folder, own): (&str, &str)| Some(format!("{own}{}", quoted(word.strip_prefix(&working(folder))?)));
    [(REPOSITORY, "."), (BUILD, r#""$work/build""#)]
        .into_iter()
        .find_map(within)
        .unwrap_or_else(|| quoted(word))
}

fn opening<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let put = |(name, text)| format!("put \"$ours\"/{} {}\n", quoted(name), quoted(text));
    files.into_iter().map(put).fold(OPENING.into(), |script, line| script + &line)
}

/// It lacks its last line, which calls `reproduce` with the input that has crashed.
pub fn of_a_fuzzer(fuzzer: &Fuzzer, spec: &Spec) -> String {
    let words = |start: &str, words: &[String]| {
        String::from_iter(words.iter().map(|it| format!(" {start}{}", quoted(it))))
    };
    format!(
        r#"{}. "$ours/jobs.sh"
reproduce() {{
    printf "$1" >"$work/input"
    {{ install_libraries; configure_for_fuzzing{}; cmake --build "$work/build" --target {target}; }} >"$work/log"
    env{} LLVM_PROFILE_FILE="$work/counts" "$work/build"/{target} "$work/input"
}}
"#,
        opening([SEAHORN, COUNTING, JOBS]),
        words("-D", &spec.options.variables),
        words("", &fuzzer.environment),
        target = quoted(&fuzzer.target),
    )
}

pub struct Replay<'a> {
    pub spec: &'a Spec,
    pub plan: &'a Plan,
    pub footprint: &'a Footprint<'a>,
    pub failure: &'a Failure,
    pub entry: &'a str,
    /// The headers that the build has made, with their texts.
    pub generated: Vec<(&'a str, String)>,
}

impl Replay<'_> {
    pub fn script(&self) -> String {
        let mut channels = BTreeSet::from_iter(self.failure.choices.iter().map(|choice| &choice.of));
        channels.insert(&Chosen::Allocation);
        let channels = Vec::from_iter(channels);
        // These come right after the allocations, so the first has the channel 1.
        let variables = channels.iter().filter_map(|channel| match channel {
            Chosen::Variable { name, line } => Some(format!("{name}:{line}")),
            _ => None,
        });
        let legal = [
            ("overflow on unsigned", ",unsigned-integer-overflow"),
            ("type conversion", ",implicit-conversion"),
        ];
        let more = String::from_iter(
            legal.iter().filter(|(words, _)| self.failure.what.contains(words)).map(|it| it.1),
        );
        let sanitizers = SANITIZERS.replacen(" -", &format!("{more} -"), 1);

        let mut script = opening(FOR_A_REPLAY.into_iter().chain([("choices.h", &*self.choices(&channels))]));
        for (path, text) in &self.generated {
            _ = writeln!(script, "put \"$work/build\"/{} {}", quoted(path), quoted(text));
        }
        let libc = Vec::from_iter(MODELLED.split_whitespace().chain(["abort", "bcmp", "qsort"])).join(" ");
        let variables = quoted(&Vec::from_iter(variables).join(" "));
        _ = writeln!(
            script,
            "sanitizers='{sanitizers}' libc='{libc}' variables={variables}\n. \"$ours/replay.sh\""
        );
        self.plan.units.iter().for_each(|unit| script += &self.compiling(unit));
        script + "link_and_run\n"
    }

    fn choices(&self, channels: &[&Chosen]) -> String {
        let is_a_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let entry = Some(self.entry).filter(|name| *name != "main" && is_a_name(name)).unwrap_or(MAIN);
        let mut text = format!("#define HARNESS {entry}\n");
        for (number, channel) in channels.iter().enumerate() {
            if let Chosen::ResultOf(function) = channel
                && is_a_name(function)
            {
                _ = writeln!(text, "RESULT_OF({function}, {number})");
            }
        }
        text += "static struct choice choices[] = {\n    {TAKEN},\n";
        for Choice { of, bytes } in &self.failure.choices {
            let literal = |bytes: &Vec<u8>| {
                format!(
                    "\"{}\", {}",
                    String::from_iter(bytes.iter().map(|byte| format!("\\{byte:o}"))),
                    bytes.len()
                )
            };
            let channel = channels.partition_point(|other| *other < of);
            _ = writeln!(text, "    {{{channel}, {}}},", bytes.as_ref().map_or("NULL".into(), literal));
        }
        text + "};\n"
    }

    fn compiling(&self, unit: &Unit) -> String {
        // A starter kit names a static function of `list.c` with this ahead of it.
        let mangling = format!("__CPROVER_file_local_{}_", file_name(&unit.source).replace(['.', '-'], "_"));
        let statics =
            self.footprint.reached.iter().filter_map(|name| Some((name.strip_prefix(&mangling)?, name)));
        let renamings =
            statics.map(|(own, mangled)| format!("-D{own}={mangled}")).chain([format!("-Dmain={MAIN}")]);
        let (is_replaceable, exposed) = match self.spec.layout {
            Layout::StarterKit => (self.spec.code.contains(&unit.source), format!("^{mangling}")),
            Layout::Jobs => (!unit.overrides, unit.exposes.clone().unwrap_or("^$".into())),
        };
        let is_clangs = |flag: &&String| !flag.starts_with("--") && !flag.starts_with("-W");
        let flags = unit.flags.iter().filter(is_clangs).cloned().chain(renamings);
        let words = [if is_replaceable { "weak" } else { "strong" }.into(), exposed].into_iter().chain(flags);
        let words = Vec::from_iter(words.chain([format!("./{}", unit.source)]).map(|word| argument(&word)));
        format!("compile {}\n", words.join(" "))
    }
}
