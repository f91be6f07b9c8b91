//! Reads the commands that `make` and `ninja` would run, to find which C files a proof is made of.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use proofhouse_core::Digest;

use crate::exchange::{Plan, Unit};
use crate::places::{REPOSITORY, file_name, in_repository, working};
use crate::spec::is_source;

/// Whatever these do in a starter kit follows from the units and from the commands' own text.
const TRANSPARENT: [&str; 7] = ["echo", "make", "mkdir", "rm", "true", "goto-instrument", "cbmc"];
const TAKING_A_PATH: [&str; 5] = ["-I", "-include", "-isystem", "-iquote", "-idirafter"];

/// The simple commands of a line of shell. `None` if it takes a shell to tell.
fn commands_of(line: &str) -> Option<Vec<Vec<String>>> {
    let words = shlex::split(line).filter(|_| !line.contains(['$', '`']))?;
    let is_plain =
        |word: &String| word == "&&" || !word.ends_with([';', '|', '&']) && !word.starts_with(['<', '>']);
    let commands = words.split(|word| word == "&&").filter(|words| !words.is_empty()).map(<[String]>::to_vec);
    words.iter().all(is_plain).then(|| commands.collect())
}

fn value_of<'a>(option: &str, words: &'a [String]) -> Option<&'a String> {
    words.iter().skip_while(|word| *word != option).nth(1)
}

/// The sources of a compiler's command, each with the flags that are `wanted`.
fn units_of(folder: &str, arguments: &[String], wanted: impl Fn(&str) -> bool) -> Vec<Unit> {
    let absolute =
        |path: &str| Path::new(&working(REPOSITORY)).join(in_repository(folder, path)).display().to_string();
    let (mut sources, mut flags, mut words) = (Vec::new(), Vec::new(), arguments.iter().map(String::as_str));
    while let Some(word) = words.next() {
        match word {
            "-o" | "--function" | "-Xclang" => drop(words.next()),
            "-D" | "-U" => flags.push(format!("{word}{}", words.next().unwrap_or_default())),
            _ if TAKING_A_PATH.contains(&word) => {
                flags.extend([word.into(), absolute(words.next().unwrap_or_default())])
            }
            _ if word.starts_with("-I") => flags.extend(["-I".into(), absolute(&word[2..])]),
            _ if is_source(word) && !word.starts_with('-') => sources.push(in_repository(folder, word)),
            _ => {
                flags.extend((word != "-c" && !word.ends_with(".goto") && wanted(word)).then(|| word.into()))
            }
        }
    }
    sources.into_iter().map(|source| Unit { source, flags: flags.clone(), ..Unit::default() }).collect()
}

/// From what `make --dry-run` prints in a proof's folder.
pub fn of_a_kit(folder: &str, printed: &str) -> Plan {
    let text = printed.replace("\\\n", " ");
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.-+".contains(c));
    let words = words.flat_map(|word| word.split(['.', '-']).chain([word])).filter(|word| !word.is_empty());
    let mut plan =
        Plan { digest: Some(Digest::of(printed)), words: words.map(Into::into).collect(), ..Plan::default() };
    let mut lines = Vec::from_iter(text.lines().rev().map(String::from));
    while let Some(line) = lines.pop() {
        let commands = commands_of(&line);
        plan.is_opaque |= commands.is_none();
        for words in commands.into_iter().flatten() {
            match file_name(&words[0]) {
                "litani" if value_of("--cwd", &words).is_none() => {
                    lines.extend(value_of("--command", &words).cloned())
                }
                "goto-cc" => plan.units.extend(units_of(folder, &words[1..], |_| true)),
                "cp" => plan.is_opaque |= !words[1..].iter().all(|file| file.ends_with(".goto")),
                program => {
                    plan.is_opaque |= !TRANSPARENT.contains(&program) || words.iter().any(|it| is_source(it))
                }
            }
        }
    }
    plan.is_opaque |= plan.units.is_empty();
    plan
}

/// The commands that `ninja` prints, by the file that each makes, and with the folder that it runs in.
pub struct Recipes(HashMap<String, (String, Vec<String>)>);

impl Recipes {
    pub fn of(printed: &str) -> Self {
        let recipe = |line| {
            let commands = commands_of(line)?;
            let (folder, words) = (commands.iter().find_map(|it| value_of("cd", it))?, commands.last()?);
            Some((value_of("-o", words)?.clone(), (folder.clone(), words.clone())))
        };
        Self(printed.lines().filter_map(recipe).collect())
    }

    /// Of the job whose bitcode is `file`.
    pub fn plan(&self, file: &str) -> Result<Plan, String> {
        let (units, others): (Vec<_>, Vec<_>) =
            self.units(file)?.into_iter().partition(|it| it.source.ends_with(".c"));
        let left_out = others.into_iter().map(|unit| unit.source).collect();
        Ok(Plan { units, left_out, words: BTreeSet::from(["main".into()]), ..Plan::default() })
    }

    fn units(&self, file: &str) -> Result<Vec<Unit>, String> {
        let (folder, words) =
            self.0.get(file).ok_or_else(|| format!("no command makes {}", file_name(file)))?;
        if words.iter().any(|word| word == "-emit-llvm") {
            return Ok(units_of(folder, &words[1..], |flag| {
                ["-D", "-U", "-std="].iter().any(|it| flag.starts_with(it))
            }));
        }
        let exposes = words.iter().find_map(|word| word.strip_prefix("--externalize-function="));
        if exposes.is_none() && !file_name(&words[0]).starts_with("llvm-link") {
            return Err(format!(
                "only SeaHorn can do what {} does to {}",
                file_name(&words[0]),
                file_name(file)
            ));
        }
        let mut all = Vec::new();
        for word in words.iter().filter(|word| word.ends_with(".bc") && *word != file) {
            let replacing = word.strip_prefix("--override=");
            all.extend(self.units(replacing.unwrap_or(word))?.into_iter().map(|unit| Unit {
                overrides: unit.overrides || replacing.is_some(),
                exposes: exposes.map(Into::into).or(unit.exposes.clone()),
                ..unit
            }));
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KIT: &str = "echo Running\nlitani add-job \\\n --command \\\n 'goto-cc -Wall -I../../include -D N=\"(1>>2)\" h.c ../../src/a.c -o a.goto'\n\
        litani add-job --command 'cbmc --unwindset sum.0:3 a.goto' --timeout 5\n";

    #[test]
    fn a_kits_units_are_found_through_litani() {
        let plan = of_a_kit("proofs/sum", KIT);
        assert_eq!(Vec::from_iter(plan.units.iter().map(|it| &*it.source)), ["proofs/sum/h.c", "src/a.c"]);
        assert_eq!(plan.units[0].flags, ["-Wall", "-I", "/tmp/repository/include", "-DN=(1>>2)"]);
        assert!(!plan.is_opaque && plan.words.contains("sum") && plan.words.contains("a.c"));
    }

    #[test]
    fn any_other_command_may_change_what_is_compiled() {
        for more in [
            "patch -p1 a.patch",
            "cp b.h a.h",
            "echo x > a.h",
            "goto-cc $(cat flags) b.c",
            "cbmc b.c",
            "true; sh x",
        ] {
            assert!(of_a_kit("p", &format!("{KIT}{more}")).is_opaque, "{more}");
        }
    }
}
