//! Integers of 63 bits, held in the low bits of a `u64`.

use strum::EnumString;

use super::scalars::{Answer, Data, Literal};

const BITS: u64 = 63;
const MASK: u64 = (1 << BITS) - 1;

/// A final `S` means that the operation reads its arguments as signed, and a final `C` that it has a carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum IntOp {
    Head0,
    Tail0,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    DivS,
    ModS,
    Lsr,
    Lsl,
    Asr,
    Land,
    Lor,
    Lxor,
    AddC,
    SubC,
    AddCarryC,
    SubCarryC,
    MulC,
    DivEucl,
    Div21,
    AddMulDiv,
    Eq,
    Lt,
    Le,
    LtS,
    LeS,
    Compare,
    CompareS,
}

impl IntOp {
    pub(super) fn signature(self) -> (&'static [Data], Data) {
        use IntOp::*;
        const TWO: &[Data] = &[Data::Int; 2];
        match self {
            Head0 | Tail0 => (&[Data::Int], Data::Int),
            Add | Sub | Mul | Div | Mod | DivS | ModS | Lsr | Lsl | Asr | Land | Lor | Lxor => {
                (TWO, Data::Int)
            }
            AddC | SubC | AddCarryC | SubCarryC => (TWO, Data::Carry),
            MulC | DivEucl => (TWO, Data::IntPair),
            Div21 => (&[Data::Int; 3], Data::IntPair),
            AddMulDiv => (&[Data::Int; 3], Data::Int),
            Eq | Lt | Le | LtS | LeS => (TWO, Data::Bool),
            Compare | CompareS => (TWO, Data::Comparison),
        }
    }

    pub(super) fn apply(self, arguments: &[Literal]) -> Option<Answer> {
        use Literal::Int;
        match (self, arguments) {
            (Self::Head0, &[Int(x)]) => Some(Answer::int(u64::from((x & MASK).leading_zeros() - 1))),
            (Self::Tail0, &[Int(x)]) => Some(Answer::int(u64::from(x.trailing_zeros()).min(BITS))),
            (Self::Div21, &[Int(high), Int(low), Int(divisor)]) => Some(divide_wide(high, low, divisor)),
            (Self::AddMulDiv, &[Int(by), Int(x), Int(y)]) => {
                Some(Answer::int(shift_left(x, by) | shift_right(y, BITS.wrapping_sub(by) & MASK)))
            }
            (_, &[Int(x), Int(y)]) => self.on_two(x, y),
            _ => None,
        }
    }

    /// `None` unless it takes two arguments.
    #[inline(always)]
    pub fn on_two(self, x: u64, y: u64) -> Option<Answer> {
        let wrapped = |value: u64| Answer::int(value & MASK);
        // A sum or difference of 63-bit numbers has its carry or borrow in the 64th bit.
        let carried = |value: u64| Answer::Carry(value > MASK, value & MASK);
        Some(match self {
            Self::Add => wrapped(x.wrapping_add(y)),
            Self::Sub => wrapped(x.wrapping_sub(y)),
            Self::Mul => wrapped(x.wrapping_mul(y)),
            Self::Div => wrapped(x.checked_div(y).unwrap_or(0)),
            Self::Mod => wrapped(x.checked_rem(y).unwrap_or(x)),
            Self::DivS => wrapped(signed(x).checked_div(signed(y)).map_or(0, i64::cast_unsigned)),
            Self::ModS => wrapped(signed(x).checked_rem(signed(y)).map_or(x, i64::cast_unsigned)),
            Self::Lsr => wrapped(shift_right(x, y)),
            Self::Lsl => wrapped(shift_left(x, y)),
            // Rocq gives 0 for a long shift, even of a negative number.
            Self::Asr => wrapped(if y < BITS { (signed(x) >> y).cast_unsigned() } else { 0 }),
            Self::Land => wrapped(x & y),
            Self::Lor => wrapped(x | y),
            Self::Lxor => wrapped(x ^ y),
            Self::AddC => carried(x.wrapping_add(y)),
            Self::SubC => carried(x.wrapping_sub(y)),
            Self::AddCarryC => carried(x.wrapping_add(y).wrapping_add(1)),
            Self::SubCarryC => carried(x.wrapping_sub(y).wrapping_sub(1)),
            Self::MulC => {
                let product = u128::from(x) * u128::from(y);
                pair((product >> BITS) as u64, product as u64)
            }
            Self::DivEucl => pair(x.checked_div(y).unwrap_or(0), x.checked_rem(y).unwrap_or(x)),
            Self::Eq => Answer::bool(x == y),
            Self::Lt => Answer::bool(x < y),
            Self::Le => Answer::bool(x <= y),
            Self::LtS => Answer::bool(signed(x) < signed(y)),
            Self::LeS => Answer::bool(signed(x) <= signed(y)),
            Self::Compare => Answer::comparison(x.cmp(&y)),
            Self::CompareS => Answer::comparison(signed(x).cmp(&signed(y))),
            Self::Head0 | Self::Tail0 | Self::Div21 | Self::AddMulDiv => return None,
        })
    }
}

fn signed(x: u64) -> i64 {
    (x << 1).cast_signed() >> 1
}

fn shift_left(x: u64, by: u64) -> u64 {
    if by < BITS { (x << by) & MASK } else { 0 }
}

fn shift_right(x: u64, by: u64) -> u64 {
    if by < BITS { x >> by } else { 0 }
}

fn pair(first: u64, second: u64) -> Answer {
    Answer::Pair(Literal::Int(first & MASK), Literal::Int(second & MASK))
}

/// Two zeros if the quotient would not fit.
fn divide_wide(high: u64, low: u64, divisor: u64) -> Answer {
    if divisor <= high {
        return pair(0, 0);
    }
    let (dividend, divisor) = (u128::from(high) << BITS | u128::from(low), u128::from(divisor));
    pair((dividend / divisor) as u64, (dividend % divisor) as u64)
}
