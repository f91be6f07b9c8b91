//! Writes libraries and their declarations as exports.

use super::code::{Code, bytes, file, list, nat};
use super::names::{Symbols, Tables};
use super::parser;
use super::syntax::{Binder, Declaration, Declared, Definition, Inductive, Instance, Library, Marked};
use super::terms::{Sharing, Terms};

#[derive(Clone)]
pub struct Export {
    /// `image`, `catalog` or `submitted`.
    pub origin: String,
    pub library: String,
    pub bytes: Vec<u8>,
}

pub fn exports(source: &str, sharing: Sharing) -> Vec<Export> {
    let (mut symbols, mut earlier) = (Symbols::default(), Vec::new());
    let write = |library: Library| {
        symbols.declare(&library);
        let bytes = export(&library, library.requires.as_ref().unwrap_or(&earlier), &symbols, sharing);
        earlier.push(library.name.clone());
        Export { origin: library.origin, library: library.name, bytes }
    };
    parser::libraries(source).into_iter().map(write).collect()
}

fn export(library: &Library, requires: &[String], symbols: &Symbols, sharing: Sharing) -> Vec<u8> {
    let mut tables = Tables::of(&library.name);
    let declarations = list(library.declarations.iter().map(|it| {
        let content = content(it, Terms::new(symbols, &mut tables, sharing));
        bytes(&it.name) + nat(it.attribute("hidden").is_some()) + bytes(list([]).bytes) + bytes(content.bytes)
    }));
    let aliases =
        list(library.aliases.iter().map(|(alias, of)| bytes(alias) + nat(tables.reference(symbols.get(of)))));
    let constraints = tables.constraints(&library.constraints, &Instance::default());
    let names = bytes(&library.name) + list(requires.iter().map(bytes));
    file(names + tables.owners_levels_and_sorts() + constraints, tables.foreign() + declarations + aliases)
}

fn content(it: &Declaration, mut terms: Terms) -> Code {
    let number = |word: &String| nat(word.parse::<u64>().unwrap());
    let realized =
        it.attribute("seal").map_or(nat(0), |words| nat(1) + number(&words[0]) + terms.used(&words[1]));
    let context = terms.context(&it.context);
    let declared = match &it.kind {
        Declared::Constant(of, definition) => nat(0) + context + constant(of, definition, &mut terms),
        Declared::Block { is_coinductive, parameters, types } => {
            let kind = u8::from(*is_coinductive) + 2 * u8::from(it.attribute("private").is_some());
            let (universes, parameters) = (universes(it, &mut terms), telescope(parameters, &mut terms));
            let is_a_record = it.attribute("record").is_some();
            let types = list(types.iter().map(|ty| inductive(ty, is_a_record, &mut terms)));
            nat(1) + nat(kind) + context + universes + terms.nodes() + parameters + types
        }
        Declared::Unsupported => nat(2) + bytes("something new"),
    };
    let unchecked = it.attribute("unchecked").map_or(nat(0), |words| number(&words[0]));
    unchecked + list(terms.uses.into_iter().map(nat)) + realized + declared
}

fn constant(of: &Marked, definition: &Definition, terms: &mut Terms) -> Code {
    let table = |term, terms: &mut Terms| {
        let root = terms.root(term);
        terms.nodes() + root
    };
    let ty = terms.quality(&of.mark) + table(&of.ty, terms);
    ty + match definition {
        Definition::Assumed => nat(0),
        Definition::Transparent(body) => nat(1) + table(body, terms),
        Definition::Opaque(private, body) => nat(2) + terms.context(private) + table(body, terms),
        Definition::Primitive(name) => nat(3) + bytes(name),
    }
}

fn universes(it: &Declaration, terms: &mut Terms) -> Code {
    const VARIANCES: [&str; 3] = ["irrelevant", "covariant", "invariant"];
    if let Some(variances) = it.attribute("cumulative") {
        nat(1) + list(variances.iter().map(|word| nat(VARIANCES.iter().position(|it| it == word).unwrap())))
    } else if let Some(defaults) = it.attribute("template") {
        nat(2) + list(defaults.iter().map(|level| terms.tables.level(level, &Instance::default())))
    } else {
        nat(0)
    }
}

/// Leaves its variables in scope.
fn telescope(binders: &[Binder], terms: &mut Terms) -> Code {
    list(binders.iter().map(|Binder { name, of, value }| {
        let entry = match value {
            Some(value) => nat(1) + terms.root(&of.ty) + terms.root(value),
            None => nat(0) + terms.quality(&of.mark) + terms.root(&of.ty),
        };
        terms.variables.push(name.clone());
        entry
    }))
}

fn inductive(ty: &Inductive, is_a_record: bool, terms: &mut Terms) -> Code {
    let parameters = terms.variables.len();
    let arity = telescope(&ty.indices, terms) + terms.sort(&ty.sort);
    terms.variables.truncate(parameters);
    let constructors = list(ty.constructors.iter().map(|it| {
        let code =
            bytes(&it.name) + telescope(&it.fields, terms) + list(it.indices.iter().map(|it| terms.root(it)));
        terms.variables.truncate(parameters);
        code
    }));
    bytes(&ty.name) + arity + nat(is_a_record) + constructors
}
