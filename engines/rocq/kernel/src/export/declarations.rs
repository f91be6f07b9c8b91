//! One declaration's content.

use super::file::{Bounds, Numbering, Reference};
use super::reader::Reader;
use crate::declaration::{
    Block, BlockUniverses, Constant, ConstructorType, Declaration, Declared, Definition, Entry,
    InductiveType, Realized, Telescope, Variance,
};
use crate::fault::{Fault, Result, Switch, malformed};
use crate::term::{Global, Inductive, Syntax, Term};
use crate::universe::{Instance, Polymorphism, Universe};

/// Of sorts, and of levels, that one declaration may bind.
const MAX_BOUND: u32 = 1 << 20;

/// All that a declaration names.
pub fn uses(content: &[u8]) -> Result<Vec<Reference>> {
    let reader = &mut Reader::new(content);
    reader.nat()?;
    reader.list(Reference::read)
}

pub fn strategies(bytes: &[u8]) -> Result<Vec<(Reference, i64)>> {
    Reader::new(bytes).list(strategy)
}

fn strategy(reader: &mut Reader) -> Result<(Reference, i64)> {
    Ok((Reference::read(reader)?, reader.int()?))
}

/// They follow the strategies, if they are there.
pub fn binder_names(bytes: &[u8]) -> Result<Vec<&str>> {
    let reader = &mut Reader::new(bytes);
    reader.list(strategy)?;
    reader.list(Reader::text)
}

