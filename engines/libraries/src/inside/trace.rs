//! CBMC's trace of one failure: the lines that ran, and the values that it chose.

use serde::Deserialize;
use serde_json::Value;

use crate::exchange::{Choice, Chosen, Failure};
use crate::goto::CHOICE_OF_A_VARIABLE;
use crate::places::{Remark, Spot, in_repository};

/// The latest are kept.
const MAX_LINES: usize = 5000;
/// Of the bytes of one value, and of the items that are shown of one array.
const MAX_BYTES: usize = 1 << 16;
const MAX_ITEMS: usize = 32;

#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    description: String,
    trace: Option<Vec<Event>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    step_type: String,
    hidden: bool,
    source_location: Location,
    function: Value,
    lhs: String,
    value: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Location {
    working_directory: String,
    file: String,
    line: String,
    #[serde(rename = "bytecodeIndex")]
    tag: String,
}

impl Location {
    fn spot(&self) -> Spot {
        Spot {
            path: in_repository(&self.working_directory, &self.file),
            line: self.line.parse().unwrap_or_default(),
        }
    }

    fn is_cbmcs(&self) -> bool {
        self.file.is_empty() || self.file.starts_with('<')
    }
}

/// `None` if nothing fails.
pub fn read(json: &str, harness: &str) -> Option<Failure> {
    let messages: Vec<Message> = serde_json::from_str(json).ok()?;
    let (what, events) =
        messages.into_iter().find_map(|message| Some((message.description, message.trace?)))?;
    let mut failure = Failure { what, ..Failure::default() };
    // The depth of the call to `malloc` that is running, if the code has made it.
    let mut allocating = None;
    for event in &events {
        let (location, spot) = (&event.source_location, event.source_location.spot());
        match &*event.step_type {
            "function-call" => {
                let allocates =
                    event.function["identifier"] == "malloc" || event.function["identifier"] == "calloc";
                if allocates
                    && !location.is_cbmcs()
                    && event.function["sourceLocation"]["file"].as_str()?.starts_with('<')
                {
                    allocating = Some(failure.stack.len());
                    failure.choices.push(Choice { of: Chosen::Allocation, bytes: None });
                }
                failure.stack.push(spot.clone());
            }
            "function-return" => {
                failure.stack.pop();
                allocating.take_if(|depth| *depth == failure.stack.len());
                continue;
            }
            "assignment" if allocating.is_some() => failure.note_allocation(event),
            "assignment" if !event.hidden && !location.tag.is_empty() && !location.is_cbmcs() => {
                failure.note_choice(event, spot.path == harness)
            }
            _ => {}
        }
        if !location.is_cbmcs() && !event.hidden {
            failure.note_line(spot, event);
        }
    }
    failure.stack.push(events.last()?.source_location.spot());
    failure.stack.reverse();
    failure.trace.drain(..failure.trace.len().saturating_sub(MAX_LINES));
    Some(failure)
}

/// Whether CBMC has made the name up.
fn is_temporary(name: &str) -> bool {
    name.contains('$') || ["return_value", "tmp_", "__CPROVER"].iter().any(|start| name.starts_with(start))
}

impl Failure {
    fn note_allocation(&mut self, Event { lhs, value, .. }: &Event) {
        let Some(Choice { bytes, .. }) = self.choices.last_mut() else { return };
        if lhs.starts_with("dynamic_object")
            && !lhs.starts_with("dynamic_object_size")
            && !lhs.contains(['.', '['])
        {
            *bytes = Some(bytes_of(value));
            self.inputs += &format!("{lhs} = {}\n", show(value));
        } else if lhs.starts_with("goto_symex$$return_value$$") && !is_null(value) {
            bytes.get_or_insert_default();
        }
    }

    fn note_choice(
        &mut self,
        Event { lhs, value, source_location: location, .. }: &Event,
        is_in_the_harness: bool,
    ) {
        let (of, name) = match &*location.tag {
            CHOICE_OF_A_VARIABLE if is_temporary(lhs) || lhs.contains(['.', '[']) => return,
            CHOICE_OF_A_VARIABLE => (
                Chosen::Variable { name: lhs.clone(), line: location.spot().line },
                is_in_the_harness.then(|| lhs.clone()),
            ),
            function => (Chosen::ResultOf(function.into()), Some(format!("{function}()"))),
        };
        self.inputs.extend(name.map(|name| format!("{name} = {}\n", show(value))));
        self.choices.push(Choice { of, bytes: Some(bytes_of(value)) });
    }

