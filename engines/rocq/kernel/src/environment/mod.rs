//! The declarations of all libraries, each read when it is first needed.
//!
//! Whatever the bytes say, a declaration gets to name only earlier ones of its own library, and those
//! of the libraries that its library loads. So nothing can rest on itself.

mod namesakes;
mod pins;

use std::cell::{Cell, OnceCell, RefCell};

use elsa::{FrozenMap, FrozenVec};
use rustc_hash::FxHashMap;

use crate::api::{Folders, Name};
use crate::compiled::Vm;
use crate::declaration::{Block, Constant, Declaration, Declared, InductiveType};
use crate::export::{self, Body, Decoder, Reference};
use crate::facts::Facts;
use crate::fault::{Fault, Result, Rule, malformed};
use crate::library::{Libraries, Library, Precedence};
use crate::pinned::Pins;
use crate::stack::deep;
use crate::term::{Global, Inductive, Term};

pub struct Environment {
    pub libraries: Libraries,
    pub pins: Pins,
    /// The unfolding levels that are in force. They are only hints.
    strategies: RefCell<FxHashMap<Global, i32>>,
    pub fuel: Cell<u64>,
    pub vm: RefCell<Vm>,
    contents: FrozenMap<usize, Box<Contents>>,
    slots: FrozenVec<Box<Slot>>,
    serial: Cell<u32>,
}

struct Contents {
    body: Body,
    /// Its declarations are numbered on from this.
    first: u32,
    foreign: Vec<Cell<Option<Global>>>,
}

struct Slot {
    library: usize,
    index: u32,
    declaration: OnceCell<Box<Declaration>>,
    body: OnceCell<Term>,
    facts: OnceCell<Box<Facts>>,
    replacement: Cell<Option<Global>>,
}

impl Slot {
    fn new(library: usize, index: u32) -> Self {
        let (declaration, body, facts, replacement) = Default::default();
        Self { library, index, declaration, body, facts, replacement }
    }
}

impl Environment {
    pub fn new(folders: Folders) -> Self {
        Self::with_precedence(folders, Precedence::MostTrusted)
    }

    pub fn with_precedence(folders: Folders, precedence: Precedence) -> Self {
        Self {
            libraries: Libraries::new(folders, precedence),
            pins: Pins::default(),
            strategies: RefCell::default(),
            fuel: Cell::new(u64::MAX),
            vm: RefCell::default(),
            contents: FrozenMap::new(),
            slots: FrozenVec::new(),
            serial: Cell::new(0),
        }
    }

    #[inline]
    pub fn spend(&self, fuel: u64) -> Result<()> {
        let left = self.fuel.get().checked_sub(fuel).ok_or_else(out_of_fuel)?;
        self.fuel.set(left);
        Ok(())
    }

    /// A number that was not given before, and is not zero.
    pub fn next_serial(&self) -> u32 {
        self.serial.update(|serial| serial.strict_add(1));
        self.serial.get()
    }

    fn contents(&self, library: &Library) -> Result<&Contents> {
        if let Some(contents) = self.contents.get(&library.number) {
            return Ok(contents);
        }
        let (body, first) = (library.read_body()?, self.slots.len() as u32);
        for index in 0..body.entries.len() as u32 {
            self.slots.push(Box::new(Slot::new(library.number, index)));
        }
        let foreign = vec![Cell::new(None); body.foreign.len()];
        Ok(self.contents.insert(library.number, Box::new(Contents { body, first, foreign })))
    }

    fn slot(&self, global: Global) -> &Slot {
        &self.slots[global.0 as usize]
    }

    fn place(&self, global: Global) -> (&Library, &Contents, u32) {
        let slot = self.slot(global);
        (self.libraries.get(slot.library), &self.contents[&slot.library], slot.index)
    }

    pub fn library_of(&self, global: Global) -> &Library {
        self.place(global).0
    }

    pub fn name(&self, global: Global) -> Name {
        let (library, contents, index) = self.place(global);
        Name {
            library: library.head.library.clone(),
            path: contents.body.entries[index as usize].name.to_string(),
        }
    }

    pub fn declarations_of(
        &self,
        library: &Library,
    ) -> Result<impl ExactSizeIterator<Item = Global> + use<>> {
        let contents = self.contents(library)?;
        Ok((contents.first..contents.first + contents.body.entries.len() as u32).map(Global))
    }

    pub fn find(&self, library: &Library, path: &str) -> Result<Option<Global>> {
        let contents = self.contents(library)?;
        let reference = contents.body.names.get(path);
        reference
            .map(|reference| self.resolve(library, contents, *reference, contents.body.entries.len()))
            .transpose()
    }