pub struct Decoder<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) numbering: &'a Numbering,
    pub(super) bounds: Bounds,
    /// Each with whether it has a parent yet.
    pub(super) nodes: Vec<(Term, bool)>,
    uses: Vec<Reference>,
    resolve: &'a dyn Fn(Reference) -> Result<Global>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        content: &'a [u8],
        numbering: &'a Numbering,
        resolve: &'a dyn Fn(Reference) -> Result<Global>,
    ) -> Self {
        Self {
            reader: Reader::new(content),
            numbering,
            bounds: (0, 0),
            nodes: Vec::new(),
            uses: Vec::new(),
            resolve,
        }
    }

    /// Stops before a constant's body. `itself` is what a block's constructors build.
    pub fn declaration(&mut self, itself: Global) -> Result<Declaration> {
        const SWITCHES: [Switch; 5] = [
            Switch::Guard,
            Switch::Positivity,
            Switch::Universes,
            Switch::ImpredicativeSet,
            Switch::DefinitionalUip,
        ];
        let unchecked =
            SWITCHES.get(self.reader.below(1 << SWITCHES.len())?.trailing_zeros() as usize).copied();
        self.uses = self.reader.list(Reference::read)?;
        let realized = if self.reader.flag()? {
            Some(Realized { seal: self.reader.nat()?, by: self.global()? })
        } else {
            None
        };
        let kind = match self.reader.below(3)? {
            0 => Declared::Constant(self.constant()?),
            1 => Declared::Block(self.block(itself)?),
            _ => Declared::Unsupported(self.reader.text()?.into()),
        };
        Ok(Declaration { unchecked, realized, kind })
    }

    /// Goes on from [`Self::declaration`].
    pub fn body(mut self, of: &Declaration) -> Result<Option<Term>> {
        let body = match of.kind {
            Declared::Constant(Constant {
                definition: Definition::Transparent | Definition::Opaque(_),
                ..
            }) => {
                self.read_nodes()?;
                Some(self.root()?)
            }
            _ => None,
        };
        self.reader.finish()?;
        Ok(body)
    }

    pub(super) fn global(&mut self) -> Result<Global> {
        (self.resolve)(self.uses[self.reader.below(self.uses.len())? as usize])
    }

    pub(super) fn is_at_a_foreign_use(&self) -> Result<bool> {
        Ok(matches!(self.uses[self.reader.clone().below(self.uses.len())? as usize], Reference::Foreign(_)))
    }

    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.reader.length()?).map(|_| item(self)).collect()
    }

    /// Binds more sorts and levels. The result counts those that were bound before as well.
    fn context(&mut self) -> Result<Polymorphism> {
        self.bounds = (self.bounds.0 + self.reader.small()?, self.bounds.1 + self.reader.small()?);
        if self.bounds.0.max(self.bounds.1) > MAX_BOUND {
            return Err(Fault::Limit("the universes of one declaration".into()).into());
        }
        let constraints = self.numbering.constraints(&mut self.reader, self.bounds)?;
        Ok(Polymorphism { sorts: self.bounds.0, levels: self.bounds.1, constraints })
    }

    fn constant(&mut self) -> Result<Constant> {
        let (polymorphism, mark) = (self.context()?, self.quality()?);
        self.read_nodes()?;
        let ty = self.root()?;
        let definition = match self.reader.below(4)? {
            0 => Definition::Assumed,
            1 => Definition::Transparent,
            2 => match self.context()? {
                private
                    if private.sorts == polymorphism.sorts && private.constraints.eliminations.is_empty() =>
                {
                    Definition::Opaque(private)
                }
                _ => return Err(malformed("a proof has sorts of its own")),
            },
            _ => {
                let name = self.reader.text()?;
                let known = name
                    .parse()
                    .map(Definition::Carrier)
                    .ok()
                    .or(name.parse().map(Definition::Operation).ok());
                known.ok_or_else(|| Fault::Unsupported(format!("the primitive {name}")))?
            }
        };
        Ok(Constant { polymorphism, mark, ty, definition })
    }

    fn block(&mut self, itself: Global) -> Result<Block> {
        const VARIANCES: [Variance; 3] = [Variance::Irrelevant, Variance::Covariant, Variance::Invariant];
        let (flags, polymorphism) = (self.reader.below(4)?, self.context()?);
        let (is_coinductive, is_private) = (flags & 1 != 0, flags & 2 != 0);
        let (universes, own_instance) = match self.reader.below(3)? {
            0 => (BlockUniverses::Invariant, polymorphism.identity()),
            1 => {
                let variances = self.reader.list(|reader| Ok(VARIANCES[reader.below(3)? as usize]))?;
                (BlockUniverses::Cumulative(variances), polymorphism.identity())
            }
            _ => {
                let levels =
                    self.reader.list(|reader| self.numbering.level(reader, (0, 0)).map(Universe::from))?;
                let qualities = vec![crate::universe::Quality::Type; polymorphism.sorts as usize];
                (BlockUniverses::Template { defaults: Instance::new(qualities, levels) }, Instance::default())
            }
        };
        self.read_nodes()?;
        let parameters = self.telescope()?;
        let types = (0..self.reader.length()? as u32).map(|index| {
            let head = Term::new(Syntax::Inductive(Inductive { block: itself, index }, own_instance.clone()));
            self.inductive_type(&head, &parameters)
        });
        let types = types.collect::<Result<_>>()?;
        Ok(Block { is_coinductive, is_private, polymorphism, universes, parameters, types })
    }

    fn inductive_type(&mut self, head: &Term, parameters: &Telescope) -> Result<InductiveType> {
        let (name, indices, sort) = (self.reader.text()?.into(), self.telescope()?, self.sort()?);
        let is_primitive_record = self.reader.flag()?;
        let constructors = self.list(|this| {
            let (name, fields, indices) =
                (this.reader.text()?.into(), this.telescope()?, this.list(Self::root)?);
            let arguments = parameters.variables(fields.entries.len()).chain(indices.iter().cloned());
            let conclusion = head.clone().apply(arguments.collect());
            let ty = parameters.product(fields.product(conclusion.clone()));
            Ok(ConstructorType { name, fields, indices, conclusion, ty })
        })?;
        let ty = parameters.product(indices.product(Term::new(Syntax::Sort(sort.clone()))));
        Ok(InductiveType { name, indices, sort, ty, is_primitive_record, constructors })
    }

    fn telescope(&mut self) -> Result<Telescope> {
        let entries = self.list(|this| {
            Ok(if this.reader.flag()? {
                Entry::Define { ty: this.root()?, value: this.root()? }
            } else {
                Entry::Assume { mark: this.quality()?, ty: this.root()? }
            })
        });
        entries.map(Telescope::new)
    }
}
