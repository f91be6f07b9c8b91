//! What scalar operations take and give.

use std::cmp::Ordering;
use std::rc::Rc;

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
            (Self::Float(a), Self::Float(b)) => identical(*a, *b),
            (Self::String(a), Self::String(b)) => a == b,
            _ => false,
        }
    }
}

pub(super) fn identical(x: f64, y: f64) -> bool {
    x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan()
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
    pub(super) fn int(value: u64) -> Self {
        Self::Literal(Literal::Int(value))
    }

    pub(super) fn bool(holds: bool) -> Self {
        Self::Constant(u32::from(!holds))
    }

    /// `FEq`, `FLt` and `FGt` are numbered as `Eq`, `Lt` and `Gt` are.
    pub(super) fn comparison(ordering: Ordering) -> Self {
        Self::Constant(match ordering {
            Ordering::Equal => 0,
            Ordering::Less => 1,
            Ordering::Greater => 2,
        })
    }
}
