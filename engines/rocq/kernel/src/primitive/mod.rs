//! Rocq's primitive integers, floats, strings and arrays, as pure functions that know nothing of terms.

mod array;
mod float;
mod int;
mod string;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::rc::Rc;
use std::str::FromStr;

use strum::EnumString;

pub use array::{Array, MAX_ARRAY_LENGTH};
pub use float::FloatOp;
pub use int::IntOp;
pub use string::{MAX_STRING_LENGTH, StringOp};

#[derive(Clone, Debug)]
pub enum Literal {
    /// Below 2^63.
    Int(u64),
    Float(f64),
    String(Rc<[u8]>),
}

/// Equality as terms: all NaNs are one, and the two zeros differ.
impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => float::identical(*a, *b),
            (Self::String(a), Self::String(b)) => a == b,
            _ => false,
        }
    }
}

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

/// A type in the signature of a scalar operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Int,
    Float,
    String,
    Bool,
    /// `carry int`
    Carry,
    IntPair,
    FloatIntPair,
    Comparison,
    FloatComparison,
    FloatClass,
}

impl Data {
    /// The names of its constructors in Corelib, in order.
    pub fn constructors(self) -> &'static [&'static str] {
        match self {
            Self::Int | Self::Float | Self::String => &[],
            Self::Bool => &["true", "false"],
            Self::Carry => &["C0", "C1"],
            Self::IntPair | Self::FloatIntPair => &["pair"],
            Self::Comparison => &["Eq", "Lt", "Gt"],
            Self::FloatComparison => &["FEq", "FLt", "FGt", "FNotComparable"],
            Self::FloatClass => {
                &["PNormal", "NNormal", "PSubn", "NSubn", "PZero", "NZero", "PInf", "NInf", "NaN"]
            }
        }
    }
}

/// The result of a scalar operation.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Literal(Literal),
    /// A constructor without fields, by its index in [`Data::constructors`].
    Constant(u32),
    /// `C1` if the flag is set, and `C0` if not.
    Carry(bool, u64),
    Pair(Literal, Literal),
}

impl Answer {
    fn int(value: u64) -> Self {
        Self::Literal(Literal::Int(value))
    }

    fn bool(holds: bool) -> Self {
        Self::Constant(u32::from(!holds))
    }

    /// `FEq`, `FLt` and `FGt` are numbered as `Eq`, `Lt` and `Gt` are.
    fn comparison(ordering: Ordering) -> Self {
        Self::Constant(match ordering {
            Ordering::Equal => 0,
            Ordering::Less => 1,
            Ordering::Greater => 2,
        })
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
