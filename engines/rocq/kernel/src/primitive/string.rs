//! Strings of bytes. What would be too long is cut short.

use strum::EnumString;

use super::scalars::{Answer, Data, Literal};

pub const MAX_STRING_LENGTH: usize = 16_777_211;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum StringOp {
    Make,
    Length,
    Get,
    Sub,
    Cat,
    Compare,
}

impl StringOp {
    pub(super) fn signature(self) -> (&'static [Data], Data) {
        use Data::{Comparison, Int, String};
        match self {
            Self::Make => (&[Int, Int], String),
            Self::Length => (&[String], Int),
            Self::Get => (&[String, Int], Int),
            Self::Sub => (&[String, Int, Int], String),
            Self::Cat => (&[String, String], String),
            Self::Compare => (&[String, String], Comparison),
        }
    }

    pub(super) fn apply(self, arguments: &[Literal]) -> Option<Answer> {
        use Literal::{Int, String};
        let string = |bytes: &[u8]| Answer::Literal(String(bytes.into()));
        Some(match (self, arguments) {
            (Self::Make, [Int(length), Int(byte)]) => {
                string(&vec![*byte as u8; at_most(*length, MAX_STRING_LENGTH)])
            }
            (Self::Length, [String(text)]) => Answer::int(text.len() as u64),
            (Self::Get, [String(text), Int(index)]) => {
                Answer::int(text.get(at_most(*index, text.len())).map_or(0, |&byte| byte.into()))
            }
            (Self::Sub, [String(text), Int(start), Int(length)]) => {
                let rest = &text[at_most(*start, text.len())..];
                string(&rest[..at_most(*length, rest.len())])
            }
            (Self::Cat, [String(first), String(second)]) => {
                let room = MAX_STRING_LENGTH.saturating_sub(first.len());
                string(&[first, &second[..room.min(second.len())]].concat())
            }
            (Self::Compare, [String(first), String(second)]) => Answer::comparison(first.cmp(second)),
            _ => return None,
        })
    }
}

fn at_most(number: u64, bound: usize) -> usize {
    number.min(bound as u64) as usize
}
