//! What names mean, and the numbers that one export gives them.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::code::{Code, bytes, list, nat};
use super::syntax::{Constraint, Declared, Instance, Library};

#[derive(Clone)]
pub struct Symbol {
    library: String,
    /// The declaration's name and index in that library.
    declaration: (String, usize),
    pub role: Role,
}

/// Each but the first has the index of its type in the block, and then its own.
#[derive(Clone, Copy)]
pub enum Role {
    Constant,
    Type(usize),
    Constructor(usize, usize),
    Field(usize, usize),
}

/// A name means its latest declaration, even one that comes after its use. Its full form works too.
#[derive(Default)]
pub struct Symbols(FxHashMap<String, Symbol>);

impl Symbols {
    pub fn declare(&mut self, library: &Library) {
        for (index, declaration) in library.declarations.iter().enumerate() {
            let mut add = |name: &str, role| {
                let declaration = (declaration.name.clone(), index);
                let symbol = Symbol { library: library.name.clone(), declaration, role };
                self.0.insert(format!("{}.{name}", library.name), symbol.clone());
                self.0.insert(name.into(), symbol);
            };
            add(&declaration.name, Role::Constant);
            let Declared::Block { types, .. } = &declaration.kind else { continue };
            for (which, ty) in types.iter().enumerate() {
                add(&ty.name, Role::Type(which));
                for (position, constructor) in ty.constructors.iter().enumerate() {
                    add(&constructor.name, Role::Constructor(which, position));
                    let fields = constructor.fields.iter().filter(|field| field.value.is_none());
                    for (position, field) in fields.enumerate() {
                        add(&format!(".{}", field.name), Role::Field(which, position));
                    }
                }
            }
        }
    }

    pub fn get(&self, name: &str) -> &Symbol {
        self.0.get(name).unwrap_or_else(|| panic!("`{name}` is not declared"))
    }
}

/// The tables of one export. The global level `u` is number 0 of the owner `u`, so it is shown as `u.0`.
#[derive(Default)]
pub struct Tables {
    library: String,
    owners: IndexSet<String>,
    levels: IndexSet<usize>,
    sorts: IndexSet<String>,
    foreign: IndexSet<(usize, String)>,
}

impl Tables {
    pub fn of(library: &str) -> Self {
        Self { library: library.into(), ..Self::default() }
    }

    pub fn reference(&mut self, symbol: &Symbol) -> usize {
        let (name, index) = &symbol.declaration;
        if symbol.library == self.library {
            return 2 * index;
        }
        let owner = self.owners.insert_full(symbol.library.clone()).0;
        2 * self.foreign.insert_full((owner, name.clone())).0 + 1
    }

    pub fn level(&mut self, name: &str, bound: &Instance) -> Code {
        nat(match bound.levels.iter().position(|it| it == name) {
            Some(index) => 2 * index + 1,
            None if name == "Set" => 0,
            None => 2 * self.levels.insert_full(self.owners.insert_full(name.into()).0).0 + 2,
        })
    }

    pub fn quality(&mut self, name: &str, bound: &Instance) -> Code {
        let fixed = ["SProp", "Prop", "Type"].iter().position(|it| *it == name);
        let bound = bound.sorts.iter().position(|it| it == name).map(|index| 2 * index + 3);
        nat(fixed.or(bound).unwrap_or_else(|| 2 * self.sorts.insert_full(name.into()).0 + 4))
    }

    /// Those between levels, and then the eliminations.
    pub fn constraints(&mut self, constraints: &[Constraint], bound: &Instance) -> Code {
        let (mut levels, mut eliminations) = (Vec::new(), Vec::new());
        for [left, sign, right] in constraints {
            match ["<=", "<", "=", "->"].iter().position(|it| it == sign).unwrap() {
                3 => eliminations.push(self.quality(left, bound) + self.quality(right, bound)),
                relation => levels.push(self.level(left, bound) + nat(relation) + self.level(right, bound)),
            }
        }
        list(levels) + list(eliminations)
    }

    pub fn owners_levels_and_sorts(&self) -> Code {
        let levels = self.levels.iter().map(|owner| nat(*owner) + nat(0));
        list(self.owners.iter().map(bytes)) + list(levels) + list(self.sorts.iter().map(bytes))
    }

    pub fn foreign(&self) -> Code {
        list(self.foreign.iter().map(|(owner, name)| nat(*owner) + bytes(name)))
    }
}
