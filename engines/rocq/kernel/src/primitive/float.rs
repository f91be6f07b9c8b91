//! IEEE 754 doubles, rounded to nearest. No operation can tell one NaN from another.

use std::num::FpCategory;

use strum::EnumString;

use super::scalars::{Answer, Data, Literal, identical};

/// What Rocq adds to an exponent so that it is never negative.
const SHIFT: i64 = 2101;
const FRACTION_BITS: u32 = 52;
const BIAS: i64 = 1023;
const NOT_COMPARABLE: Answer = Answer::Constant(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum FloatOp {
    Opp,
    Abs,
    Eq,
    Lt,
    Le,
    Compare,
    Equal,
    Classify,
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    OfUint63,
    NormfrMantissa,
    Frshiftexp,
    Ldshiftexp,
    NextUp,
    NextDown,
}

impl FloatOp {
    pub(super) fn signature(self) -> (&'static [Data], Data) {
        use FloatOp::*;
        const ONE: &[Data] = &[Data::Float];
        const TWO: &[Data] = &[Data::Float; 2];
        match self {
            Opp | Abs | Sqrt | NextUp | NextDown => (ONE, Data::Float),
            Eq | Lt | Le | Equal => (TWO, Data::Bool),
            Compare => (TWO, Data::FloatComparison),
            Classify => (ONE, Data::FloatClass),
            Add | Sub | Mul | Div => (TWO, Data::Float),
            OfUint63 => (&[Data::Int], Data::Float),
            NormfrMantissa => (ONE, Data::Int),
            Frshiftexp => (ONE, Data::FloatIntPair),
            Ldshiftexp => (&[Data::Float, Data::Int], Data::Float),
        }
    }

    pub(super) fn apply(self, arguments: &[Literal]) -> Option<Answer> {
        use Literal::{Float, Int};
        let float = |value| Answer::Literal(Float(value));
        Some(match (self, arguments) {
            (Self::Opp, &[Float(x)]) => float(-x),
            (Self::Abs, &[Float(x)]) => float(x.abs()),
            (Self::Classify, &[Float(x)]) => Answer::Constant(class(x)),
            (Self::Sqrt, &[Float(x)]) => float(x.sqrt()),
            (Self::OfUint63, &[Int(n)]) => float(n as f64),
            (Self::NormfrMantissa, &[Float(x)]) => {
                let is_fraction = (0.5..1.0).contains(&x.abs());
                Answer::int(if is_fraction { (x.abs() * power_of_two(53)) as u64 } else { 0 })
            }
            (Self::Frshiftexp, &[Float(x)]) => match split(x) {
                Some((fraction, exponent)) => Answer::Pair(Float(fraction), Int((exponent + SHIFT) as u64)),
                None => Answer::Pair(Float(x), Int(0)),
            },
            (Self::Ldshiftexp, &[Float(x), Int(n)]) => {
                float(scale(x, n.min(2 * SHIFT as u64) as i64 - SHIFT))
            }
            (Self::NextUp, &[Float(x)]) => float(x.next_up()),
            (Self::NextDown, &[Float(x)]) => float(x.next_down()),
            (_, &[Float(x), Float(y)]) => self.on_two(x, y)?,
            _ => return None,
        })
    }

    /// `None` unless it takes two floats.
    #[inline(always)]
    pub fn on_two(self, x: f64, y: f64) -> Option<Answer> {
        let float = |value| Answer::Literal(Literal::Float(value));
        Some(match self {
            Self::Eq => Answer::bool(x == y),
            Self::Lt => Answer::bool(x < y),
            Self::Le => Answer::bool(x <= y),
            Self::Compare => x.partial_cmp(&y).map_or(NOT_COMPARABLE, Answer::comparison),
            Self::Equal => Answer::bool(identical(x, y)),
            Self::Add => float(x + y),
            Self::Sub => float(x - y),
            Self::Mul => float(x * y),
            Self::Div => float(x / y),
            _ => return None,
        })
    }
}

/// Each positive class is followed by its negative one.
fn class(x: f64) -> u32 {
    let negative = u32::from(x.is_sign_negative());
    match x.classify() {
        FpCategory::Normal => negative,
        FpCategory::Subnormal => 2 + negative,
        FpCategory::Zero => 4 + negative,
        FpCategory::Infinite => 6 + negative,
        FpCategory::Nan => 8,
    }
}

/// The exponent must be that of a normal number.
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + BIAS) as u64) << FRACTION_BITS)
}

/// A finite `x` other than zero, as a fraction of magnitude in [0.5, 1) and an exponent of two.
fn split(x: f64) -> Option<(f64, i64)> {
    const EXPONENT: u64 = 0x7ff << FRACTION_BITS;
    let (normal, offset) = match x.classify() {
        FpCategory::Normal => (x.to_bits(), 0),
        FpCategory::Subnormal => ((x * power_of_two(64)).to_bits(), 64),
        _ => return None,
    };
    let exponent = ((normal & EXPONENT) >> FRACTION_BITS) as i64 - BIAS + 1 - offset;
    Some((f64::from_bits(normal & !EXPONENT | 0.5f64.to_bits()), exponent))
}

/// `x` times two to the `by`, rounded once.
fn scale(x: f64, by: i64) -> f64 {
    let Some((fraction, exponent)) = split(x) else { return x };
    // Past these bounds every result is zero or infinite. Within them, the first product is exact.
    let exponent = (exponent + by).clamp(-1100, 1100);
    fraction * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)
}