    fn note_line(&mut self, spot: Spot, event: &Event) {
        if self.trace.last().is_none_or(|last| last.spot != spot) {
            self.trace.push(Remark { spot, text: String::new() });
        }
        if let Some(Remark { text, .. }) = self.trace.last_mut().filter(|_| !event.lhs.is_empty()) {
            let is_shown = event.lhs.starts_with("dynamic_object") && !event.lhs.contains("$pad")
                || !is_temporary(&event.lhs);
            let comma = if text.is_empty() { "" } else { ", " };
            text.extend(
                (is_shown && text.len() < 200)
                    .then(|| format!("{comma}{} = {}", event.lhs, show(&event.value))),
            );
        }
    }
}

fn is_null(value: &Value) -> bool {
    value["data"].as_str().is_some_and(|data| data.ends_with("NULL") || data.ends_with("NULL)"))
}

fn show(value: &Value) -> String {
    let member = |member: &Value| {
        let name = member["name"].as_str().filter(|name| !name.starts_with('$'))?;
        Some(format!(".{name} = {}", show(&member["value"])))
    };
    match (value["members"].as_array(), value["elements"].as_array()) {
        (Some(members), _) => format!("{{{}}}", Vec::from_iter(members.iter().filter_map(member)).join(", ")),
        (_, Some(items)) => {
            let shown = items.iter().take(MAX_ITEMS).map(|item| show(&item["value"]));
            format!(
                "[{}]",
                Vec::from_iter(shown.chain((items.len() > MAX_ITEMS).then(|| "…".into()))).join(", ")
            )
        }
        _ if value["member"].is_object() => format!("{{{}}}", member(&value["member"]).unwrap_or_default()),
        _ if is_null(value) => "NULL".into(),
        // A name in a trace goes on with the thread and the call that it belongs to.
        _ => proofhouse_units::show(value).split('!').next().unwrap_or_default().into(),
    }
}

/// As it lies in memory. A pointer that is not null leads nowhere, since only a wild one is chosen.
fn bytes_of(value: &Value) -> Vec<u8> {
    let bits = bits_of(value);
    bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |all, bit| all << 1 | u8::from(*bit))).collect()
}

/// Lowest first.
fn bits_of(value: &Value) -> Vec<bool> {
    const WILD: u64 = 0x8000;
    let mut bits = Vec::new();
    if let Some(binary) = value["binary"].as_str().filter(|_| value["name"] != "pointer") {
        bits.extend(binary.bytes().rev().map(|digit| digit == b'1'));
    } else if value["name"] == "pointer" {
        bits.extend((0..u64::BITS).map(|place| !is_null(value) && WILD >> place & 1 == 1));
    }
    let members = value["members"].as_array().into_iter().flatten().chain(value.get("member"));
    bits.extend(members.flat_map(|member| bits_of(&member["value"])));
    for item in value["elements"].as_array().into_iter().flatten() {
        let (own, index) = (bits_of(&item["value"]), item["index"].as_u64().unwrap_or_default() as usize);
        if let Some(start) =
            index.checked_mul(own.len()).filter(|start| (bits.len()..8 * MAX_BYTES).contains(start))
        {
            bits.resize(start, false);
            bits.extend(own);
        }
    }
    bits
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_laid_out_as_in_memory_and_shown_as_in_c() {
        let number = |binary: &str| json!({ "name": "integer", "type": "unsigned int", "binary": binary, "data": "1" });
        let value = json!({ "members": [
            { "name": "low", "value": number("101") },
            { "name": "$bit_field_pad", "value": number("10000") },
            { "name": "items", "value": { "elements": [{ "index": 1, "value": number("0000000100000010") }] } },
            { "name": "next", "value": { "name": "pointer", "data": "((char *)NULL)" } },
        ]});
        assert_eq!(bytes_of(&value), [[0x85, 0, 0, 2, 1].as_slice(), &[0; 8]].concat());
        assert_eq!(show(&value), "{.low = 5, .items = [258], .next = NULL}");
    }
}
