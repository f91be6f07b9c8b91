//! The API's description, as a page.

use std::collections::BTreeMap;

use askama::Template;
use serde_json::Value;

use super::{Page, Visitor, asset, render};

pub struct Reference {
    /// By tag.
    groups: BTreeMap<String, Vec<Operation>>,
    schemas: Vec<Schema>,
}

struct Operation {
    id: String,
    method: String,
    path: String,
    summary: String,
    description: String,
    needs_token: bool,
    /// Its parameters, its body, and its answers.
    fields: Vec<Field>,
}

struct Schema {
    name: String,
    description: String,
    fields: Vec<Field>,
}

struct Field {
    name: String,
    shape: String,
    /// The named schema that it is made of.
    refers_to: Option<String>,
    description: String,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn referent(schema: &Value) -> Option<String> {
    let own = schema["$ref"].as_str().and_then(|target| target.rsplit('/').next()).map(Into::into);
    own.or_else(|| {
        ["items", "additionalProperties"]
            .iter()
            .filter_map(|key| schema.get(key))
            .chain(items(&schema["oneOf"]))
            .find_map(referent)
    })
}

fn shape(schema: &Value) -> String {
    let either =
        |choices: &Value, name: fn(&Value) -> String| Vec::from_iter(items(choices).map(name)).join(" or ");
    match schema {
        _ if schema["$ref"].is_string() => referent(schema).unwrap_or_default(),
        _ if schema["enum"].is_array() => either(&schema["enum"], Value::to_string),
        _ if schema["oneOf"].is_array() => either(&schema["oneOf"], shape),
        _ if schema["items"].is_object() => format!("list of {}", shape(&schema["items"])),
        _ if schema["additionalProperties"].is_object() => {
            format!("map of {}", shape(&schema["additionalProperties"]))
        }
        _ if schema["type"].is_array() => either(&schema["type"], text),
        _ => text(&schema["type"]),
    }
}

impl Field {
    fn new(name: impl Into<String>, schema: &Value, description: &Value) -> Self {
        Self {
            name: name.into(),
            shape: shape(schema),
            refers_to: referent(schema),
            description: text(description),
        }
    }

    /// Of a request or a response.
    fn of_body(name: &str, body: &Value) -> Self {
        let (kind, content) =
            entries(&body["content"]).next().map_or(("", &Value::Null), |(kind, content)| (kind, content));
        let field = Self::new(name, &content["schema"], &body["description"]);
        let description =
            Vec::from_iter([&field.description, kind].into_iter().filter(|part| !part.is_empty()))
                .join(", as ");
        Self { description, ..field }
    }

    fn all_of(schema: &Value) -> Vec<Self> {
        match schema {
            _ if schema["allOf"].is_array() => items(&schema["allOf"]).flat_map(Self::all_of).collect(),
            _ if schema["$ref"].is_string() => vec![Self::new("the fields of", schema, &Value::Null)],
            _ if schema["properties"].is_object() => entries(&schema["properties"])
                .map(|(name, field)| Self::new(name, field, &field["description"]))
                .collect(),
            _ => vec![Self::new("", schema, &Value::Null)],
        }
    }
}

impl Operation {
    fn new(method: &str, path: &str, operation: &Value) -> Self {
        let parameter = |of: &Value| {
            Field::new(
                format!("{} ({})", text(&of["name"]), text(&of["in"])),
                &of["schema"],
                &of["description"],
            )
        };
        let body = operation.get("requestBody").map(|body| Field::of_body("body", body));
        let answers = entries(&operation["responses"])
            .map(|(status, body)| Field::of_body(&format!("answer {status}"), body));
        Self {
            id: text(&operation["operationId"]),
            method: method.to_uppercase(),
            path: path.into(),
            summary: text(&operation["summary"]),
            description: text(&operation["description"]),
            needs_token: operation["security"][0].get("token").is_some(),
            fields: items(&operation["parameters"]).map(parameter).chain(body).chain(answers).collect(),
        }
    }
}

#[derive(Template)]
#[template(path = "reference.html")]
struct ReferencePage<'a> {
    visitor: &'a Visitor,
    reference: &'a Reference,
}

/// The pieces of a description, each with whether it stands between backticks.
fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('`').zip([false, true].into_iter().cycle())
}

impl Reference {
    pub fn of(api: &Value) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (path, methods) in entries(&api["paths"]) {
            for (method, operation) in entries(methods) {
                groups
                    .entry(text(&operation["tags"][0]))
                    .or_default()
                    .push(Operation::new(method, path, operation));
            }
        }
        let schema = |(name, schema): (&String, &Value)| Schema {
            name: name.clone(),
            description: text(&schema["description"]),
            fields: Field::all_of(schema),
        };
        Self { groups, schemas: entries(&api["components"]["schemas"]).map(schema).collect() }
    }

    pub fn page(&self, visitor: &Visitor) -> Page {
        render(&ReferencePage { visitor, reference: self })
    }
}
