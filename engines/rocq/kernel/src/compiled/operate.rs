//! Primitive operations on words.

use std::iter;

use super::heap::Heap;
use super::word::{Class, Word};
use crate::primitive::{Answer, ArrayOp, Literal, MAX_ARRAY_LENGTH, Operation};
use crate::value::{Kind, Val};

impl Heap {
    /// `None` unless the arguments that it inspects are literals and arrays. `first` is the tag of the first
    /// constructor of its result's type, if that has any.
    #[inline(never)]
    pub fn operate(&mut self, operation: Operation, first: u32, arguments: &[Word]) -> Option<Word> {
        match operation {
            Operation::Scalar(op) => {
                let mut literals = [const { Literal::Int(0) }; 3];
                for (literal, &argument) in literals.iter_mut().zip(arguments) {
                    *literal = self.as_literal(argument)?;
                }
                Some(self.answer(op.apply(literals.get(..arguments.len())?)?, first))
            }
            Operation::Array(op) => self.operate_on_array(op, arguments),
        }
    }

    fn operate_on_array(&mut self, op: ArrayOp, arguments: &[Word]) -> Option<Word> {
        Some(match (op, arguments) {
            (ArrayOp::Make, &[ty, length, default]) => {
                let length = length.as_int()?.min(MAX_ARRAY_LENGTH) as usize;
                self.array(ty, default, iter::repeat_n(default, length))
            }
            (ArrayOp::Get, &[_, array, index]) => {
                let (index, contents) = (usize::try_from(index.as_int()?).ok(), self.contents(array)?);
                index.and_then(|index| contents.items.get(index).copied()).unwrap_or(contents.default)
            }
            (ArrayOp::Default, &[_, array]) => self.contents(array)?.default,
            (ArrayOp::Set, &[_, array, index, item]) => self.set(array, index.as_int()?, item)?,
            (ArrayOp::Copy, &[ty, array]) => {
                let contents = self.contents(array)?;
                let (default, items) = (contents.default, contents.items.to_vec());
                self.array(ty, default, items.into_iter())
            }
            (ArrayOp::Length, &[_, array]) => Word::int(self.contents(array)?.items.len() as u64),
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn answer(&mut self, answer: Answer, first: u32) -> Word {
        let built = |index| Word::new(Class::Built, first + index, 0);
        match answer {
            Answer::Literal(literal) => self.literal(literal),
            Answer::Constant(index) => built(index),
            Answer::Carry(carry, value) => self.allocate(built(carry.into()), [Word::int(value)]),
            Answer::Pair(left, right) => {
                let fields = [self.literal(left), self.literal(right)];
                self.allocate(built(0), fields)
            }
        }
    }

    #[inline(always)]
    pub fn literal(&mut self, literal: Literal) -> Word {
        match literal {
            Literal::Int(value) => Word::int(value),
            Literal::Float(value) => self.float(value),
            Literal::String(bytes) => {
                self.weigh(bytes.len() / 8);
                self.stuck(Val::new(Kind::Literal(Literal::String(bytes))))
            }
        }
    }

    #[inline(always)]
    pub fn as_literal(&self, word: Word) -> Option<Literal> {
        match word.class() {
            Class::Int => Some(Literal::Int(word.number())),
            Class::Float => self.as_float(word).map(Literal::Float),
            _ => match &self.as_foreign(word)?.kind {
                Kind::Literal(literal) => Some(literal.clone()),
                _ => None,
            },
        }
    }
}
