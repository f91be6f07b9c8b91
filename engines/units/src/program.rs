//! What CBMC has made of translation units, and the rules for what the submitted ones may share with the catalog's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::pattern::pattern;

/// The C library's functions whose models in CBMC assume nothing away.
pub const MODELLED: &str = "malloc calloc realloc free memcpy memmove memset memcmp strlen strcmp strncmp strcpy strncpy strcat \
    strncat strchr strrchr strdup abs labs llabs isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct \
    isspace isupper isxdigit tolower toupper __errno_location __ctype_b_loc \
    __builtin_inf __builtin_inff __builtin_huge_val __builtin_huge_valf __builtin_nan __builtin_nanf";
/// Of CBMC's kinds of instruction. Above all, `ASSUME` is not among them.
const PLAIN_INSTRUCTIONS: &str =
    "ASSIGN DECL DEAD GOTO FUNCTION_CALL SET_RETURN_VALUE SKIP LOCATION END_FUNCTION ASSERT OTHER";

pub fn is_modelled(function: &str) -> bool {
    MODELLED.split_whitespace().any(|safe| safe == function)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    symbol_table: Option<BTreeMap<String, Symbol>>,
    functions: Option<Vec<Function>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Symbol {
    r#type: Node,
    value: Node,
    is_type: bool,
    is_file_local: bool,
    is_extern: bool,
    is_static_lifetime: bool,
}

#[derive(Deserialize)]
struct Node {
    id: String,
}

#[derive(Deserialize)]
struct Function {
    #[serde(default)]
    instructions: Vec<Instruction>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Instruction {
    instruction_id: String,
    instruction: String,
    pub source_location: Option<crate::cbmc::Location>,
}

/// The names that some translation units share with others, less CBMC's own.
#[derive(Default)]
pub struct Names {
    pub defined: BTreeSet<String>,
    /// Those that they declare and use, whether or not they define them too.
    pub all: BTreeSet<String>,
    variables: BTreeSet<String>,
}

fn messages(json: &str) -> impl Iterator<Item = Message> {
    serde_json::from_str::<Vec<Message>>(json).into_iter().flatten()
}

impl Names {
    /// Adds those of `goto-instrument --show-symbol-table`. `None` if that cannot be read.
    pub fn with(mut self, json: &str) -> Option<Self> {
        for (name, symbol) in messages(json).find_map(|message| message.symbol_table)? {
            let is_function = symbol.r#type.id == "code";
            if symbol.is_type
                || symbol.is_file_local
                || !(is_function || symbol.is_static_lifetime)
                || name.starts_with("__CPROVER")
            {
                continue;
            }
            if symbol.value.id != "nil" || !is_function && !symbol.is_extern {
                self.defined.insert(name.clone());
            }
            self.variables.extend((!is_function).then(|| name.clone()));
            self.all.insert(name);
        }
        Some(self)
    }

    pub fn undefined(&self) -> impl Iterator<Item = &String> {
        self.all.difference(&self.defined)
    }
}

/// The first instruction of `goto-instrument --show-goto-functions` that could cut a path short, or that CBMC would
/// skip. The outer `None` means that the listing cannot be read.
pub fn forbidden_instruction(json: &str) -> Option<Option<Instruction>> {
    let is_plain = |Instruction { instruction_id: kind, instruction: text, .. }: &Instruction| {
        // The last line may start with a label, such as `2:`.
        let last = text.lines().last().unwrap_or_default().trim_start_matches(|c: char| !c.is_alphabetic());
        let is_expression = last.starts_with("EXPRESSION ");
        PLAIN_INSTRUCTIONS.split(' ').any(|plain| plain == kind)
            && (kind != "OTHER" || is_expression)
            && !text.contains("CPROVER_")
    };
    let functions = messages(json).find_map(|message| message.functions)?;
    Some(
        functions
            .into_iter()
            .flat_map(|function| function.instructions)
            .find(|instruction| !is_plain(instruction)),
    )
}

/// One of the names that GCC has compiled for which CBMC may put a meaning of its own in place of the submitted body.
pub fn reserved_name(defined: &str) -> Option<&str> {
    static RESERVED: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let reserved = r"^(__|_[A-Z]|_(abs64|rot|byteswap|mm_)|_?((l*|imax|f)abs|isnan|isinf|(is)?finite|isnormal|signbit)[dfl]?$)";
        // The system's headers define the first two. GCC puts a dot into the names of its own.
        [reserved, r"^(__bswap_(16|32|64)|__uint(16|32|64)_identity|.*\..*)$"].map(pattern)
    });
    defined.lines().find(|name| RESERVED[0].is_match(name) && !RESERVED[1].is_match(name))
}

