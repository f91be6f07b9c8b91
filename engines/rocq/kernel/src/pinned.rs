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

/// Whose names an image's libraries have. It supplies every pin, so there are never two of one.
#[derive(Clone, Copy)]
pub enum Edition {
    Rocq,
    Coq,
}

#[derive(Default)]
pub struct Pins {
    pub edition: OnceCell<Edition>,
    pub found: [OnceCell<Global>; Pin::COUNT],
}

impl Pin {
    /// Its library, its name there, and its constructors in order.
    pub fn place(self, edition: Edition) -> (String, &'static str, &'static [&'static str]) {
        let (library, name, constructors) = self.place_under_the_root();
        let library = match (edition, self) {
            (Edition::Rocq, Self::Rational) => format!("Stdlib.{library}"),
            (Edition::Rocq, _) => format!("Corelib.{library}"),
            (Edition::Coq, Self::Array) => "Coq.Array.PArray".into(),
            (Edition::Coq, Self::Carry) => "Coq.Numbers.Cyclic.Abstract.CarryType".into(),
            (Edition::Coq, _) => format!("Coq.{library}"),
        };
        (library, name, constructors)
    }

    fn place_under_the_root(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Int => ("Numbers.Cyclic.Int63.PrimInt63", "int", &[]),
            Self::Float => ("Floats.PrimFloat", "float", &[]),
            Self::String => ("Strings.PrimString", "string", &[]),
            Self::Array => ("Array.PrimArray", "array", &[]),
            Self::Bool => ("Init.Datatypes", "bool", Data::Bool.constructors()),
            Self::Carry => ("Numbers.Cyclic.Int63.CarryType", "carry", Data::Carry.constructors()),
            Self::Pair => ("Init.Datatypes", "prod", Data::IntPair.constructors()),
            Self::Comparison => ("Init.Datatypes", "comparison", Data::Comparison.constructors()),
            Self::FloatComparison => {
                ("Floats.PrimFloat", "float_comparison", Data::FloatComparison.constructors())
            }
            Self::FloatClass => ("Floats.FloatClass", "float_class", Data::FloatClass.constructors()),
            Self::False => ("Init.Logic", "False", &[]),
            Self::Positive => ("Numbers.BinNums", "positive", &["xI", "xO", "xH"]),
            Self::Integer => ("Numbers.BinNums", "Z", &["Z0", "Zpos", "Zneg"]),
            Self::Rational => ("QArith.QArith_base", "Q", &["Qmake"]),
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