    /// Only the first `visible` declarations of `library` itself can be meant.
    fn resolve(
        &self,
        library: &Library,
        contents: &Contents,
        reference: Reference,
        visible: usize,
    ) -> Result<Global> {
        let index = match reference {
            Reference::Own(index) if (index as usize) < visible => return Ok(Global(contents.first + index)),
            Reference::Own(_) => return Err(malformed("it uses a declaration that comes after it")),
            Reference::Foreign(index) => index as usize,
        };
        let known = contents.foreign.get(index).ok_or_else(|| malformed("a foreign name is out of range"))?;
        if let Some(global) = known.get() {
            return Ok(global);
        }
        let (owner, path) = &contents.body.foreign[index];
        let owner = &library.head.owners[*owner as usize];
        let other = self.libraries.named(owner).rfind(|other| library.loads(other));
        let other =
            other.ok_or_else(|| malformed(format!("it uses {owner}.{path}, and does not load {owner}")))?;
        known.set(deep(|| self.find(other, path))?);
        known.get().ok_or_else(|| malformed(format!("it uses {owner}.{path}, which is not declared")))
    }

    /// What the declaration names, itself apart.
    pub fn uses(&self, global: Global) -> Result<Vec<Global>> {
        let (library, contents, index) = self.place(global);
        let uses = export::uses(contents.body.content(index))?.into_iter();
        let uses = uses.map(|reference| self.resolve(library, contents, reference, index as usize + 1));
        uses.filter(|used| *used != Ok(global)).collect()
    }

    /// Takes up the unfolding levels that came into force with this declaration.
    pub fn adopt_strategies(&self, global: Global) -> Result<()> {
        let (library, contents, index) = self.place(global);
        if index == 0 {
            self.strategies.borrow_mut().clear();
        }
        for (reference, level) in export::strategies(contents.body.strategies(index))? {
            if let Ok(constant) = self.resolve(library, contents, reference, contents.body.entries.len()) {
                self.strategies
                    .borrow_mut()
                    .insert(constant, level.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
            }
        }
        Ok(())
    }

    /// Of two constants, the one with the lower level is unfolded first.
    pub fn unfolding_level(&self, constant: Global) -> i32 {
        self.strategies.borrow().get(&constant).copied().unwrap_or(0)
    }

    /// Reads a declaration anew, with its body if `whole`, and with each name put through `rename`.
    pub fn read(
        &self,
        global: Global,
        whole: bool,
        rename: impl Fn(Global) -> Result<Global>,
    ) -> Result<(Declaration, Option<Term>)> {
        let (library, contents, index) = self.place(global);
        let names_itself = Cell::new(false);
        let resolve = |reference| {
            let used = self.resolve(library, contents, reference, index as usize + 1)?;
            names_itself.set(names_itself.get() || used == global);
            rename(used)
        };
        let mut decoder = Decoder::new(contents.body.content(index), &library.head.numbering, &resolve);
        let declaration = decoder.declaration(rename(global)?)?;
        let body = if whole { decoder.body(&declaration)? } else { None };
        let may_name_itself = matches!(declaration.kind, Declared::Block(_));
        if names_itself.get() && !may_name_itself || declaration.realized.is_some_and(|it| it.by == global) {
            return Err(malformed("it uses itself"));
        }
        Ok((declaration, body))
    }

    #[inline]
    pub fn declaration(&self, global: Global) -> Result<&Declaration> {
        let known = &self.slot(global).declaration;
        match known.get() {
            Some(declaration) => Ok(declaration),
            None => self
                .read(global, false, |used| Ok(self.replacement(used)))
                .map(|(declaration, _)| &**known.get_or_init(|| Box::new(declaration))),
        }
    }

    /// The body of a transparent constant.
    pub fn body(&self, global: Global) -> Result<&Term> {
        let known = &self.slot(global).body;
        if let Some(body) = known.get() {
            return Ok(body);
        }
        let body = self
            .read(global, true, |used| Ok(self.replacement(used)))?
            .1
            .ok_or_else(|| Rule::Typing.broken("a constant has no body"))?;
        Ok(known.get_or_init(|| body))
    }

    #[inline]
    pub fn constant(&self, global: Global) -> Result<&Constant> {
        match &self.declaration(global)?.kind {
            Declared::Constant(constant) => Ok(constant),
            other => Err(misuse(other)),
        }
    }

    #[inline]
    pub fn block(&self, global: Global) -> Result<&Block> {
        match &self.declaration(global)?.kind {
            Declared::Block(block) => Ok(block),
            other => Err(misuse(other)),
        }
    }

    #[inline]
    pub fn inductive(&self, inductive: Inductive) -> Result<&InductiveType> {
        self.block(inductive.block)?.inductive(inductive.index)
    }

    pub fn known_facts(&self, block: Global) -> &OnceCell<Box<Facts>> {
        &self.slot(block).facts
    }
}

#[cold]
fn out_of_fuel() -> Box<Fault> {
    Box::new(Fault::Limit("the work for one declaration".into()))
}

fn misuse(declared: &Declared) -> Box<Fault> {
    match declared {
        Declared::Unsupported(what) => Box::new(Fault::Unsupported(what.clone())),
        _ => Rule::Typing.broken("a constant is used as an inductive type, or the reverse"),
    }
}
