//! The summary that `rocq check -o` prints. It exits with 0 even when checks were openly off.

#[derive(Debug, PartialEq)]
pub enum Context {
    Safe,
    /// A definition, and the check that it went without.
    Unchecked {
        definition: String,
        check: &'static str,
    },
    Unreadable,
}

const THEORY: [&str; 2] = ["Theory: Set is predicative", "Theory: Rewrite rules are not allowed"];
const CHECKS: [(&str, &str); 3] = [
    ("Constants/Inductives relying on type-in-type:", "universe"),
    ("Constants/Inductives relying on unsafe (co)fixpoints:", "guard"),
    ("Inductives whose positivity is assumed:", "positivity"),
];

pub fn read(summary: &str) -> Context {
    let sections: Vec<_> = summary.split("\n* ").map(str::trim).collect();
    for (heading, check) in CHECKS {
        let listed = sections.iter().find_map(|section| section.strip_prefix(heading));
        match listed.and_then(|names| names.split_whitespace().next()) {
            Some("<none>") => {}
            Some(definition) => return Context::Unchecked { definition: definition.into(), check },
            None => return Context::Unreadable,
        }
    }
    if THEORY.iter().all(|line| sections.contains(line)) { Context::Safe } else { Context::Unreadable }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(fixpoints: &str) -> String {
        format!(
            "\nCONTEXT SUMMARY\n===============\n\n* Theory: Set is predicative\n  \n\
             * Theory: Rewrite rules are not allowed\n  \n* Axioms:\n    A.x\n  \n\
             * Constants/Inductives relying on type-in-type: <none>\n  \n\
             * Constants/Inductives relying on unsafe (co)fixpoints:{fixpoints}\n  \n\
             * Inductives whose positivity is assumed: <none>\n  \n"
        )
    }

    #[test]
    fn every_check_must_be_reported_as_on() {
        assert_eq!(read(&summary(" <none>")), Context::Safe);
        assert_eq!(
            read(&summary("\n    A.spin")),
            Context::Unchecked { definition: "A.spin".into(), check: "guard" }
        );
        assert_eq!(read(&summary(" <none>").replace("predicative", "impredicative")), Context::Unreadable);
        assert_eq!(read(&summary(" <none>")[..250]), Context::Unreadable);
    }
}
