//! From words to the lazy machine's values. No code runs meanwhile, so no word moves.

use super::run::Run;
use crate::compiled::heap::Note;
use crate::compiled::word::{Class, Word};
use crate::eval::Mode;
use crate::fault::Result;
use crate::primitive::Array;
use crate::stack::deep;
use crate::universe::{Instance, Quality};
use crate::value::{ArrayValue, Env, Kind, Val};

impl Run<'_> {
    pub fn export(&mut self, mut word: Word) -> Result<Val> {
        if word.is(Class::Foreign) {
            word = self.vm.heap.note(word, Note::Forced).unwrap_or(word);
        }
        if let Some(value) = self.vm.heap.as_foreign(word).or_else(|| self.vm.exported.get(&word)) {
            return Ok(value.clone());
        }
        if let Some(literal) = self.vm.heap.as_literal(word) {
            return Ok(Val::new(Kind::Literal(literal)));
        }
        self.machine.environment.spend(1)?;
        let value = deep(|| self.translate(word))?;
        self.vm.exported.insert(word, value.clone());
        Ok(value)
    }

    pub fn export_all(&mut self, words: &[Word]) -> Result<Vec<Val>> {
        words.iter().map(|&word| self.export(word)).collect()
    }

    /// An environment in which the variables `free` have the values `words`.
    pub fn env(&mut self, instance: &Instance, free: &[u32], words: &[Word]) -> Result<Env> {
        let mut env = Env::root(instance);
        let mut unused = None;
        let mut unbound = free.last().map_or(0, |outermost| outermost + 1);
        self.machine.environment.spend(unbound.into())?;
        for (&index, &word) in free.iter().zip(words).rev() {
            env = env.extend(
                (index + 1..unbound)
                    .map(|_| unused.get_or_insert_with(|| Val::variable(Quality::Type)).clone()),
            );
            (env, unbound) = (env.push(self.export(word)?), index);
        }
        Ok(env
            .extend((0..unbound).map(|_| unused.get_or_insert_with(|| Val::variable(Quality::Type)).clone())))
    }

    fn translate(&mut self, word: Word) -> Result<Val> {
        if let Some(contents) = self.vm.heap.contents(word) {
            let (ty, default, items) = (contents.ty, contents.default, contents.items.to_vec());
            let items = Array::new(self.export_all(&items)?, self.export(default)?);
            return Ok(Val::new(Kind::Array(Box::new(ArrayValue { ty: self.export(ty)?, items }))));
        }
        let cells = smallvec::SmallVec::<[Word; 4]>::from_slice(self.cells(word));
        match word.class() {
            Class::Built => {
                let fields = cells.iter().map(|&field| self.export(field)).collect::<Result<_>>()?;
                let tagged = &self.vm.program.constructors[word.tag() as usize];
                Ok(Val::new(Kind::Built {
                    constructor: tagged.constructor,
                    instance: tagged.instance.clone(),
                    fields,
                }))
            }
            Class::Closure => {
                let routine = self.vm.program.routines[word.tag() as usize].clone();
                Ok(self.machine.delay(&routine.term, &self.env(&routine.instance, &routine.free, &cells)?))
            }
            Class::Partial => {
                let values = self.export_all(&cells)?;
                self.machine.apply(&values[0], &values[1..], Mode::Folded)
            }
            class => unreachable!("{class:?} is the class of no other value"),
        }
    }
}