/// The catalog's side of a unit proof.
pub struct Trusted {
    /// The harness and the proof library.
    pub own: Names,
    pub stubs: Names,
    /// Both, with the parts of CBMC's C library that they use.
    pub whole: Names,
}

impl Trusted {
    /// What is wrong with it, whatever is submitted.
    pub fn flaw(&self, calls: &[String]) -> Option<String> {
        if !self.own.defined.contains("harness") {
            return Some("it does not define `harness`".into());
        }
        let name = self.whole.undefined().find(|name| !calls.contains(name) && !name.starts_with("__"))?;
        Some(format!(
            "it uses `{name}`, which has no body and is not among its `calls`; an input comes from `ANY`"
        ))
    }

    /// To CBMC, an array that nobody defines has no end.
    pub fn missing_variable<'a>(&self, code: &'a Names) -> Option<&'a String> {
        let is_provided =
            |name: &str| self.stubs.defined.contains(name) || ["stdin", "stdout", "stderr"].contains(&name);
        code.undefined().find(|name| code.variables.contains(*name) && !is_provided(name))
    }

    /// Code that could define what a harness relies on, or call its helpers, could choose the inputs or the answers.
    pub fn trespass(&self, code: &Names, calls: &[String]) -> Option<String> {
        let is_the_catalogs = |name: &&String| {
            self.whole.all.contains(*name) && (!calls.contains(name) || self.whole.defined.contains(*name))
        };
        let redefined = code.defined.iter().find(is_the_catalogs).map(|name| {
            format!("the code defines `{name:.80}`, which the catalog's files rely on; they may call only {} of it", calls.join(", "))
        });
        let borrowed = code.undefined().find(|name| self.own.defined.contains(*name) || *name == "main");
        redefined.or(borrowed.map(|name| format!("the code uses `{name:.80}`, which belongs to the harness")))
    }

    /// What the code calls that is neither its own, nor a stub, nor safely modelled. To reach one is a failure.
    pub fn unprovided<'a>(&self, code: &'a Names) -> Vec<&'a str> {
        let is_provided = |name: &str| self.stubs.defined.contains(name) || is_modelled(name);
        code.undefined().map(String::as_str).filter(|name| !is_provided(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_instructions_pass() {
        let cases = [
            ("ASSIGN", "ASSIGN a := 1", false),
            ("OTHER", "// 1 file a.c\n     2: EXPRESSION *a\n", false),
            ("OTHER", "// 1 file EXPRESSION a.c\n        OTHER code statement=\"asm\"\n", true),
            ("ASSUME", "ASSUME false", true),
            ("START_THREAD", "START THREAD 1", true),
            ("ASSIGN", "ASSIGN __CPROVER_deallocated := NULL", true),
        ];
        for (kind, text, is_forbidden) in cases {
            let listing = serde_json::json!([{ "functions": [{ "instructions": [{ "instructionId": kind, "instruction": text }] }] }]);
            assert_eq!(
                forbidden_instruction(&listing.to_string()).unwrap().is_some(),
                is_forbidden,
                "{text}"
            );
        }
        assert!(forbidden_instruction("[{}]").is_none());
    }
}
