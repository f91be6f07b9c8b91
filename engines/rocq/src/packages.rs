//! Which of Debian's packages has a library that an image lacks.

use crate::source::words;

/// A word of the library's name, and the end of the package's. The first that fits is meant.
const MATHCOMP: &[(&[&str], &str)] = &[
    (
        &["analysis", "reals", "topology", "normedtype", "sequences", "exp", "derive", "ereal", "measure"],
        "-analysis",
    ),
    (&["classical", "all_classical", "boolp", "classical_sets"], "-classical"),
    (&["algebra_tactics", "ring", "lra"], "-algebra-tactics"),
    (&["zify", "ssrZ"], "-zify"),
    (&["finmap"], "-finmap"),
    (
        &["algebra", "all_algebra", "ssralg", "ssrnum", "ssrint", "rat", "poly", "matrix", "zmodp", "intdiv"],
        "-algebra",
    ),
    (
        &["ssreflect", "all_ssreflect", "ssrnat", "eqtype", "seq", "fintype", "bigop", "div", "prime"],
        "-ssreflect",
    ),
];

/// The first part of a library's name, its package, and whether Debian has that for Rocq 9.2 as well.
const PACKAGES: &[(&str, &str, bool)] = &[
    ("mathcomp", "mathcomp", false),
    ("Coquelicot", "coquelicot", false),
    ("Interval", "interval", false),
    ("CoRN", "corn", false),
    ("HB", "hierarchy-builder", false),
    ("elpi", "elpi", false),
    ("QuickChick", "quickchick", false),
    ("CoqEAL", "coqeal", false),
    ("RegLang", "reglang", false),
    ("RelationAlgebra", "relation-algebra", false),
    ("AAC_tactics", "aac-tactics", true),
    ("Coqprime", "coqprime", true),
    ("Gappa", "gappa", true),
    ("Hammer", "hammer", true),
    ("MathClasses", "math-classes", true),
    ("RecordUpdate", "record-update", true),
    ("UniMath", "unimath", true),
    ("Bignums", "bignums", true),
    ("Equations", "equations", true),
    ("ExtLib", "ext-lib", true),
    ("Flocq", "flocq", true),
    ("HoTT", "hott", true),
    ("iris", "iris", true),
    ("stdpp", "stdpp", true),
];

/// What to do about an error of Rocq's, if it says that such a library is missing.
pub fn advice(error: &str, is_coq_8: bool) -> Option<String> {
    let is_about_one =
        ["Cannot find a physical path", "Unable to locate library"].iter().any(|it| error.contains(it));
    let names = |name: &str| words(error).any(|word| word == name);
    if is_about_one && is_coq_8 && names("Stdlib") {
        return Some("Coq 8.20 calls its standard library `Coq`. The default image has Rocq 9.2, which knows both names.".into());
    }
    let (root, package, is_in_both) = PACKAGES.iter().find(|(root, ..)| is_about_one && names(root))?;
    let part = MATHCOMP
        .iter()
        .find(|(modules, _)| *root == "mathcomp" && modules.iter().any(|module| names(module)));
    let package = format!("libcoq-{package}{}", part.map_or("", |(_, part)| part));
    let (version, suite) =
        if is_coq_8 || !is_in_both { ("Coq 8.20", " --suite trixie") } else { ("Rocq 9.2", "") };
    Some(format!(
        "The image lacks this library. Debian has it for {version}, as {package}: run \
         `proofhouse image build{suite} --package {package} --image NAME`, and then give `--image NAME`."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_names_the_package_and_its_suite() {
        let command = |library: &str, is_coq_8| {
            let advice =
                advice(&format!("Cannot find a physical path bound to logical path\n{library}."), is_coq_8)?;
            Some(advice.split_once("build ")?.1.split_once(" --image")?.0.to_owned())
        };
        assert_eq!(
            command("all_algebra with prefix mathcomp", false).unwrap(),
            "--suite trixie --package libcoq-mathcomp-algebra"
        );
        assert_eq!(command("iris.algebra.auth", false).unwrap(), "--package libcoq-iris");
        assert_eq!(command("iris.algebra.auth", true).unwrap(), "--suite trixie --package libcoq-iris");
        assert_eq!(command("Helper", false), None);
        assert_eq!(advice("The reference iris was not found.", false), None);
    }
}
