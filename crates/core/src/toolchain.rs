use std::collections::BTreeMap;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Digest, EngineName};

/// An image's identity: a digest of its layers and environment, the same on every Docker engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ImageId(pub Digest);

impl fmt::Display for ImageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The version of the checking rules. An ordinary upgrade keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rules(pub Digest);

impl ImageId {
    /// What a worker offers that has this image and, if a step runs it, an own program that follows `rules`.
    ///
    /// It also stands for the form of a step's spec, so that no worker of another release claims what it cannot read.
    pub fn with_program(self, rules: Option<Rules>) -> Self {
        const SPEC_FORM: u32 = 2;
        Self(Digest::of_json(&(self, rules, SPEC_FORM)))
    }
}

/// How a problem asks for a toolchain. The service chooses one for each name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ToolchainName {
    pub engine: EngineName,
    /// `None` for the engine's usual image.
    pub image: Option<String>,
}

impl ToolchainName {
    pub fn usual(engine: &EngineName) -> Self {
        Self { engine: engine.clone(), image: None }
    }
}

/// An image, made ready for one engine under one version of its rules. Receipts hold it, so its JSON form is a format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Toolchain {
    #[serde(default)]
    pub engine: EngineName,
    pub image: ImageId,
    /// What the image was called where it was last made ready.
    pub image_name: String,
    pub rules: Rules,
    /// A second image, in which a proof must pass as well.
    #[schema(no_recursion)]
    pub confirmed_by: Option<Box<Toolchain>>,
    /// What the engine has found in the image or built for it, such as `rocq_version`.
    #[serde(flatten)]
    pub facts: BTreeMap<String, Value>,
}

impl Toolchain {
    /// Its facts, in the engine's own type.
    pub fn facts<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_value(Value::from_iter(self.facts.clone()))
    }
}
