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

/// An image, made ready to check proofs under one version of the rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Checker {
    pub image: ImageId,
    /// What the image was called where it was first seen. For people only.
    pub image_name: String,
    pub rocq_version: String,
    pub rules: Rules,
    /// The screen's executable, built for this image. `None` under `--allow-unscreened`.
    pub screen: Option<Digest>,
    /// A second image, in which a proof must pass as well.
    #[schema(no_recursion)]
    pub confirmed_by: Option<Box<Checker>>,
}

impl Checker {
    /// This image's share of a verdict's basis.
    pub fn digest(&self) -> Digest {
        Digest::of_json(&(self.image, self.rules, self.screen.is_some()))
    }
}
