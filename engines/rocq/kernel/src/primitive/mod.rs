//! Rocq's primitive integers, floats, strings and arrays, as pure functions that know nothing of terms.

mod array;
mod float;
mod int;
mod scalars;
mod string;
#[cfg(test)]
mod tests;

use std::str::FromStr;

use strum::EnumString;

pub use array::{Array, MAX_ARRAY_LENGTH};
pub use float::FloatOp;
pub use int::IntOp;
pub use scalars::{Answer, Data, Literal};
pub use string::{MAX_STRING_LENGTH, StringOp};

/// A primitive type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum Carrier {
    #[strum(serialize = "int63_type")]
    Int,
    #[strum(serialize = "float64_type")]
    Float,
    #[strum(serialize = "string_type")]
    String,
    #[strum(serialize = "array_type")]
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Scalar(ScalarOp),
    Array(ArrayOp),
}

/// Parses the name that follows Rocq's `#`, such as `int63_add`.
impl FromStr for Operation {
    type Err = strum::ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match name.split_once('_') {
            Some(("int63", name)) => Self::Scalar(ScalarOp::Int(name.parse()?)),
            Some(("float64", name)) => Self::Scalar(ScalarOp::Float(name.parse()?)),
            Some(("string", name)) => Self::Scalar(ScalarOp::String(name.parse()?)),
            Some(("array", name)) => Self::Array(name.parse()?),
            _ => return Err(strum::ParseError::VariantNotFound),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ArrayOp {
    Make,
    Get,
    Default,
    Set,
    Copy,
    Length,
}

/// An operation whose arguments are all literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarOp {
    Int(IntOp),
    Float(FloatOp),
    String(StringOp),
}

impl ScalarOp {
    /// The types of its arguments and of its result.
    pub fn signature(self) -> (&'static [Data], Data) {
        match self {
            Self::Int(op) => op.signature(),
            Self::Float(op) => op.signature(),
            Self::String(op) => op.signature(),
        }
    }

    /// `None` if the arguments do not fit the signature.
    pub fn apply(self, arguments: &[Literal]) -> Option<Answer> {
        match self {
            Self::Int(op) => op.apply(arguments),
            Self::Float(op) => op.apply(arguments),
            Self::String(op) => op.apply(arguments),
        }
    }
}

/// The number of arguments, and the positions of those that must be computed first.
pub fn needs(operation: Operation) -> (usize, std::ops::Range<usize>) {
    match operation {
        Operation::Scalar(scalar) => (scalar.signature().0.len(), 0..scalar.signature().0.len()),
        Operation::Array(ArrayOp::Make) => (3, 1..2),
        Operation::Array(ArrayOp::Get) => (3, 1..3),
        Operation::Array(ArrayOp::Set) => (4, 1..3),
        Operation::Array(ArrayOp::Default | ArrayOp::Copy | ArrayOp::Length) => (2, 1..2),
    }
}
