//! A declaration's table of terms.

use std::rc::Rc;

use super::Decoder;
use crate::fault::{Result, malformed};
use crate::primitive::{Literal, MAX_ARRAY_LENGTH, MAX_STRING_LENGTH};
use crate::term::{
    ArrayLiteral, Binder, Clause, Constructor, Field, Inductive, Match, Recursive, Syntax, Term,
};
use crate::universe::{Instance, Quality, Sort, Universe};

/// Rocq's terms have increments of one or two. The bound keeps our sums of them from overflowing.
const MAX_INCREMENT: usize = 1 << 10;

impl Decoder<'_> {
    pub(super) fn read_nodes(&mut self) -> Result<()> {
        for _ in 0..self.reader.length()? {
            let node = Term::new(self.node()?);
            self.nodes.push((node, false));
        }
        Ok(())
    }

    pub(super) fn root(&mut self) -> Result<Term> {
        let index = self.reader.below(self.nodes.len())?;
        Ok(self.adopt(index as usize))
    }

    fn term(&mut self) -> Result<Term> {
        match self.reader.below(self.nodes.len() + 1)? {
            0 => Err(malformed("a term contains itself")),
            distance => Ok(self.adopt(self.nodes.len() - distance as usize)),
        }
    }

    fn adopt(&mut self, index: usize) -> Term {
        let (term, has_parent) = &mut self.nodes[index];
        term.is_shared.set(std::mem::replace(has_parent, true));
        term.clone()
    }

    fn terms(&mut self) -> Result<Box<[Term]>> {
        self.list(Self::term).map(Box::from)
    }

    fn node(&mut self) -> Result<Syntax> {
        Ok(match self.reader.nat()? {
            0 => Syntax::Variable(self.reader.small()?),
            1 => Syntax::Sort(self.sort()?),
            2 => Syntax::Cast { term: self.term()?, to: self.term()?, is_compiled: self.reader.flag()? },
            3 => Syntax::Product(self.binder()?),
            4 => Syntax::Function(self.binder()?),
            5 => Syntax::Let { ty: self.term()?, value: self.term()?, body: self.term()? },
            6 => Syntax::Apply(self.term()?, self.terms()?),
            7 => Syntax::Constant(self.global()?, self.instance()?),
            8 => Syntax::Inductive(self.inductive()?, self.instance()?),
            9 => Syntax::Constructor(
                Constructor { of: self.inductive()?, index: self.reader.small()? },
                self.instance()?,
            ),
            10 => Syntax::Match(Rc::new(Match {
                is_foreign: self.is_at_a_foreign_use()?,
                on: self.inductive()?,
                instance: self.instance()?,
                parameters: self.terms()?,
                mark: self.quality()?,
                motive: self.clause()?,
                scrutinee: self.term()?,
                branches: self.list(Self::clause)?.into(),
            })),
            11 => self.recursion(Syntax::Fix, true)?,
            12 => self.recursion(Syntax::Cofix, false)?,
            13 => Syntax::Project(
                Field { of: self.inductive()?, index: self.reader.small()? },
                self.quality()?,
                self.term()?,
            ),
            14 => match self.reader.nat()? {
                value if value < 1 << 63 => Syntax::Literal(Literal::Int(value)),
                _ => return Err(malformed("an integer has more than 63 bits")),
            },
            15 => {
                let bytes = self.reader.take(8)?.try_into().expect("eight bytes were taken");
                Syntax::Literal(Literal::Float(f64::from_le_bytes(bytes)))
            }
            16 => match self.reader.bytes()? {
                bytes if bytes.len() <= MAX_STRING_LENGTH => Syntax::Literal(Literal::String(bytes.into())),
                _ => return Err(malformed("a string is too long")),
            },
            17 => {
                let instance = Instance::new(Vec::new(), vec![self.level()?]);
                let array =
                    ArrayLiteral { instance, ty: self.term()?, default: self.term()?, items: self.terms()? };
                if array.items.len() as u64 > MAX_ARRAY_LENGTH {
                    return Err(malformed("an array is too long"));
                }
                Syntax::Array(Box::new(array))
            }
            _ => return Err(malformed("a term has an unknown tag")),
        })
    }

    fn binder(&mut self) -> Result<Binder> {
        Ok(Binder { mark: self.quality()?, domain: self.term()?, body: self.term()? })
    }

    fn clause(&mut self) -> Result<Clause> {
        Ok(Clause { binders: self.reader.small()?, body: self.term()? })
    }

    fn inductive(&mut self) -> Result<Inductive> {
        Ok(Inductive { block: self.global()?, index: self.reader.small()? })
    }

    fn recursion(&mut self, syntax: fn(Rc<[Recursive]>, u32) -> Syntax, decreases: bool) -> Result<Syntax> {
        let which = self.reader.small()?;
        let functions = self.list(|this| {
            let mark = this.quality()?;
            let decreasing = if decreases { this.reader.small()? } else { 0 };
            Ok(Recursive { mark, decreasing, ty: this.term()?, body: this.term()? })
        })?;
        if which as usize >= functions.len() {
            return Err(malformed("a fixpoint has no such function"));
        }
        Ok(syntax(functions.into(), which))
    }

    pub(super) fn quality(&mut self) -> Result<Quality> {
        self.numbering.quality(&mut self.reader, self.bounds)
    }

    fn level(&mut self) -> Result<Universe> {
        self.numbering.level(&mut self.reader, self.bounds).map(Universe::from)
    }

    pub(super) fn sort(&mut self) -> Result<Sort> {
        let quality = self.quality()?;
        if quality.is_impredicative() {
            return Ok(Sort::small(quality));
        }
        let parts = self
            .reader
            .list(|reader| Ok((self.numbering.level(reader, self.bounds)?, reader.below(MAX_INCREMENT)?)))?;
        Ok(Sort::new(quality, Universe::max_of(parts)))
    }

    fn instance(&mut self) -> Result<Instance> {
        Ok(Instance::new(self.list(Self::quality)?, self.list(Self::level)?))
    }
}
