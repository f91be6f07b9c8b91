//! The declarations that the kernel knows by name. Only the image's libraries can supply them.

use std::cell::OnceCell;

use strum::EnumCount;

use crate::primitive::{Carrier, Data};
use crate::term::Global;

#[derive(Clone, Copy, EnumCount)]
pub enum Pin {
    Int,
    Float,
    String,
    Array,
    Bool,
    Carry,
    Pair,
    Comparison,
    FloatComparison,
    FloatClass,
    False,
    Positive,
    Integer,
    Rational,
}

pub type Pins = [OnceCell<Global>; Pin::COUNT];

impl Pin {
    /// Its library, its name there, and its constructors in order.
    pub fn place(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Int => ("Corelib.Numbers.Cyclic.Int63.PrimInt63", "int", &[]),
            Self::Float => ("Corelib.Floats.PrimFloat", "float", &[]),
            Self::String => ("Corelib.Strings.PrimString", "string", &[]),
            Self::Array => ("Corelib.Array.PrimArray", "array", &[]),
            Self::Bool => ("Corelib.Init.Datatypes", "bool", Data::Bool.constructors()),
            Self::Carry => ("Corelib.Numbers.Cyclic.Int63.CarryType", "carry", Data::Carry.constructors()),
            Self::Pair => ("Corelib.Init.Datatypes", "prod", Data::IntPair.constructors()),
            Self::Comparison => ("Corelib.Init.Datatypes", "comparison", Data::Comparison.constructors()),
            Self::FloatComparison => {
                ("Corelib.Floats.PrimFloat", "float_comparison", Data::FloatComparison.constructors())
            }
            Self::FloatClass => ("Corelib.Floats.FloatClass", "float_class", Data::FloatClass.constructors()),
            Self::False => ("Corelib.Init.Logic", "False", &[]),
            Self::Positive => ("Corelib.Numbers.BinNums", "positive", &["xI", "xO", "xH"]),
            Self::Integer => ("Corelib.Numbers.BinNums", "Z", &["Z0", "Zpos", "Zneg"]),
            Self::Rational => ("Stdlib.QArith.QArith_base", "Q", &["Qmake"]),
        }
    }
}

impl From<Carrier> for Pin {
    fn from(carrier: Carrier) -> Self {
        match carrier {
            Carrier::Int => Self::Int,
            Carrier::Float => Self::Float,
            Carrier::String => Self::String,
            Carrier::Array => Self::Array,
        }
    }
}

impl From<Data> for Pin {
    fn from(data: Data) -> Self {
        match data {
            Data::Int => Self::Int,
            Data::Float => Self::Float,
            Data::String => Self::String,
            Data::Bool => Self::Bool,
            Data::Carry => Self::Carry,
            Data::IntPair | Data::FloatIntPair => Self::Pair,
            Data::Comparison => Self::Comparison,
            Data::FloatComparison => Self::FloatComparison,
            Data::FloatClass => Self::FloatClass,
        }
    }
}
