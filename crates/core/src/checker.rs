use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Digest;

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
    /// What a worker offers that has this image, and whose own program follows `rules`.
    pub fn with_program(self, rules: Rules) -> Self {
        Self(Digest::of_json(&(self, rules)))
    }
}

/// An image, made ready to check proofs under one version of the rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Checker {
    pub image: ImageId,
    /// What the image was called where it was first seen. For people only.
    pub image_name: String,
    pub rocq_version: String,
    pub rules: Rules,
    /// `None` if it cannot be built in this image. Our kernel then has nothing to read, and accepts nothing.
    #[serde(default)]
    pub exporter: Option<Exporter>,
    /// Only in the receipts of 0.1.0: the program that looked for known bugs of Rocq's kernel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen: Option<Digest>,
    /// A second image, in which a proof must pass as well.
    #[schema(no_recursion)]
    pub confirmed_by: Option<Box<Checker>>,
}

/// The program that writes compiled files in our kernel's format, built for one image.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Exporter {
    pub executable: Digest,
    /// What it was built from.
    pub sources: Digest,
    /// Whether the image holds the exports of its own libraries. If not, steps make those that are needed.
    pub has_libraries: bool,
}

impl Checker {
    /// This image's share of a verdict's basis.
    pub fn digest(&self) -> Digest {
        Digest::of_json(&(self.image, self.rules, self.exporter.is_some()))
    }
}
