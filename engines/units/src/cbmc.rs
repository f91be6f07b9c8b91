//! What CBMC's reports say. They are JSON, so nothing that the code holds or prints can pass for a result.

use serde::Deserialize;
use serde_json::Value;

/// How CBMC describes a call to a function that was given a body which fails, or that has none.
const NO_BODY: [&str; 2] = ["undefined function should be unreachable", "no body for callee"];
const ENDS_THE_PROGRAM: [&str; 6] = ["exit", "_exit", "_Exit", "quick_exit", "abort", "__builtin_trap"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    #[serde(rename = "cProverStatus")]
    overall: Option<String>,
    result: Option<Vec<Property>>,
    goals: Option<Vec<Property>>,
    /// These two come with `--stop-on-fail`.
    description: String,
    trace: Option<Vec<Event>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Property {
    #[serde(alias = "goal")]
    property: String,
    pub description: String,
    status: String,
    #[serde(default)]
    pub source_location: Location,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Location {
    file: String,
    line: String,
    function: String,
}

impl Location {
    pub fn place(&self) -> (&str, u32) {
        (&self.file, self.line.parse().unwrap_or_default())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    #[serde(default)]
    source_location: Location,
    #[serde(rename = "inputID")]
    input: Option<String>,
    #[serde(default)]
    values: Vec<Value>,
}

pub struct Failure {
    pub what: String,
    /// Whether a function has no body, which says nothing about the code.
    pub lacks_a_body: bool,
    /// Where it fails, and then the way back from there.
    pub path: Vec<Location>,
    /// One a line.
    pub inputs: String,
}

pub enum Answer {
    Holds {
        properties: usize,
    },
    Fails(Failure),
    /// A loop or a recursion goes on past the bound, and nothing fails within it.
    NotUnwound(Property),
    /// Nothing fails, but no input reaches these assertions.
    Vacuous(Vec<Property>),
}

fn messages(json: &str) -> Option<Vec<Message>> {
    serde_json::from_str(json).ok()
}

/// `None` if it is unclear. `is_the_harness` picks the files whose assertions have to be reached.
pub fn answer(
    [properties, failure, reached]: [&str; 3],
    is_the_harness: impl Fn(&str) -> bool,
) -> Option<Answer> {
    let report = messages(properties)?;
    let overall = report.iter().find_map(|message| message.overall.clone())?;
    let properties = report.into_iter().find_map(|message| message.result)?;
    if overall != "success" || properties.iter().any(|property| property.status != "SUCCESS") {
        let is_unwinding = |property: &Property| {
            property.status == "FAILURE"
                && (property.property.contains(".unwind.") || property.property.ends_with(".recursion"))
        };
        let traced = messages(failure)?
            .into_iter()
            .find_map(|message| failure_of(message.description, message.trace?));
        return traced
            .map(Answer::Fails)
            .or_else(|| properties.into_iter().find(is_unwinding).map(Answer::NotUnwound));
    }
    let mut goals = messages(reached)?.into_iter().find_map(|message| message.goals)?;
    // CBMC adds assertions of its own for the C library and for function pointers.
    goals.retain(|goal| {
        goal.property.contains(".coverage.")
            && !goal.description.contains("dereferenced function pointer")
            && is_the_harness(&goal.source_location.file)
    });
    let unreached = Vec::from_iter(goals.extract_if(.., |goal| goal.status != "satisfied"));
    match unreached.is_empty() {
        true => goals
            .iter()
            .any(|goal| goal.source_location.function == "main")
            .then_some(Answer::Holds { properties: properties.len() }),
        false => Some(Answer::Vacuous(unreached)),
    }
}

fn failure_of(description: String, trace: Vec<Event>) -> Option<Failure> {
    let function = trace.last()?.source_location.function.clone();
    let is_generated = description.starts_with(NO_BODY[0]);
    let (what, lacks_a_body) = match NO_BODY.map(|words| description.starts_with(words)) {
        [true, _] if ENDS_THE_PROGRAM.contains(&function.as_str()) => {
            (format!("a call to `{function}`"), false)
        }
        [true, _] => (format!("a call to `{function}`, which has no body and no stub"), true),
        [_, has_none] => (description, has_none),
    };
    let input =
        |event: &Event| Some(format!("{} = {}\n", event.input.as_ref()?, show(event.values.first()?)));
    let inputs = trace.iter().filter_map(input).collect();
    let path = trace.into_iter().rev().map(|event| event.source_location);
    let path = path.skip_while(|location| is_generated && location.function == function).collect();
    Some(Failure { what, lacks_a_body, inputs, path })
}

/// A value in a trace.
pub fn show(value: &Value) -> String {
    let each = |items: &Vec<Value>| Vec::from_iter(items.iter().map(|item| show(&item["value"]))).join(", ");
    let number = || {
        // CBMC writes a byte as a character, and gives numbers a suffix.
        let (bits, kind) = (value["binary"].as_str()?, value["type"].as_str()?);
        let unsigned =
            u128::from_str_radix(bits, 2).ok().filter(|_| value["name"] == "integer" && bits.len() <= 64)?;
        let is_negative = value["data"].as_str()?.starts_with('-') && !kind.contains("unsigned");
        Some((unsigned as i128 - if is_negative { 1 << bits.len() } else { 0 }).to_string())
    };
    match (value["members"].as_array(), value["elements"].as_array()) {
        (Some(members), _) if value["members"][0]["name"] == "proofhouse_items" => show(&members[0]["value"]),
        (Some(members), _) => format!("{{{}}}", each(members)),
        (_, Some(elements)) => format!("[{}]", each(elements)),
        _ => number().unwrap_or_else(|| value["data"].as_str().map_or("any".into(), Into::into)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REACHED: &str = r#"[{"goals": [{"goal": "main.coverage.1", "description": "", "status": "satisfied", "sourceLocation": {"function": "main"}}]}]"#;

    fn report(status: &str, overall: &str) -> String {
        format!(
            r#"[{{"result": [{{"property": "f.1", "description": "", "status": "{status}"}}]}}, {{"cProverStatus": "{overall}"}}]"#
        )
    }

    #[test]
    fn only_whole_reports_that_agree_are_a_pass() {
        let (passed, read) = (report("SUCCESS", "success"), |properties: &str, reached| {
            answer([properties, "[]", reached], |_| true)
        });
        assert!(matches!(read(&passed, REACHED), Some(Answer::Holds { properties: 1 })));
        let unclear = [
            (&passed[..passed.len() - 1], REACHED),
            (&report("UNKNOWN", "success"), REACHED),
            (&report("SUCCESS", "failure"), REACHED),
            (r#"[{"messageText": "VERIFICATION SUCCESSFUL"}]"#, REACHED),
            (&passed, r#"[{"goals": []}]"#),
            (&passed, ""),
        ];
        unclear.into_iter().for_each(|(properties, reached)| {
            assert!(read(properties, reached).is_none(), "{properties} {reached}")
        });
    }
}
