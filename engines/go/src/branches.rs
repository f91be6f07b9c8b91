//! Which branches of each function some lemma reaches, on the source.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use proofhouse_core::decode_text;
use proofhouse_core::step::Steps;

use crate::exchange::{Found, Function};
use crate::side::Side;

pub const BRANCHES: &str = "branches.txt";
/// Past this, a file has only its counts.
const MAX_TEXT: usize = 2 << 20;

/// For each test of a function: whether it has held, and whether it has not.
type Tests = Vec<[bool; 2]>;

fn count<'a>(tests: impl IntoIterator<Item = &'a [bool; 2]>) -> String {
    let sides = Vec::from_iter(tests.into_iter().flatten());
    format!("{} of {} branches", sides.iter().filter(|is_taken| ***is_taken).count(), sides.len())
}

/// By file, and in its order. The instances of a generic function count for it.
fn tests<'a>(side: &'a Side, lemmas: &[&Found]) -> BTreeMap<&'a str, Vec<(&'a Function, Tests)>> {
    let functions = &side.outline.functions;
    let own =
        functions.iter().filter(|(key, it)| !it.is_lemma && **key == it.origin && !it.branches.is_empty());
    let mut all = BTreeMap::from_iter(own.map(|(key, it)| (key, vec![[false; 2]; it.branches.len()])));
    for (key, taken) in lemmas.iter().flat_map(|found| &found.taken) {
        let Some(function) = functions.get(key) else { continue };
        for (test, step) in all.get_mut(&function.origin).into_iter().flatten().zip(&function.branches) {
            *test = [0, 1].map(|side| test[side] || taken.contains(&(2 * step + side)));
        }
    }
    let mut files = BTreeMap::<_, Vec<_>>::new();
    all.into_iter().for_each(|(key, tests)| {
        files.entry(&*functions[key].path).or_default().push((&functions[key], tests))
    });
    files.values_mut().for_each(|functions| functions.sort_by_key(|(function, _)| function.line));
    files
}

/// Each test has two letters beside its line: `T` if it has held, `F` if it has not, and `-` for what no lemma reaches.
pub async fn report(side: &Side, lemmas: &[&Found], steps: &impl Steps) -> Result<String> {
    let files = tests(side, lemmas);
    let mut text =
        format!("The lemmas reach {}\n", count(files.values().flatten().flat_map(|(_, tests)| tests)));
    for (path, functions) in &files {
        writeln!(text, "\n{path}: {}", count(functions.iter().flat_map(|(_, tests)| tests)))?;
        let mut marks = BTreeMap::<u32, Vec<_>>::new();
        for (function, tests) in functions {
            writeln!(text, "  {}: {}", function.name, count(tests))?;
            for (step, [held, failed]) in function.branches.iter().zip(tests) {
                let mark = ["--", "-F", "T-", "TF"][2 * usize::from(*held) + usize::from(*failed)];
                marks.entry(function.steps[*step]).or_default().push(mark);
            }
        }
        if let Some(blob) = side.files.get(*path).filter(|_| text.len() < MAX_TEXT) {
            for (number, line) in (1..).zip(decode_text(&steps.read(*blob).await?).lines()) {
                let marks = marks.get(&number).map(|marks| marks.join(" ")).unwrap_or_default();
                writeln!(text, "{number:>6} {marks:<11} | {}", line.replace('\0', ""))?;
            }
        }
    }
    Ok(text)
}
